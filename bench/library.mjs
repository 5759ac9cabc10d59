// CPU for a search and a 14-day restock at the limits, against a usual household in the same run. Linux only.
// Usage: cargo build --release && node bench/library.mjs [path to steward]
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const root = join(import.meta.dirname, "..");
const binary = process.argv[2] ?? join(root, "target/release/steward");
const ROUNDS = 30;
const CALLS = {
  "search by words, with a typo": ["recipe_search", { query: "chiken soup" }],
  "search for what can be cooked": ["recipe_search", { cookable: true }],
  "14-day restock, previewed": ["restock_for_meals", { days: 14, dry_run: true }],
};
const table = readFileSync(join(root, "src/home/food/data/foods.csv"), "utf8").trim().split("\n");
const foods = table.slice(1).map((row) => row.split(",")[0]);

let seed = 1;
function pick(options) {
  seed = (seed * 48_271) % 2_147_483_647;
  return options[seed % options.length];
}

function recipe(number) {
  const line = () => `${pick(["1", "2", "½ cup", "200 g", "1 tbsp"])} ${pick(["", "", "", "fresh ", "smoked "])}${pick(foods)}, chopped`;
  return {
    "@type": "Recipe",
    name: `${pick(foods)} and ${pick(foods)} ${pick(["soup", "salad", "bake", "stew"])} ${number}`,
    recipeYield: "4",
    recipeIngredient: Array.from({ length: 12 }, line),
    recipeInstructions: Array(6).fill("Stir everything together and cook it gently until it is done, tasting as you go. ".repeat(2)),
  };
}

async function peakMiB(child) {
  let peak = 0;
  for (; child.exitCode === null; await sleep(5)) {
    peak = Number(readFileSync(`/proc/${child.pid}/status`, "utf8").match(/VmHWM:\s+(\d+)/)?.[1] ?? peak);
  }
  if (child.exitCode !== 0) throw new Error("the import failed");
  return peak / 1024;
}

function cpuMs(pid) {
  const ofThread = (thread) => Number(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, "utf8").split(" ")[0]) / 1e6;
  return readdirSync(`/proc/${pid}/task`).reduce((sum, thread) => sum + ofThread(thread), 0);
}

async function measure(recipeCount, pantryCount) {
  const folder = mkdtempSync(join(tmpdir(), "steward-bench-"));
  const options = { cwd: folder, env: { STEWARD_DATA: join(folder, "data"), STEWARD_OFFLINE: "1" }, stdio: ["ignore", "pipe", "ignore"] };
  const steward = (...args) => execFileSync(binary, args, { ...options, encoding: "utf8", maxBuffer: 1 << 28 }).trim();
  const recipes = Array.from({ length: recipeCount }, (_, number) => recipe(number));
  const stock = Array.from({ length: pantryCount }, (_, number) => `${number < 300 ? foods[number] : `house brand ${number}`},500,g`);
  writeFileSync(join(folder, "recipes.json"), JSON.stringify(recipes));
  writeFileSync(join(folder, "pantry.csv"), ["name,quantity,unit", ...stock].join("\n"));
  steward("init", "--timezone", "UTC");
  const figures = {
    "import, peak MiB": await peakMiB(spawn(binary, ["import", "recipes.json", "--yes"], { ...options, stdio: "ignore" })),
  };
  steward("import", "pantry.csv", "--yes");
  const dinner = ({ name }, day) => ({ op: "set", date: new Date(Date.now() + day * 86_400_000).toISOString().slice(0, 10), recipe: name });
  steward("call", "mealplan_update", JSON.stringify({ edits: recipes.slice(0, 14).map(dinner) }));
  const headers = { authorization: `Bearer ${steward("token")}`, "content-type": "application/json" };
  const server = spawn(binary, ["serve", "--port", "0"], options);
  try {
    const [url] = `${await once(server.stdout, "data")}`.match(/http\S+/);
    for (const [title, [name, input]] of Object.entries(CALLS)) {
      const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: input } });
      const call = async () => {
        const { result } = await (await fetch(url, { method: "POST", headers, body })).json();
        if (result.isError) throw new Error(result.content[0].text);
      };
      await call();
      const before = cpuMs(server.pid);
      for (let round = 0; round < ROUNDS; round++) await call();
      figures[`${title}, CPU ms`] = (cpuMs(server.pid) - before) / ROUNDS;
    }
  } finally {
    server.kill();
    rmSync(folder, { recursive: true });
  }
  return figures;
}

const [usual, largest] = [await measure(200, 300), await measure(5_000, 2_000)];
const row = (title) => [
  title,
  { usual: +usual[title].toFixed(1), largest: +largest[title].toFixed(1), ratio: +(largest[title] / usual[title]).toFixed(1) },
];
console.table(Object.fromEntries(Object.keys(usual).map(row)));
