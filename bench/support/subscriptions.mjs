// Subscribed calendars. Steward fetches none from a private address, so they are put into a backup, which is restored.
import { createHash } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DAY_MS, dateOf } from "./household.mjs";
import { steward } from "./steward.mjs";

const fingerprint = (text) => createHash("sha256").update(text).digest("hex").slice(0, 32);

/** Two years of events around today. One in fifty repeats weekly, without end. Keys are in order, as in any row. */
function eventsOf(calendar, count) {
  return Array.from({ length: count }, (_, number) => {
    const start = `${dateOf(Date.now() + ((number / count) * 730 - 365) * DAY_MS)}T1${number % 10}:00:00`;
    const event = { first: { minutes: 60, start }, id: `${calendar} ${number}` };
    if (number % 50 === 0) event.rules = [{ from: start, rule: "FREQ=WEEKLY;BYDAY=MO,TH" }];
    return { ...event, title: `${calendar} event ${number}` };
  });
}

/** Filed as Steward files them: by month, with those that never end together. It ends the household's tokens. */
export async function subscribe(env, calendars, eventsEach) {
  const backup = JSON.parse(await steward(env, "export"));
  backup.stewardBackup = 2;
  backup.entries.calendar = {};
  for (let number = 0; number < calendars; number++) {
    const name = `school ${number}`;
    const filed = Map.groupBy(eventsOf(name, eventsEach), (event) => (event.rules ? "endless" : event.first.start.slice(0, 7)));
    const parts = [...filed].map(([file, events]) => {
      const row = fingerprint(JSON.stringify(events));
      backup.rows[row] = events;
      const [first, last] = [events[0], events.at(-1)].map((event) => event.first.start.slice(0, 10));
      return { first, last: file === "endless" ? "9999-01-01" : last, row };
    });
    backup.entries.calendar[fingerprint(name)] = { name, members: [], event_count: eventsEach, digest: parts[0].row, parts, trouble: null };
  }
  const folder = mkdtempSync(join(tmpdir(), "steward-bench-"));
  writeFileSync(join(folder, "backup.json"), JSON.stringify(backup));
  await steward(env, "import", join(folder, "backup.json"), "--yes");
  rmSync(folder, { recursive: true });
}
