// The largest imports, into a table that takes 1,000 write units a second over a line of 3 Mbit/s.
import assert from "node:assert/strict";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { settle } from "./support/history.mjs";
import { householdFiles } from "./support/household.mjs";
import { rounded } from "./support/measure.mjs";
import { steward } from "./support/steward.mjs";
import { bytesOf, startTable, units } from "./support/table.mjs";

const UNITS_A_SECOND = 1_000;
const BITS_A_SECOND = 3_000_000;
const THROTTLED = { __type: "TransactionCanceledException", CancellationReasons: [{ Code: "ThrottlingError" }] };

/** It saves up no more than a second's units. A larger request is taken only then, and leaves a debt. */
async function slowTable() {
  const counts = { "MB sent": 0, "write units": 0, throttled: 0, "items landed twice": 0 };
  const landed = new Set();
  let [saved, since] = [UNITS_A_SECOND, performance.now()];
  const travel = (message) => sleep((JSON.stringify(message).length * 8_000) / BITS_A_SECOND);
  const before = async (input) => {
    counts["MB sent"] += JSON.stringify(input).length / 1e6;
    await travel(input);
    if (!input.TransactItems) return null;
    const items = input.TransactItems.flatMap(({ Put }) => Put?.Item ?? []);
    const cost = items.reduce((sum, item) => sum + 2 * units(bytesOf(item), 1024), 0);
    saved = Math.min(UNITS_A_SECOND, saved + ((performance.now() - since) * UNITS_A_SECOND) / 1000);
    since = performance.now();
    if (saved < Math.min(cost, UNITS_A_SECOND)) {
      counts.throttled++;
      return THROTTLED;
    }
    saved -= cost;
    counts["write units"] += cost;
    for (const { sk } of items.filter(({ sk }) => /^(row|part)#/.test(sk.S))) {
      counts["items landed twice"] += Number(landed.has(sk.S));
      landed.add(sk.S);
    }
    return null;
  };
  return { ...(await startTable({ before, after: travel })), counts };
}

async function measure(file, prepare, check) {
  const table = await slowTable();
  await prepare(table.env);
  const began = performance.now();
  await steward(table.env, "import", file, "--yes");
  const figures = rounded({ seconds: (performance.now() - began) / 1000, ...table.counts });
  check(JSON.parse(await steward(table.env, "export")).entries);
  table.close();
  return figures;
}

const { folder } = householdFiles({ recipes: 5_000, pantry: 0, lines: 0 });
const atHome = { STEWARD_DATA: join(folder, "data"), STEWARD_OFFLINE: "1" };
await settle(atHome, { recipes: 200, pantry: 300, lines: 50, months: 36 });
const backup = await steward(atHome, "export");
writeFileSync(join(folder, "backup.json"), backup);
const create = (env) => steward(env, "init", "--timezone", "UTC");
const hasEveryRecipe = (entries) => assert.equal(Object.keys(entries.recipe).length, 5_000);
const hasEveryExpense = (entries) => assert.deepEqual(entries.expense, JSON.parse(backup).entries.expense);
console.table({
  "5,000 recipes": await measure(join(folder, "recipes.json"), create, hasEveryRecipe),
  "a backup of three years": await measure(join(folder, "backup.json"), create, hasEveryExpense),
});
rmSync(folder, { recursive: true });
