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
  call("events_update", { edits: [{ op: "add", title: "Choir", start: "tomorrow 18:00", repeat: "FREQ=WEEKLY;INTERVAL=2;COUNT=5" }] });
  const choir = () => call("events_get", { query: "Choir" }).events;
  call("events_update", { edits: [{ op: "skip", title: "Choir", date: choir()[1].start.slice(0, 10) }] });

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
  assert.equal(choir().length, 4);
  assert.deepEqual(
    starts("Choir").map((start) => start.toUnixTime() * 1000),
    choir().map((event) => Date.parse(event.start)),
  );
  assert.equal(String(starts("Bill: Internet")[0]), call("bills_get", {}).bills[0].due);
  assert.equal(starts("Refill dog bowl").length, 91);
  assert.equal(new Set(events.map((event) => event.uid)).size, events.length);
});
