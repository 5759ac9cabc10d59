// Proposed weeks against random weeks that keep the same rules, over 200 made-up households.
// What is bought and wasted is counted by the simulated family's own packs and shelf lives, and not by Steward's.
import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { FOODS } from "./family/kitchen.mjs";
import { householdFrom, randomFrom } from "./family/libraries.mjs";
import { DAY_MS, dateOf } from "./support/household.mjs";
import { rounded } from "./support/measure.mjs";
import { steward } from "./support/steward.mjs";

const HOUSEHOLDS = Number(process.env.HOUSEHOLDS ?? 200);
const RANDOM_WEEKS = 20;
const MONDAY = Date.UTC(2027, 2, 8, 9);
/** What keeps longer is there for another week. */
const PERISHABLE_DAYS = 14;

function isAllowed(household, recipe, night) {
  const isVegetarian = household.vegetarianNights.includes(night);
  return !recipe.allergens.includes(household.allergy) && !(isVegetarian && recipe.hasFlesh);
}

function randomWeek(household, random) {
  const week = [];
  for (let night = 0; night < 7; night++) {
    week.push(random.pick(household.recipes.filter((recipe) => !week.includes(recipe) && isAllowed(household, recipe, night))));
  }
  return week;
}

/** Stock is used only by a dinner on or before its last night. What is left of it, or of a perishable pack, is waste. */
function outcome(household, week) {
  const stock = new Map(household.stock.map((lot) => [lot.food, { ...lot }]));
  const lacking = new Map();
  for (const [night, recipe] of week.entries()) {
    for (const [food, grams] of recipe.needs.filter(([food]) => !FOODS[food].cupboard)) {
      const lot = stock.get(food);
      const taken = lot && night <= lot.lastNight ? Math.min(lot.grams, grams) : 0;
      if (lot) lot.grams -= taken;
      if (grams > taken) lacking.set(food, (lacking.get(food) ?? 0) + grams - taken);
    }
  }
  let waste = [...stock.values()].reduce((sum, lot) => sum + lot.grams, 0);
  for (const [food, grams] of lacking) {
    const { pack, days } = FOODS[food];
    if (days <= PERISHABLE_DAYS) waste += Math.ceil(grams / pack) * pack - grams;
  }
  return { things: lacking.size, waste, mains: new Set(week.map((recipe) => recipe.main)).size };
}

async function proposedWeek(household) {
  const folder = mkdtempSync(join(tmpdir(), "steward-week-"));
  const run = (...args) => steward({ STEWARD_DATA: folder, STEWARD_OFFLINE: "1" }, "--now", new Date(MONDAY).toISOString(), ...args);
  const call = async (tool, input) => JSON.parse(await run("call", tool, JSON.stringify(input)));
  const days = household.vegetarianNights.map((night) => ["mon", "tue", "wed", "thu", "fri", "sat", "sun"][night]);
  const diet = days.length ? { diet: "vegetarian", diet_days: days } : {};
  const lot = ({ food, grams, lastNight }) => ({
    op: "set",
    name: food,
    quantity: grams,
    unit: "g",
    expires: dateOf(MONDAY + lastNight * DAY_MS),
  });
  const cupboard = Object.keys(FOODS).filter((food) => FOODS[food].cupboard);
  const saved = ({ name, needs, minutes }) => ({
    op: "save",
    name,
    servings: 4,
    total_minutes: minutes,
    ingredients: needs.map(([food, grams]) => `${grams} g ${food}`),
  });
  await run("init", "--timezone", "UTC");
  await call("members_update", {
    edits: [{ op: "add", name: "Kit", role: "child", allergies: [household.allergy].filter(Boolean), ...diet }],
  });
  await call("recipes_update", { edits: household.recipes.map(saved) });
  await call("pantry_update", { edits: [...household.stock.map(lot), ...cupboard.map((name) => ({ op: "set", name, level: "plenty" }))] });
  const { plan } = await call("mealplan_propose", { dry_run: true });
  rmSync(folder, { recursive: true });
  return plan.map(({ meal }) => household.recipes.find(({ name }) => name === meal));
}

const sums = { proposed: { things: 0, waste: 0, mains: 0 }, random: { things: 0, waste: 0, mains: 0 } };
const add = (sum, figures, weight) => {
  for (const name in sum) sum[name] += figures[name] * weight;
};
const firstSeed = Number(process.argv[2] ?? 1);
for (let seed = firstSeed; seed < firstSeed + HOUSEHOLDS; seed++) {
  const random = randomFrom(seed);
  const household = householdFrom(random);
  const week = await proposedWeek(household);
  assert.equal(new Set(week).size, 7, `seed ${seed}`);
  assert(
    week.every((recipe, night) => isAllowed(household, recipe, night)),
    `seed ${seed}`,
  );
  add(sums.proposed, outcome(household, week), 1 / HOUSEHOLDS);
  for (let round = 0; round < RANDOM_WEEKS; round++)
    add(sums.random, outcome(household, randomWeek(household, random)), 1 / HOUSEHOLDS / RANDOM_WEEKS);
}
const row = (name) => rounded({ proposed: sums.proposed[name], random: sums.random[name], ratio: sums.proposed[name] / sums.random[name] });
console.table({ "things to buy": row("things"), "grams wasted": row("waste"), "main ingredients": row("mains") });
