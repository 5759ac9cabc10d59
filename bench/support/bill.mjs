// A model of the monthly AWS bill: counted requests and sizes, an assumed day, and us-east-1 list prices with no free tier.
import { rounded } from "./measure.mjs";

export const DOLLARS = {
  readUnit: 0.125e-6,
  writeUnit: 0.625e-6,
  // The table, and its point-in-time recovery.
  storedGb: 0.25 + 0.2,
  invocation: 0.2e-6,
  gbSecond: 0.0000166667,
  loggedGb: 0.5,
  sentGb: 0.09,
};
const A_DAY = {
  household_summary: 20,
  groceries_get: 20,
  pantry_query: 10,
  mealplan_get: 5,
  brief_get: 2,
  recipe_search: 2,
  restock_for_meals: 2,
  groceries_add: 12,
  pantry_update: 6,
  expenses_update: 2,
  "restock, committed": 1,
  reminders_update: 1,
  "a reminder rings": 3,
  "tools/list": 5,
};
// Assumed, since only a run on AWS could measure them. Lambda gives a whole core at 1,769 MB.
const ROUND_TRIP_MS = 10;
const LOG_BYTES = 600;
const REPLY_BYTES = 10_000;
const FUNCTION_MB = 1_024;
const TICK = { count: 30 * 24 * 60, mb: 128, ms: 50, readUnits: 2 };
// A list that is open for two hours a week asks every 2.5 seconds.
const LIST_QUESTIONS = ((2 * 3_600) / 2.5) * (30 / 7);
// Two calendars, hourly. The tick waits for both at once.
const REFRESHES = { count: 30 * 24, fetchMs: 1_500 };
// Each is stored in two sizes, which come to about this much. A browser keeps what it has fetched for a month.
const PHOTOS = { stored: 200, added: 5, fetched: 600, bytes: 150_000, smallBytes: 30_000 };

export function printBill({ storedBytes: measuredBytes, writesADay, calls }) {
  const total = (of) => 30 * Object.entries(A_DAY).reduce((sum, [tool, count]) => sum + count * of(calls[tool]), 0);
  const [count, readUnits, writeUnits] = [total(() => 1), total((used) => used.readUnits), total((used) => used.writeUnits)];
  // The stored year was a quieter one. Scaling all of it, recipes too, errs on the dear side.
  const storedBytes = (measuredBytes * total((used) => +(used.writeUnits > 0))) / (30 * writesADay);
  const msOf = (used) => (used.cpu * 1_769) / FUNCTION_MB + used.requests * ROUND_TRIP_MS;
  const ms = total(msOf);
  const running = (invocations, mb, totalMs) => invocations * DOLLARS.invocation + (mb / 1024) * (totalMs / 1000) * DOLLARS.gbSecond;
  const logging = (invocations) => ((invocations * LOG_BYTES) / 1e9) * DOLLARS.loggedGb;
  const own = {
    "DynamoDB writes": writeUnits * DOLLARS.writeUnit,
    "DynamoDB reads": readUnits * DOLLARS.readUnit,
    "storage, after a year": (storedBytes / 1e9) * DOLLARS.storedGb,
    Lambda: running(count, FUNCTION_MB, ms),
    "logs and replies": logging(count) + ((count * REPLY_BYTES) / 1e9) * DOLLARS.sentGb,
  };
  const units = (used) => used.readUnits * DOLLARS.readUnit + used.writeUnits * DOLLARS.writeUnit;
  const request = (used) => units(used) + running(1, FUNCTION_MB, msOf(used)) + logging(1);
  const question = calls["an open list asks"];
  own["an open list"] = LIST_QUESTIONS * request(question);
  const refresh = calls["calendars are refreshed"];
  const refreshMs = REFRESHES.fetchMs + refresh.requests * ROUND_TRIP_MS;
  own["two subscribed calendars"] = REFRESHES.count * (units(refresh) + running(0, TICK.mb, refreshMs));
  // Fetching a photo is that same check of the session, the head again, and its row.
  const fetching = request({ ...question, requests: question.requests + 2, readUnits: 2 * question.readUnits + PHOTOS.smallBytes / 4096 });
  own.photos =
    ((PHOTOS.stored * PHOTOS.bytes) / 1e9) * DOLLARS.storedGb +
    // Written when it is uploaded, and again when it is kept; a transaction costs double.
    PHOTOS.added * 4 * (PHOTOS.bytes / 1024) * DOLLARS.writeUnit +
    PHOTOS.fetched * (fetching + (PHOTOS.smallBytes / 1e9) * DOLLARS.sentGb);
  const tick = running(TICK.count, TICK.mb, TICK.count * TICK.ms) + logging(TICK.count) + TICK.count * TICK.readUnits * DOLLARS.readUnit;
  const lines = Object.entries(own).map(([title, dollars]) => [title, { one: dollars, million: dollars * 1e6 }]);
  lines.push(["the tick, when nothing is due", { one: tick, million: tick }]);
  const sum = (column) => lines.reduce((dollars, [, line]) => dollars + line[column], 0);
  lines.push(["total, besides $0.40 for the secret", { one: sum("one"), million: sum("million") }]);
  console.log("Dollars a month, modelled, for one household and for a million");
  console.table(Object.fromEntries(lines.map(([title, line]) => [title, rounded(line)])));
  console.table({
    "a household's month": rounded({ calls: count, readUnits, writeUnits, "seconds running": ms / 1000, "MB stored": storedBytes / 1e6 }),
  });
}
