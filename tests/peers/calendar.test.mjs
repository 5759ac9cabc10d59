import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import ICAL from "ical.js";
import { binary, served } from "./support.mjs";

test("an independent iCalendar reader finds the same occurrences in the feed", async (t) => {
  const home = await served(t);
  const call = (tool, input) => JSON.parse(execFileSync(binary, ["call", tool, JSON.stringify(input)], { env: home.env }));
  const text = `Tea; jam, and \\ “scones” ${"très long ".repeat(12)}END:VEVENT`;
  call("reminders_update", { edits: [{ op: "add", text, at: "tomorrow 02:30", repeat: "FREQ=DAILY;INTERVAL=3;COUNT=29" }] });

  const feed = await (await fetch(home.steward("calendar", "--url", home.origin))).text();
  const events = new ICAL.Component(ICAL.parse(feed)).getAllSubcomponents("vevent").map((event) => new ICAL.Event(event));
  const starts = (title) => events.filter((event) => event.summary.startsWith(title)).map((event) => event.startDate);
  const reminders = call("reminders_get", { to: "2999-01-01" }).reminders.filter((reminder) => reminder.text === text);
  assert.equal(reminders.length, 29);
  assert.deepEqual(
    starts(text).map((start) => start.toUnixTime() * 1000),
    reminders.map((reminder) => Date.parse(reminder.at)),
  );
  assert.deepEqual(
    starts("Dinner: ").map(String),
    call("mealplan_get", {}).plan.map((meal) => meal.date),
  );
  assert.equal(String(starts("Bill: Internet")[0]), call("bills_get", {}).bills[0].due);
  assert.equal(starts("Refill dog bowl").length, 91);
  assert.equal(new Set(events.map((event) => event.uid)).size, events.length);
});
