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

/** `echo` makes it a host that sends a card's own call back to it, "before" or "after" answering. */
async function mount({ html, input, result, theme, width = 768, context, echo }) {
  const frame = Object.assign(document.createElement("iframe"), { sandbox: "allow-scripts", width, height: 480 });
  frame.style.border = 0;
  document.body.replaceChildren(frame);
  const capabilities = { serverTools: {}, updateModelContext: { text: {} }, openLinks: {} };
  const host = new apps.AppBridge(null, { name: "test host", version: "1" }, capabilities, { hostContext: { theme, ...context } });
  const keep = (name) => async (params) => {
    window[name] = params;
    return {};
  };
  Object.assign(window, { host, echoes: 0 });
  host.onupdatemodelcontext = keep("modelContext");
  host.onopenlink = keep("opened");
  host.oncalltool = async (params) => {
    const answer = await window.callTool(params);
    const sendBack = async () => {
      await host.sendToolInput({ arguments: params.arguments });
      await host.sendToolResult(answer);
      window.echoes++;
    };
    if (echo === "before") await sendBack();
    if (echo === "after") setTimeout(sendBack, 50);
    return answer;
  };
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
  const draw = async (name, input, alter = () => {}, surface = {}) => {
    const result = await client.callTool({ name, arguments: input });
    assert.deepEqual(result._meta.ui, tools.find((tool) => tool.name === name)._meta.ui);
    const [{ text: html, mimeType }] = (await client.readResource({ uri: result._meta.ui.resourceUri })).contents;
    assert.equal(mimeType, "text/html;profile=mcp-app");
    alter(result.structuredContent);
    for (const theme of ["dark", "light"]) {
      await page.evaluate(mount, { html, input, result, theme, ...surface });
      await page.frameLocator("iframe").locator("h1").waitFor();
      assert.deepEqual(await seriousViolations(page.frames()[1]), [], `${name}, ${theme}`);
    }
    return page.frameLocator("iframe");
  };
  return { home, draw, page };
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

for (const echo of ["before", "after"]) {
  test(`a card keeps its list when the host echoes a tick ${echo} answering, and tells the model of each`, async (t) => {
    const { home, draw, page } = await host(t);
    tool(home, "groceries_add", { name: "tea" });
    const card = await draw("groceries_get", {}, undefined, { echo });
    for (const [place, name] of ["tea", "blueberries"].entries()) {
      await card.getByLabel(name).click();
      await page.waitForFunction((ticks) => window.echoes === ticks, place + 1);
      await card.locator(":checked").nth(place).waitFor();
    }
    await page.waitForFunction(() => /checked off tea.*checked off blueberries/s.test(window.modelContext?.content[0].text));
    assert.equal(await card.locator(":checked").count(), 2);

    await page.evaluate(() => window.host.sendToolResult({ content: [], structuredContent: { items: [], spoken: "The list is empty." } }));
    await see(card, "The list is empty.");
  });
}

test("a card grows with an Echo Show's screen, and not with a desktop's", async (t) => {
  const { draw } = await host(t);
  const rowHeight = async (surface) => {
    const card = await draw("groceries_get", {}, undefined, surface);
    return Math.round((await card.locator("label").first().boundingBox()).height);
  };
  const echoShow = { deviceClass: "hub", isMobile: false };
  assert.equal(await rowHeight({ width: 1280, context: { ...echoShow, maxHeight: 800 } }), 80);
  assert.equal(await rowHeight({ width: 960, context: { ...echoShow, maxHeight: 480 } }), 48);
  assert.equal(await rowHeight({ width: 768, context: echoShow }), 48);
  assert.equal(await rowHeight({ width: 1280 }), 48);
});

test("the movie night card fits a phone, and breaks no word", async (t) => {
  const { draw } = await host(t, ["--now", "2027-03-09T17:00:00-08:00"]);
  const card = await draw("routine_run", { routine: "movie night" }, undefined, { width: 320 });
  const { height, broken, overflows } = await card.locator("main").evaluate((main) => {
    const broken = [];
    const texts = document.createTreeWalker(main, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
      for (const { 0: word, index } of texts.currentNode.data.matchAll(/\w+/g)) {
        const range = new Range();
        range.setStart(texts.currentNode, index);
        range.setEnd(texts.currentNode, index + word.length);
        if (range.getClientRects().length > 1) broken.push(word);
      }
    }
    return { height: main.offsetHeight, broken, overflows: main.scrollWidth > main.clientWidth };
  });
  t.diagnostic(`${height} px tall`);
  assert.deepEqual({ broken, overflows }, { broken: [], overflows: false });
  assert.ok(height < 1_300, `${height} px tall`);
});

test("an order's card opens the place to pay through the host", async (t) => {
  const { draw, page } = await host(t);
  const link = "https://shop.example/list/1";
  const card = await draw("order_place", { items: [{ name: "popcorn" }] }, (result) => Object.assign(result, { link }));
  await press(card, "Choose a store and pay");
  await page.waitForFunction((url) => window.opened?.url === url, link);
});
