// What each call reads, writes and costs in a usual household, with ten times its history, and with ten times its things.
// From the usual household's figures it works out the monthly bill.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { printBill } from "./support/bill.mjs";
import { DAY_MS, dateOf, foods, householdFiles } from "./support/household.mjs";
import { cpuMsEach, rounded } from "./support/measure.mjs";
import { startFunction } from "./support/runtime.mjs";
import { bootstrap, serving, steward } from "./support/steward.mjs";
import { startTable } from "./support/table.mjs";

const USUAL = { recipes: 200, pantry: 300, lines: 50, months: 12 };
const SIZES = {
  usual: USUAL,
  "10× history": { ...USUAL, months: 120 },
  // The pantry's limit is 2,000.
  "10× things": { ...USUAL, recipes: 2_000, pantry: 2_000, lines: 500 },
};
const MONTH_DAYS = 30;
const WRITES_A_DAY = 5;
const ROUNDS = 20;
const CALLS = {
  pantry_query: () => ({ item: foods[0] }),
  groceries_get: () => ({}),
  household_summary: () => ({}),
  brief_get: () => ({}),
  mealplan_get: () => ({}),
  recipe_search: () => ({ query: "soup" }),
  restock_for_meals: () => ({ dry_run: true }),
  budget_get: () => ({}),
  chores_get: () => ({}),
  actions_list: () => ({}),
  audit_get: () => ({}),
  groceries_add: () => ({ name: "tea" }),
  pantry_update: () => ({ edits: [{ op: "use", name: foods[0], quantity: 1, unit: "g" }] }),
  expenses_update: (round) => ({ edits: [expense(Date.now(), round)] }),
};

function expense(instant, number) {
  return {
    op: "add",
    date: dateOf(instant),
    amount: 10 + number,
    category: "food",
    note: `shop ${number}`,
    paid_by: "Ada",
    split: ["Ada", "Ben"],
  };
}

/** Thirty dinners and, for each day, an expense, a chore and three changes to the list. */
async function liveAMonth({ call }, from, dinners) {
  await call("mealplan_update", { edits: dinners(from, MONTH_DAYS) });
  for (let day = 0; day < MONTH_DAYS; day++) {
    await call("expenses_update", { edits: [expense(from - day * DAY_MS, day)] });
    await call("chore_log", { chore: `chore ${day}` });
    for (let count = 0; count < WRITES_A_DAY - 2; count++) await call("groceries_add", { name: "tea" });
  }
}

async function settle(env, size) {
  const { folder, dinners } = householdFiles(size);
  const monthsAgo = (count) => Date.now() - count * MONTH_DAYS * DAY_MS;
  const at = (count) => ["--now", new Date(monthsAgo(count)).toISOString()];
  const long = (...args) => steward(env, ...args, ...at(size.months));
  await long("init", "--timezone", "UTC");
  for (const file of ["recipes.json", "pantry.csv", "groceries.csv"]) await long("import", join(folder, file), "--yes");
  rmSync(folder, { recursive: true });
  const members = ["Ada", "Ben"].map((name) => ({ op: "add", name, role: "adult" }));
  await long("approve", JSON.parse(await long("call", "members_update", JSON.stringify({ edits: members }))).actionId);
  const chores = Array.from({ length: MONTH_DAYS }, (_, day) => ({
    op: "add",
    name: `chore ${day}`,
    repeat: "weekly",
    assignees: ["Ada"],
  }));
  await long("call", "chores_update", JSON.stringify({ edits: chores }));
  const token = await long("token");
  for (let count = size.months; count > 0; count--) {
    await serving(env, token, at(count - 1), (server) => liveAMonth(server, monthsAgo(count - 1), dinners));
  }
  return token;
}

async function measure(size) {
  const table = await startTable();
  const token = await settle(table.env, size);
  const [storedBytes, calls] = [table.tidy(Date.now()), {}];
  const instance = await startFunction([bootstrap], table.env);
  const { call, request } = instance.as(token);
  for (const [tool, input] of Object.entries(CALLS)) {
    await call(tool, input(ROUNDS));
    table.takeUsage();
    const cpu = await cpuMsEach(instance.pid, ROUNDS, (round) => call(tool, input(round)));
    calls[tool] = { cpu, ...Object.fromEntries(Object.entries(table.takeUsage()).map(([name, sum]) => [name, sum / ROUNDS])) };
  }
  const once = async (work) => {
    table.takeUsage();
    return { cpu: await cpuMsEach(instance.pid, 1, work), ...table.takeUsage() };
  };
  const { previewToken } = await call("restock_for_meals", { dry_run: true });
  calls["restock, committed"] = await once(() => call("restock_for_meals", { expected_token: previewToken }));
  calls["tools/list"] = await once(() => request("tools/list", {}));
  const inAMinute = new Date(Date.now() + 60_000).toISOString();
  calls.reminders_update = await once(() => call("reminders_update", { edits: [{ op: "add", text: "bins", at: inAMinute }] }));
  // The tick is another process, so a reminder is given the CPU of the call that set it.
  const ringing = await once(() => steward(table.env, "tick", "--now", new Date(Date.now() + 120_000).toISOString()));
  calls["a reminder rings"] = { ...ringing, cpu: calls.reminders_update.cpu };
  instance.stop();
  table.close();
  return { storedBytes, writesADay: WRITES_A_DAY, calls };
}

const results = {};
for (const [title, size] of Object.entries(SIZES)) results[title] = await measure(size);
for (const [heading, figure] of Object.entries({ "KB read": (used) => used.bytesRead / 1000, "CPU ms": (used) => used.cpu })) {
  const row = (tool) => rounded(Object.fromEntries(Object.keys(SIZES).map((title) => [title, figure(results[title].calls[tool])])));
  console.log(heading);
  console.table(Object.fromEntries(Object.keys(results.usual.calls).map((tool) => [tool, row(tool)])));
}
printBill(results.usual);
