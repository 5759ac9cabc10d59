// A made-up household that has been in use for months.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { DAY_MS, dateOf, householdFiles } from "./household.mjs";
import { serving, steward } from "./steward.mjs";

const MONTH_DAYS = 30;
export const WRITES_A_DAY = 5;

export function expense(instant, number) {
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

/** Returns a token for it. */
export async function settle(env, size) {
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
