// The heaviest legal requests that we know, each on a new instance of `steward-mcp`, in a usual household, in the largest, and in one with 25,000 audit rows.
// Usage: node calls.mjs [usual | largest | history]
import { rmSync } from "node:fs";
import { join } from "node:path";
import { DAY_MS, dateOf, foods, householdFiles } from "./support/household.mjs";
import { cpuMsEach, peakMiB, rounded } from "./support/measure.mjs";
import { startFunction } from "./support/runtime.mjs";
import { bootstrap, steward } from "./support/steward.mjs";
import { subscribe } from "./support/subscriptions.mjs";
import { startTable } from "./support/table.mjs";

const SIZES = { usual: { recipes: 200, pantry: 300, lines: 50 }, largest: { recipes: 4_700, pantry: 1_790, lines: 400 } };
const many = (length, make) => Array.from({ length }, (_, number) => make(number));
const day = (number) => dateOf(Date.now() + number * DAY_MS);
const call = (name, input) => ({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: input } });
const edits = (name, count, edit) => call(name, { edits: many(count, edit) });
const batch = (name, input) => many(20, (id) => ({ ...call(name, input), id }));
const step = (id) => ({
  id: `s${id}`,
  name: `step ${id}`,
  minutes: 1 + ((id * 7) % 23),
  after: id % 4 ? [`s${id - 1}`] : [],
  uses: id % 3 ? { cook: 1 } : { hob: 2 },
});
const DINNER = { serve_at: "tomorrow 19:00", steps: many(100, step) };
const RARE = "FREQ=DAILY;BYMONTH=2;BYMONTHDAY=29;BYDAY=MO";
const RARER = "FREQ=HOURLY;BYMONTH=2;BYMONTHDAY=29;BYHOUR=9;BYMINUTE=0,30";
const words = (length) => "stir it gently ".repeat(length / 15);
const save = (name, rest) => ({ op: "save", name, ingredients: many(12, (n) => `200 g ${foods[n]}, chopped`), ...rest });
const importing = (text) => edits("recipes_update", 1, () => ({ op: "import", text }));
const routine = (name, tool, input) =>
  edits("routines_update", 1, () => ({ op: "save", name, steps: many(50, () => ({ tool, arguments: input })) }));

/** Each is some requests, of which the last is measured. They run in order, so a read meets what the writes before it stored. */
const trials = (dinners) => ({
  "a week of 10 calendars": [call("events_get", { from: day(0), to: day(6) })],
  "a year of 10 calendars": [call("events_get", { from: day(0), to: day(364) })],
  "200 meals": [call("mealplan_update", { edits: dinners(Date.now(), 200) })],
  "200 meals by title": [edits("mealplan_update", 200, (n) => ({ op: "set", date: day(n), slot: "lunch", title: `out with ${n}` }))],
  "a 14-day restock": [call("restock_for_meals", { days: 14, dry_run: true })],
  "a proposed week": [call("mealplan_propose", { from: day(210), dry_run: true })],
  "200 pantry edits": [edits("pantry_update", 200, (n) => ({ op: "add", name: `jar ${n}`, quantity: 1 }))],
  "200 list lines": [call("groceries_add", { lines: many(200, (n) => `2 packs of snack ${n}`) })],
  "200 ticks": [edits("groceries_update", 200, (n) => ({ op: "check", name: `snack ${n}` }))],
  "200 recipes": [edits("recipes_update", 200, (n) => save(`stew ${n}`))],
  "200 expenses": [edits("expenses_update", 200, (n) => ({ op: "add", amount: 1 + n, category: "food", note: `shop ${n}` }))],
  "200 chores": [edits("chores_update", 200, (n) => ({ op: "add", name: `chore ${n}`, repeat: "weekly" }))],
  "200 events": [edits("events_update", 200, (n) => ({ op: "add", title: `visit ${n}`, start: `${day(n)} 10:00` }))],
  "200 rare repeats": [edits("reminders_update", 200, (n) => ({ op: "add", text: `leap ${n}`, at: "tomorrow 09:00", repeat: RARE }))],
  "200 rarer repeats": [edits("reminders_update", 200, (n) => ({ op: "add", text: `hop ${n}`, at: "tomorrow 09:00", repeat: RARER }))],
  "a brief after all that": [call("brief_get", {})],
  "a dinner of 100 steps": [call("dinner_start", { ...DINNER, dry_run: true })],
  "a batch of 20 dinners": [batch("dinner_start", { ...DINNER, dry_run: true })],
  "a batch of 20 restocks": [batch("restock_for_meals", { days: 14, dry_run: true })],
  "a batch of 20 additions": [batch("groceries_add", { name: "tea" })],
  "a routine of 50 dinners": [routine("feast", "dinner_start", DINNER), call("routine_run", { routine: "feast" })],
  "a routine of 50 restocks": [routine("stock", "restock_for_meals", { days: 14 }), call("routine_run", { routine: "stock" })],
  "a routine of 50 searches": [routine("find", "recipe_search", { query: "chiken soup" }), call("routine_run", { routine: "find" })],
  "a tag of 60,000 attributes": [importing(`<html><p ${many(60_000, (n) => `a${n}`).join(" ")}>`)],
  "tags of 1,000 attributes": [importing(`<html>${`<p ${many(1_000, (n) => `a${n}`).join(" ")}></p>`.repeat(200)}`)],
  "saving the longest recipe": [
    edits("recipes_update", 1, () =>
      save("tome", { ingredients: many(200, (n) => `1 g ${foods[n]}, ${words(900)}`), steps: many(80, () => words(9_900)) }),
    ),
  ],
  "reading it": [call("recipe_get", { recipe: "tome" })],
  "the audit log": [call("audit_get", {})],
  "recent actions": [call("actions_list", { status: "all" })],
});

function outcomeOf(reply) {
  const results = [JSON.parse(reply)].flat().map(({ result }) => result.structuredContent);
  const unexpected = results.find(({ error }) => error && error.code !== "limit");
  if (unexpected) return `failed: ${unexpected.spoken.slice(0, 60)}`;
  const refused = results.filter(({ error }) => error).length;
  return refused ? `${refused} of ${results.length} refused` : "answered";
}

async function trial(env, token, requests) {
  const instance = await startFunction([bootstrap], { ...env, STEWARD_LOG: "debug" });
  const post = (request) => instance.post(token, JSON.stringify(request), "2025-03-26");
  for (const request of [call("health", {}), ...requests.slice(0, -1)]) await post(request);
  let reply;
  const cpu = await cpuMsEach(instance.pid, 1, async () => {
    reply = await post(requests.at(-1));
  });
  const peak = peakMiB(instance.pid);
  const [, units] = [...(await instance.stop()).matchAll(/"units":(\d+)/g)].at(-1);
  const figures = { "CPU ms": cpu, "counted ms": units / 1000, "peak MiB": peak, "reply KB": reply.length / 1000 };
  return { ...rounded(figures), outcome: outcomeOf(reply) };
}

async function measure(size) {
  const table = await startTable();
  const { folder, dinners } = householdFiles(size);
  await steward(table.env, "init", "--timezone", "UTC");
  await subscribe(table.env, 10, 2_000);
  for (const file of ["recipes.json", "pantry.csv", "groceries.csv"]) await steward(table.env, "import", join(folder, file), "--yes");
  rmSync(folder, { recursive: true });
  const token = await steward(table.env, "token");
  const rows = {};
  for (const [title, requests] of Object.entries(trials(dinners))) rows[title] = await trial(table.env, token, requests);
  table.close();
  return rows;
}

async function forgetting() {
  const table = await startTable();
  await steward(table.env, "init", "--timezone", "UTC");
  const token = await steward(table.env, "token");
  const memory = (op) => call("memory_update", { edits: [{ op, text: "the key is under the pot" }] });
  await trial(table.env, token, [memory("remember"), ...many(25_000, () => call("groceries_add", { name: "tea" }))]);
  const { actionId } = JSON.parse(await steward(table.env, "call", "memory_update", JSON.stringify(memory("forget").params.arguments)));
  const rows = {
    forgetting: await trial(table.env, token, [call("action_confirm", { action_id: actionId })]),
    "checking the chain": await trial(table.env, token, [call("audit_get", { verify: true })]),
  };
  table.close();
  return rows;
}

const PARTS = { usual: () => measure(SIZES.usual), largest: () => measure(SIZES.largest), history: forgetting };
for (const part of process.argv[2] ? [process.argv[2]] : Object.keys(PARTS)) {
  console.log(`Household: ${part}`);
  console.table(await PARTS[part]());
}
