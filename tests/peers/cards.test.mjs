// Each card in a sandboxed frame, driven by the official AppBridge host over a real MCP client.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { buildSync } from "esbuild";
import { openPage, press, see, seriousViolations, tool } from "./chromium.mjs";
import { served } from "./support.mjs";

const stdin = { contents: 'export * from "@modelcontextprotocol/ext-apps/app-bridge"', resolveDir: import.meta.dirname };
const bridge = buildSync({ stdin, bundle: true, write: false, globalName: "apps" }).outputFiles[0].text;

async function mount({ html, input, result, theme }) {
  const frame = Object.assign(document.createElement("iframe"), { sandbox: "allow-scripts", width: 768, height: 480 });
  document.body.replaceChildren(frame);
  const host = new apps.AppBridge(null, { name: "test host", version: "1" }, { serverTools: {} }, { hostContext: { theme } });
  host.oncalltool = (params) => window.callTool(params);
  const initialized = new Promise((resolve) => Object.assign(host, { oninitialized: resolve }));
  await host.connect(new apps.PostMessageTransport(frame.contentWindow, frame.contentWindow));
  frame.srcdoc = html;
  await initialized;
  await host.sendToolInput({ arguments: input });
  await host.sendToolResult(result);
}

async function host(t, flags) {
  const home = await served(t, ["--demo"], flags);
  const client = new Client({ name: "host", version: "1" });
  const requestInit = { headers: { authorization: `Bearer ${home.steward("token")}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(home.url), { requestInit }));
  const { tools } = await client.listTools();
  const page = await openPage(t, home.origin, { viewport: { width: 800, height: 500 } });
  await page.exposeFunction("callTool", (params) => client.callTool(params));
  await page.addScriptTag({ content: bridge });
  const draw = async (name, input, alter = () => {}) => {
    const result = await client.callTool({ name, arguments: input });
    assert.deepEqual(result._meta.ui, tools.find((tool) => tool.name === name)._meta.ui);
    const [{ text: html, mimeType }] = (await client.readResource({ uri: result._meta.ui.resourceUri })).contents;
    assert.equal(mimeType, "text/html;profile=mcp-app");
    alter(result.structuredContent);
    for (const theme of ["dark", "light"]) {
      await page.evaluate(mount, { html, input, result, theme });
      await page.frameLocator("iframe").locator("h1").waitFor();
      assert.deepEqual(await seriousViolations(page.frames()[1]), [], `${name}, ${theme}`);
    }
    return page.frameLocator("iframe");
  };
  return { home, draw };
}

test("the approval card passes confirm, and offers nothing stricter", async (t) => {
  const { home, draw } = await host(t);
  let card = await draw("groceries_update", { edits: [{ op: "clear" }] });
  await see(card, "List, blueberries: removed");
  await press(card, "Yes, go ahead");
  await see(card, "Done");
  assert.deepEqual(tool(home, "groceries_get").items, []);

  const losing = { edits: [{ op: "edit", name: "Sam", allergies: [] }] };
  card = await draw("members_update", losing, (result) => Object.assign(result, { gate: "confirm" }));
  await press(card, "Yes, go ahead");
  await see(card, "I can't approve that myself");
  card = await draw("actions_list", {});
  await see(card, "An adult has to approve this");
  assert.deepEqual(await card.getByRole("button").allTextContents(), ["No, don't"]);
  await press(card, "No, don't");
  await see(card, "Turned down");
  assert.match(JSON.stringify(tool(home, "household_profile")), /peanuts/);
});

test("the restock card commits its preview, and says what is not reported", async (t) => {
  const { home, draw } = await host(t);
  const card = await draw("restock_for_meals", { days: 2, dry_run: true }, (result) => delete result.added[0].pantryQuantity);
  assert.deepEqual(await card.getByRole("row").nth(1).getByRole("cell").allTextContents(), ["8", "not reported", "0", "4"]);
  await press(card, "Add these to the list");
  await see(card, "Done");
  assert.equal(tool(home, "groceries_get").items.length, 7);
});

test("the restock card takes an answer, and commits the preview that follows it", async (t) => {
  const { home, draw } = await host(t);
  tool(home, "recipes_update", { edits: [{ op: "save", name: "Rub", ingredients: ["1 tsp turmeric", "2 leeks"] }] });
  tool(home, "mealplan_update", { edits: [{ op: "set", date: "today", slot: "lunch", recipe: "Rub" }] });
  const card = await draw("restock_for_meals", { days: 1, dry_run: true });
  await press(card, "We have turmeric");
  await see(card, "Pantry, turmeric");
  await press(card, "Add these to the list");
  await see(card, "Done");
  const names = tool(home, "groceries_get").items.map((line) => line.name);
  assert.ok(names.includes("leeks") && !names.includes("turmeric"));
});

test("the list card ticks a line, and keeps markup as text", async (t) => {
  const { home, draw } = await host(t);
  tool(home, "groceries_add", { name: "<b>tea</b>" });
  const card = await draw("groceries_get", {});
  await card.getByLabel("<b>tea</b>").click();
  await card.locator(":checked").waitFor();
  assert.deepEqual(
    tool(home, "groceries_get").items.map((line) => line.checked),
    [false, true],
  );
});

test("the dinner card starts a step and then offers to finish it", async (t) => {
  const { home, draw } = await host(t);
  const card = await draw("dinner_start", { serve_at: "tomorrow 19:00" });
  await see(card, "Ready: 7:00 PM");
  await card.getByRole("button", { name: "Start" }).first().click();
  await card.getByRole("button", { name: "Done" }).waitFor();
  assert.equal(tool(home, "dinner_status").steps[0].state, "running");
});

test("the cards for titles, a plan and a decision show their reasons and their source", async (t) => {
  // After the demo's curfew there would be no film.
  const { draw } = await host(t, ["--now", "2027-03-09T17:00:00-08:00"]);
  const titles = await draw("media_search", { term: "otter" });
  await see(titles, "Source: demo fixture");
  await see(titles, "Rating not reported");
  const plan = await draw("routine_run", { routine: "movie night" });
  await see(plan, "so the evening moves indoors");
  await press(plan, "Yes, go ahead");
  await see(plan, "Done");
  await see(await draw("decision_explain", {}), "over the budget of $25");
});

test("the energy card labels its source, and invents no reading", async (t) => {
  const { draw } = await host(t);
  const card = await draw("energy_get", {}, (result) => delete result.circuits[0].powerKw);
  await see(card, "Drawing 13.4 kW");
  await see(card, "Source of the draw: simulated");
  assert.match(await card.getByRole("listitem").first().textContent(), /^EV chargernot reported/);
});

test("the carousel shows five meals at a time", async (t) => {
  const { draw } = await host(t);
  const card = await draw("mealplan_get", {}, (result) => result.plan.push(...result.plan));
  assert.equal(await card.getByRole("listitem").count(), 5);
  await press(card, "Show more");
  assert.match(await card.getByRole("listitem").textContent(), /LeftoversServings not reported$/);
});
