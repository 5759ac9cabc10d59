// Made-up recipes, stock and list lines, the same on every run.
import { mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { root } from "./steward.mjs";

const table = join(root, "src/foods/data/table");
const rowsOf = (file) => readFileSync(join(table, file), "utf8").trim().split("\n").slice(1);
/** Every seventh food of the table, so that a library's recipes share their foods as real ones do. */
export const foods = readdirSync(table)
  .sort()
  .flatMap(rowsOf)
  .filter((_, number) => number % 7 === 0)
  .map((row) => row.split(/[,|]/)[0]);
export const DAY_MS = 86_400_000;
export const dateOf = (instant) => new Date(instant).toISOString().slice(0, 10);

/** Writes recipes.json, pantry.csv and groceries.csv in a new folder. */
export function householdFiles({ recipes: recipeCount, pantry, lines }) {
  let seed = 1;
  const pick = (options) => {
    seed = (seed * 48_271) % 2_147_483_647;
    return options[seed % options.length];
  };
  const line = () => `${pick(["1", "2", "½ cup", "200 g", "1 tbsp"])} ${pick(["", "", "", "fresh ", "smoked "])}${pick(foods)}, chopped`;
  const recipes = Array.from({ length: recipeCount }, (_, number) => ({
    "@type": "Recipe",
    name: `${pick(foods)} and ${pick(foods)} ${pick(["soup", "salad", "bake", "stew"])} ${number}`,
    recipeYield: "4",
    recipeIngredient: Array.from({ length: 12 }, line),
    recipeInstructions: Array(6).fill("Stir everything together and cook it gently until it is done, tasting as you go. ".repeat(2)),
  }));
  const sheet = (length, name) => ["name,quantity,unit", ...Array.from({ length }, (_, number) => `${name(number)},500,g`)].join("\n");
  const folder = mkdtempSync(join(tmpdir(), "steward-bench-"));
  writeFileSync(join(folder, "recipes.json"), JSON.stringify(recipes));
  writeFileSync(
    join(folder, "pantry.csv"),
    sheet(pantry, (number) => (number < 300 ? foods[number] : `house brand ${number}`)),
  );
  writeFileSync(
    join(folder, "groceries.csv"),
    sheet(lines, (number) => (number < 50 ? foods[300 + number] : `treat ${number}`)),
  );
  const dinners = (from, length) =>
    Array.from({ length }, (_, day) => ({ op: "set", date: dateOf(from + day * DAY_MS), recipe: recipes[day].name }));
  return { folder, dinners };
}
