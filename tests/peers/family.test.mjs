// The family's calendar and chores, on phones.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { paired, press, see, signedIn, tool } from "./chromium.mjs";
import { dayFromNow, restoreSubscription, served } from "./support.mjs";

const IN_UTC = ["--timezone", "UTC"];
const done = (home) => tool(home, "chores_get").history.map(({ chore, by }) => `${chore}, by ${by}`);

for (const javaScriptEnabled of [true, false]) {
  test(`every other Tuesday until a date, ${javaScriptEnabled ? "with" : "without"} scripts`, async (t) => {
    const home = await served(t, IN_UTC);
    const page = await signedIn(t, home, { javaScriptEnabled });
    const daysToTuesday = 7 + ((9 - new Date().getUTCDay()) % 7);
    const tuesdays = [0, 14, 28, 42].map((days) => dayFromNow(daysToTuesday + days));
    await page.goto("/calendar");
    await page.getByText("Add an event").click();
    await page.getByLabel("What").fill("Swimming");
    await page.getByLabel("Day", { exact: true }).fill(tuesdays[0]);
    await page.getByLabel("From").fill("16:30");
    assert.equal(await page.getByLabel("Until").isVisible(), false);
    await page.getByLabel("Repeats").selectOption("Weekly");
    await page.getByLabel("Every").fill("2");
    await page.getByLabel("Tue").check();
    await page.getByLabel("Until").fill(dayFromNow(1));
    await press(page, "Add event");
    await see(page, "That is before it starts");
    await page.getByLabel("Until").fill(tuesdays.at(-1));
    await press(page, "Add event");
    await page.getByRole("link", { name: /Swimming/ }).click();
    await see(page, /Repeats every other Tuesday until /);
    const starts = () => tool(home, "events_get", { to: dayFromNow(120) }).events.map(({ start }) => start.slice(0, 16));
    const expected = tuesdays.map((day) => `${day}T16:30`);
    assert.deepEqual(starts(), expected);

    const all = page.locator("section").filter({ hasText: "All of them" });
    assert.deepEqual([await all.getByLabel("Every").inputValue(), await all.getByLabel("Until").inputValue()], ["2", tuesdays.at(-1)]);
    await all.getByLabel("What").fill("Diving");
    await press(all, "Save all");
    await page.getByRole("link", { name: /Diving/ }).waitFor();
    assert.deepEqual(starts(), expected);
  });
}

test("a double tap does one thing, though the page is redrawn between the taps", async (t) => {
  const home = await served(t);
  const page = await signedIn(t, home, { hasTouch: true });
  await page.goto("/chores");
  const posts = [];
  page.on("request", (request) => request.method() === "POST" && posts.push(request.url()));
  const bowl = page.getByRole("button", { name: /^Refill dog bowl/ });
  const { x, y, height } = await bowl.boundingBox();
  // Each tap carries its own time, so that a slow machine cannot stretch the gap between them.
  const devtools = await page.context().newCDPSession(page);
  const began = Date.now() / 1000;
  const tap = async (after) => {
    const at = { x: x + 15, y: y + height / 2, button: "left", clickCount: 1, timestamp: began + after };
    for (const type of ["mousePressed", "mouseReleased"]) await devtools.send("Input.dispatchMouseEvent", { type, ...at });
  };
  await tap(0);
  await see(page, "Tap to take it back");
  await tap(0.25);
  await sleep(1_000);
  assert.equal(posts.length, 1);
  assert.deepEqual(done(home), ["refill dog bowl, by Leo"]);

  // The same spot, a moment later, is meant.
  await tap(1);
  await bowl.filter({ hasText: "Leo's turn" }).waitFor();
  assert.deepEqual(done(home), []);
});

test("a double tap on a form's button adds one event", async (t) => {
  const home = await served(t, IN_UTC);
  const page = await signedIn(t, home);
  await page.goto("/calendar");
  await page.getByText("Add an event").click();
  await page.getByLabel("What").fill("Dentist");
  const before = tool(home, "audit_get").total;
  await page.getByRole("button", { name: "Add event" }).dblclick({ delay: 60 });
  await page.getByRole("link", { name: /Dentist/ }).waitFor();
  assert.equal(new URL(page.url()).pathname, "/calendar");
  assert.equal(tool(home, "events_get").events.length, 1);
  assert.equal(tool(home, "audit_get").total - before, 1);
});

test("a child's phone shows and ticks only the child's chores, and takes a tick back", async (t) => {
  const home = await served(t);
  tool(home, "chores_update", { edits: [{ op: "add", name: "tidy the shed", due: "tomorrow", assignees: ["Leo"] }] });
  const adult = await signedIn(t, home);
  const phone = await paired(t, home, adult, "Leo");
  const ticks = () => phone.locator("button.tick b").allTextContents();
  for (const path of ["/", "/chores"]) {
    await phone.goto(path);
    assert.deepEqual(await ticks(), ["Refill dog bowl"], path);
    assert.equal(await phone.getByText(/recycling|water the plants/i).count(), 0, path);
  }
  await see(phone, "Tidy the shed");

  await press(phone, /^Refill dog bowl/);
  await see(phone, "Done by Leo");
  assert.deepEqual(done(home), ["refill dog bowl, by Leo"]);
  await sleep(600); // Any sooner would be a double tap.
  await press(phone, /^Refill dog bowl.*take it back/);
  await phone.getByRole("button", { name: /^Refill dog bowl.*Leo's turn/ }).waitFor();
  assert.deepEqual(done(home), []);

  // The server refuses what the page has no button for.
  const postFor = async (name) => {
    await phone.goto("/chores");
    await phone.locator("form:has(button.tick) [name=name]").evaluate((input, value) => Object.assign(input, { value }).value, name);
    await press(phone, /^Refill dog bowl/);
    await see(phone, "This device can tick only its own chores");
  };
  await postFor("water the plants");
  await postFor("tidy the shed");
  tool(home, "chore_log", { chore: "water the plants", by: "Maya" });
  tool(home, "chore_log", { chore: "refill dog bowl", by: "Leo" });
  await postFor("water the plants");
  assert.equal(done(home).length, 2);

  await phone.goto("/calendar");
  await see(phone, "Football");
  assert.equal(await phone.getByText(/Piano|Dentist|Internet|Add an event/).count(), 0);
});

test("a calendar on a private address is refused, and never asked for", async (t) => {
  let requests = 0;
  const server = createServer((_, reply) => reply.end(`${++requests}`));
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  const page = await signedIn(t, await served(t, IN_UTC));
  await page.goto("/calendar/others");
  await page.getByLabel("What to call it").fill("School");
  await page.getByLabel("Its address").fill(`http://127.0.0.1:${server.address().port}/private-4f9a.ics`);
  await press(page, "Subscribe");
  await see(page, "That address is on a private network");
  assert.equal(requests, 0);
  assert.doesNotMatch(await page.content(), /private-4f9a/);
});

const LAST_READ = { last_read: `${dayFromNow(-1)}T09:00:00Z`, why: "I couldn't reach that site." };
for (const [age, trouble] of Object.entries({ "an old one": null, "from yesterday at 9 AM": LAST_READ })) {
  test(`a subscribed calendar that cannot be refreshed keeps its events, and says that they are ${age}`, async (t) => {
    const home = await served(t, IN_UTC);
    restoreSubscription(home, { name: "School", title: "Sports day", day: dayFromNow(2), trouble });
    home.steward("tick");
    const page = await signedIn(t, home);
    const warning = `I can't refresh the calendar School, so my copy is ${age}.`;
    await page.goto("/calendar");
    await see(page, warning);
    await see(page, "Sports day");
    assert.equal(await page.getByRole("link", { name: /Sports day/ }).count(), 0);
    const { events, warnings } = tool(home, "events_get");
    assert.deepEqual([events.map(({ title }) => title), warnings], [["Sports day"], [warning]]);

    await page.getByRole("link", { name: "Other calendars" }).click();
    await see(page, "Out of date");
    await press(page, "Remove: School");
    await see(page, "I unsubscribed from School");
    assert.deepEqual(tool(home, "events_get").events, []);
  });
}

test("what is told to Steward on Today is shown once, and waits for a yes", async (t) => {
  const home = await served(t, ["--timezone", "UTC"]);
  tool(home, "groceries_add", { name: "bread" });
  const page = await signedIn(t, home);
  const listed = () => tool(home, "groceries_get").items.map(({ name }) => name);
  await page.goto("/");
  await page.getByLabel("Tell Steward").fill("put tea on the shopping list");
  await press(page, "Send");
  await see(page, "Mock planner: Nothing changes until you approve it below.");
  assert.equal(await page.getByText(/I would add/).count(), 1);
  assert.deepEqual(listed(), ["bread"]);
  await press(page, "Approve");
  await see(page, "I added tea");
  assert.deepEqual(listed().sort(), ["bread", "tea"]);
});
