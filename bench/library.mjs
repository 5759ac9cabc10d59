// CPU for a search, a proposed week and a 14-day restock at the limits, against a usual household in the same run. On SQLite.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { DAY_MS, dateOf, foods, householdFiles } from "./support/household.mjs";
import { cpuMsEach, median, peakOf, rounded } from "./support/measure.mjs";
import { binary, serving, steward } from "./support/steward.mjs";

const ROUNDS = 30;
const CALLS = {
  "search by words, with a typo": ["recipe_search", { query: "chiken soup" }],
  "search for what can be cooked": ["recipe_search", { cookable: true }],
  "a proposed week": ["mealplan_propose", { from: dateOf(Date.now() + 14 * DAY_MS), dry_run: true }],
  "14-day restock, previewed": ["restock_for_meals", { days: 14, dry_run: true }],
};

async function measure(size) {
  const { folder, dinners } = householdFiles({ ...size, lines: 0 });
  const env = { STEWARD_DATA: join(folder, "data"), STEWARD_OFFLINE: "1" };
  await steward(env, "init", "--timezone", "UTC");
  const importing = spawn(binary, ["import", join(folder, "recipes.json"), "--yes"], { env, stdio: "ignore" });
  const figures = { "import, peak MiB": await peakOf(importing) };
  assert.equal(importing.exitCode, 0);
  await steward(env, "import", join(folder, "pantry.csv"), "--yes");
  await serving(env, await steward(env, "token"), [], async ({ call, pid }) => {
    await call("mealplan_update", { edits: dinners(Date.now(), 14) });
    await call("members_update", {
      edits: [{ op: "add", name: "Kit", role: "child", allergies: ["peanuts"], diet: "vegetarian", diet_days: ["mon"] }],
    });
    for (const [title, request] of Object.entries(CALLS)) {
      figures[`${title}, CPU ms`] = await cpuMsEach(pid, ROUNDS, () => call(...request));
    }
    // Changed documents have to be decoded again.
    const afterChanges = [];
    for (let servings = 1; servings <= ROUNDS; servings++) {
      await call("recipes_update", { edits: [{ op: "save", name: dinners(0, 20).at(-1).recipe, servings }] });
      await call("pantry_update", { edits: [{ op: "add", name: foods[0], quantity: 1, unit: "g" }] });
      afterChanges.push(await cpuMsEach(pid, 1, () => call("recipe_search", { query: "chiken soup" })));
    }
    figures["search by words, just after changes, CPU ms"] = median(afterChanges);
  });
  rmSync(folder, { recursive: true });
  return figures;
}

const [usual, largest] = [await measure({ recipes: 200, pantry: 300 }), await measure({ recipes: 5_000, pantry: 2_000 })];
const row = (title) => [title, rounded({ usual: usual[title], largest: largest[title], ratio: largest[title] / usual[title] })];
console.table(Object.fromEntries(Object.keys(usual).map(row)));
