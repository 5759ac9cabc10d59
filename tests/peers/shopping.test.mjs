// The list in a shop, and coming home.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { press, see, signedIn, tool } from "./chromium.mjs";
import { servedByLambda } from "./function-url.mjs";
import { served } from "./support.mjs";

const listed = (home) => tool(home, "groceries_get").items;
const rows = (home) => tool(home, "audit_get").total;

test("shopping with no signal, and ticks that are sent once", async (t) => {
  const home = await served(t);
  tool(home, "groceries_add", { lines: ["2 l milk", "6 eggs", "1 carton oat milk"] });
  const page = await signedIn(t, home);
  await page.evaluate(() => navigator.serviceWorker.ready.then(() => true));
  await page.goto("/shopping");
  await page.context().setOffline(true);
  await page.goto("/");
  await see(page, "This is the list as it last was");
  for (const name of [/^6 eggs/, /^2 l of milk/, /^2 packs/]) await press(page, name);
  await sleep(600); // Any sooner would be a double tap.
  await press(page, /^2 packs/);
  await page.reload();
  await see(page, "4 ticks are saved on this device");
  await see(page, "2 of 4 in the basket");

  // Meanwhile the milk is taken off the list: its tick must not land on the oat milk.
  home.steward("approve", tool(home, "groceries_update", { edits: [{ op: "remove", name: "milk" }] }).actionId);
  const before = rows(home);
  let isReplyLost = false;
  await page.context().route("**/shopping", async (route) => {
    if (isReplyLost || route.request().method() !== "POST") return route.continue();
    isReplyLost = true;
    await route.fetch({ maxRedirects: 0 });
    await route.abort();
  });
  await page.context().setOffline(false);
  await see(page, "milk was not ticked");
  await page.waitForFunction(() => Object.values(localStorage).join() === "[]");
  assert.ok(isReplyLost);
  assert.deepEqual(
    listed(home)
      .filter((line) => line.checked)
      .map((line) => line.name),
    ["eggs"],
  );
  assert.equal(rows(home) - before, 3);
});

test("adding, editing, removing and ticking with no signal each land once", async (t) => {
  const home = await served(t);
  tool(home, "groceries_add", { lines: ["2 leeks", "3 limes"] });
  const page = await signedIn(t, home);
  await page.evaluate(() => navigator.serviceWorker.ready.then(() => true));
  await page.goto("/shopping");
  await page.context().setOffline(true);
  await page.getByLabel("Add to the list").fill("6 eggs, 2 l milk");
  await press(page, /^Add$/);
  await press(page, /^6 eggs/);
  const editor = async (name) => {
    const row = page.getByRole("listitem").filter({ hasText: name });
    await row.locator("summary").click();
    return row;
  };
  const leeks = await editor("leeks");
  await leeks.getByLabel("Amount").fill("5");
  await press(leeks, "Save");
  await press(await editor("limes"), "Remove");
  await page.reload();
  await see(page, "4 changes are saved on this device");
  await see(page, "5 leeks");

  let isReplyLost = false;
  await page.context().route("**/shopping", async (route) => {
    if (isReplyLost || route.request().method() !== "POST") return route.continue();
    isReplyLost = true;
    await route.fetch({ maxRedirects: 0 });
    await route.abort();
  });
  await page.context().setOffline(false);
  await page.waitForFunction(() => Object.values(localStorage).join() === "[]");
  assert.ok(isReplyLost);
  const told = listed(home).map(({ name, quantity, checked }) => `${quantity} ${name}${checked ? ", ticked" : ""}`);
  assert.deepEqual(told.sort(), ["2 blueberries", "2 milk", "5 leeks", "6 eggs, ticked"]);
});

for (const [where, serve] of Object.entries({ "at home": served, "through Lambda's events": servedByLambda })) {
  test(`two phones see each other's ticks and additions, ${where}`, async (t) => {
    const home = await serve(t);
    const [one, other] = [await signedIn(t, home), await signedIn(t, home)];
    for (const phone of [one, other]) await phone.goto("/shopping");
    const unchanged = await other.waitForResponse("**/shopping/ticks");
    assert.equal(unchanged.status(), 304);
    await press(one, /^2 packs/);
    await see(other, "1 of 1 in the basket");
    await other.getByLabel("Add to the list").fill("2 leeks");
    await press(other, /^Add$/);
    await see(one, "2 leeks");
  });
}

test("coming home: all but one thing, a swap, the cost, and then a receipt", async (t) => {
  const home = await served(t, ["--timezone", "UTC"]);
  tool(home, "members_update", { edits: [{ op: "add", name: "Kit", role: "child" }] });
  tool(home, "groceries_add", { lines: ["2 leeks", "3 limes", "1 l milk"] });
  const page = await signedIn(t, home);
  await page.goto("/shopping");
  await page.getByRole("link", { name: "Back from the shop" }).click();
  await page.getByLabel("3 limes").uncheck();
  await page.getByText("I got something else instead").click();
  await page.getByLabel("Instead of milk").fill("oat milk");
  await page.getByLabel("Total paid").fill("7.40");
  await press(page, "Put it all away");
  await see(page, "0 of 1 in the basket");
  await see(page, "+ leeks");
  assert.equal(tool(home, "pantry_query", { item: "oat milk" }).item.quantity, 1);

  await page.goto("/shopping/home");
  await page.getByLabel("Paste a receipt").fill("LIMES 1.50\nQQX ZZT 3.00\nTOTAL 4.50");
  await press(page, "Read it");
  await press(page, "Confirm");
  await page.getByLabel("QQX ZZT").fill("tahini");
  await press(page, "Save");
  await see(page, "I put away tahini");
  assert.deepEqual(listed(home), []);
  assert.equal(tool(home, "budget_get").total, 11.9);
});
