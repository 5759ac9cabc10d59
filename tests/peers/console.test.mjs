import assert from "node:assert/strict";
import { test } from "node:test";
import { openPage, press, see, signedIn, tool } from "./chromium.mjs";
import { servedByLambda } from "./function-url.mjs";
import { served } from "./support.mjs";

const listed = (home) => tool(home, "groceries_get").items;
const rows = (home) => tool(home, "audit_get").total;
const focused = (page) => page.evaluate(() => document.activeElement.getAttribute("aria-label") ?? document.activeElement.textContent);

async function mainJob(home, page) {
  await page.getByRole("link", { name: "Check ingredients" }).click();
  await see(page, /^8 needed for .*; the pantry has 4\.$/);
  assert.equal(listed(home).length, 1);
  await press(page, "Add 6 things to the list");
  await see(page, "I added 4 chicken thighs");
  await see(page, "0 of 7 in the basket");
  await page.reload();
  assert.equal(listed(home).find(({ name }) => name === "chicken thighs").quantity, 4);
}

for (const javaScriptEnabled of [true, false]) {
  const scripts = javaScriptEnabled ? "with scripts" : "without scripts";

  test(`the main job, ${scripts}`, async (t) => {
    const home = await served(t);
    await mainJob(home, await signedIn(t, home, { javaScriptEnabled }));
  });

  test(`an approval and a rejection, ${scripts}`, async (t) => {
    const home = await served(t);
    const page = await signedIn(t, home, { javaScriptEnabled });
    const allergies = () => tool(home, "household_profile").members.flatMap((member) => member.allergies);
    const ask = (name) => tool(home, "members_update", { edits: [{ op: "edit", name, allergies: [] }], member: "Maya" });
    const asked = ask("Sam");
    await page.goto("/approvals");
    assert.deepEqual(await page.locator(".changes li").allTextContents(), [asked.changes[0].text]);
    await see(page, "through the command line, which says it was Maya");
    await press(page, "Reject");
    await see(page, "Nothing is waiting");
    assert.deepEqual(allergies(), ["milk", "peanuts"]);
    ask("Leo");
    await page.goto("/");
    await press(page, "Approve");
    await page.locator("#said").waitFor();
    assert.deepEqual(allergies(), ["peanuts"]);
  });
}

test("the main job through Lambda's events", async (t) => {
  const home = await servedByLambda(t);
  await mainJob(home, await signedIn(t, home));
});

test("a stale preview shows what changed and asks again", async (t) => {
  const home = await served(t);
  const page = await signedIn(t, home);
  await page.goto("/meals/check");
  tool(home, "pantry_update", { edits: [{ op: "set", name: "chicken thighs", quantity: 7 }] });
  await press(page, "Add 6 things to the list");
  await see(page, "Things have changed");
  assert.match(await page.locator(".changes .gone").textContent(), /chicken thighs: new, 4/);
  assert.match(await page.locator(".changes .new").textContent(), /chicken thighs: new, 1/);
  assert.equal(listed(home).length, 1);
  await press(page, "Confirm");
  await see(page, "0 of 7 in the basket");
  assert.equal(listed(home).find(({ name }) => name === "chicken thighs").quantity, 1);
});

test("by keyboard alone: a change, its undo, and a refusal, with the focus kept", async (t) => {
  const home = await served(t);
  const page = await signedIn(t, home);
  const tabTo = async (name) => {
    for (let presses = 0; !name.test(await focused(page)); presses++) {
      assert.ok(presses < 80, `never reached ${name}`);
      await page.keyboard.press("Tab");
    }
    await page.keyboard.press("Enter");
  };
  await page.goto("/chores");
  await page.keyboard.press("Tab");
  await tabTo(/^Water the plants/);
  await see(page, "as done by Maya");
  assert.match(await focused(page), /^Water the plants.*Leo's turn/);
  await tabTo(/^Undo: the last/);
  await see(page, "I would undo the change");
  await tabTo(/^Confirm$/);
  await see(page, "I undid the change");
  assert.equal(tool(home, "chores_get").history.length, 0);
  await tabTo(/^Add a chore$/);
  await page.keyboard.press("Tab");
  await page.keyboard.type("Water the plants\n");
  await see(page, "is already a chore");
  assert.deepEqual(await page.evaluate(() => [document.activeElement.value, document.activeElement.ariaInvalid]), [
    "Water the plants",
    "true",
  ]);
});

test("an undo from the record is shown first, and the chain stays intact", async (t) => {
  const home = await served(t);
  const page = await signedIn(t, home);
  tool(home, "groceries_add", { name: "<img src=x onerror=alert(1)>" });
  await page.goto("/activity");
  await press(page, /^Undo: I added/);
  await see(page, "List, <img src=x onerror=alert(1)>:");
  await press(page, "Confirm");
  await see(page, "Undone");
  await see(page, `Chain intact, ${rows(home)} rows`);
  assert.equal(listed(home).length, 1);
});

test("a paired tablet ticks chores and cannot approve, until it is revoked", async (t) => {
  const home = await served(t);
  const adult = await signedIn(t, home);
  await adult.goto("/settings/access");
  await adult.getByText("Pair a device").click();
  await adult.getByLabel("Its name").fill("the fridge");
  await press(adult, "Show the QR code");
  const tablet = await openPage(t, home.origin);
  await tablet.goto(await adult.getByLabel("Or open this link on it").inputValue());
  await press(tablet, "Pair");
  await press(tablet, /^Refill dog bowl/);
  await see(tablet, "as done by Leo");
  assert.equal((await tablet.goto("/approvals")).status(), 403);
  await adult.goto("/settings/access");
  await press(adult, "Revoke: the fridge");
  await see(adult, "I revoked the access of the fridge");
  await tablet.goto("/chores");
  await see(tablet, "For the adults of the household");
});

test("a kitchen timer counts down, and running out finishes nothing", async (t) => {
  const home = await served(t);
  tool(home, "dinner_start", { serve_at: "tomorrow 19:00", steps: [{ id: "eggs", name: "Boil the eggs", minutes: 3 }] });
  const page = await signedIn(t, home);
  await page.clock.install();
  await page.goto("/kitchen");
  await press(page, "Start");
  await page
    .getByRole("timer")
    .getByText(/^[123]:\d\d$/)
    .waitFor();
  await page.route("**/kitchen", (route) => route.abort());
  await page.clock.fastForward("04:00");
  await page.locator(".timer.late").getByText(/^\+/).waitFor();
  assert.equal(tool(home, "dinner_status").steps[0].state, "running");
});

test("a new household is guided from nobody to its first list", async (t) => {
  const home = await served(t, ["--timezone", "Europe/Berlin"]);
  const page = await signedIn(t, home);
  await page.getByLabel("Name or nickname").fill("Ana");
  await press(page, "Add them");
  await press(page, "Confirm");
  await page.getByRole("link", { name: "Import recipes" }).click();
  const buffer = Buffer.from("Boil @spaghetti{400%g} and stir in @pesto{1%jar}.");
  await page.getByLabel("File", { exact: true }).setInputFiles({ name: "Pesto pasta.cook", mimeType: "text/plain", buffer });
  await press(page, "Read the file");
  await press(page, "Confirm");
  await page.getByRole("link", { name: /Pesto pasta/ }).click();
  await page.getByText("Plan this").click();
  await press(page, "Plan it");
  await see(page, "I planned Pesto pasta tonight");
  await page.goto("/start");
  await page.getByRole("link", { name: "Check ingredients" }).click();
  await press(page, "Add 2 things to the list");
  await see(page, "1 box of spaghetti");
});

test("the simulated device proposes, draws its card, and survives a reload", async (t) => {
  const home = await served(t);
  const page = await signedIn(t, home);
  const card = page.frameLocator("iframe[sandbox=allow-scripts]");
  await page.addInitScript(() => {
    window.said = [];
    speechSynthesis.speak = (utterance) => said.push(utterance.text);
  });
  await page.goto("/device");
  await see(page, "A stand-in for Alexa+");
  await press(page, /^Make sure we have everything/);
  await see(card, "A person has to approve this in Steward's console");
  assert.match((await page.evaluate(() => said)).join(), /^Mock planner: I would add 4 chicken thighs/);
  assert.equal(await card.getByRole("button", { name: /go ahead/ }).count(), 0);
  const before = rows(home);
  await page.reload();
  await see(card, "Chicken thighs");
  assert.equal(rows(home), before);
  await page.getByText("JSON-RPC frames").click();
  await see(page, '"method": "resources/read"');

  // What the card has no button for, the server refuses too.
  const { token, result } = await page.locator("#card").evaluate((place) => ({ ...place.dataset }));
  const params = { name: "action_confirm", arguments: { action_id: JSON.parse(result).actionId } };
  const data = { jsonrpc: "2.0", id: 1, method: "tools/call", params };
  const refused = await (await page.request.post("/mcp", { data, headers: { authorization: `Bearer ${token}` } })).json();
  assert.equal(refused.result.structuredContent.error.code, "needs_person");

  await press(page, "Approve");
  await see(card, "Done");
  await page.getByLabel("Say something").fill("What's on the shopping list?");
  await press(page, /^Send$/);
  await card.getByLabel("4 chicken thighs").click();
  await see(page, "I checked off chicken thighs");
  assert.equal(listed(home).filter((line) => line.checked).length, 1);
});

test("approvals refreshes while a request shows, and a tap as the requests move approves nothing", async (t) => {
  const home = await served(t);
  const page = await signedIn(t, home);
  const first = tool(home, "groceries_update", { edits: [{ op: "clear" }] });
  await page.goto("/approvals");
  await see(page, "blueberries");
  tool(home, "action_reject", { action_id: first.actionId });
  tool(home, "policy_set", { tool: "device_set", gate: "run" });
  const wasSubmitted = await page.evaluate(async () => {
    const redrawn = new Promise((resolve) => addEventListener("steward:page", () => setTimeout(resolve), { once: true }));
    dispatchEvent(new Event("steward:refresh"));
    await redrawn;
    document.querySelector(".waiting [value=approve]").click();
    return Boolean(document.querySelector("[aria-busy]"));
  });
  assert.equal(wasSubmitted, false);
  assert.equal(await page.locator(".waiting").count(), 1);
  await see(page, "I would allow controlling devices");
  await page.waitForTimeout(1_000);
  await press(page, "Approve");
  await see(page, "Nothing is waiting");
});
