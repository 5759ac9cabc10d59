// Two hundred weeks of a simulated family that keeps no books, with this program and with the first release.
// Usage: node family.mjs RELEASED_PROGRAM [SEED...]
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { FOODS, foodIn, gramsBoughtFor, ingredientsOf, RECIPES } from "./family/kitchen.mjs";
import { isNearEnough, TruePantry } from "./family/pantry.mjs";
import { DAY_MS, dateOf } from "./support/household.mjs";
import { rounded } from "./support/measure.mjs";
import { binary } from "./support/steward.mjs";

const WEEKS = Number(process.env.WEEKS ?? 200);
const FIRST_DAY = Date.UTC(2027, 0, 3, 10);
const SKIPPED = 1 / 6;
const UNRECORDED = 1 / 10;
/** The restock speaks this many of `checkFirst`, and the family looks for no more. */
const QUESTIONS_HEARD = 5;

/** A number from 0 to 1 that depends only on the seed and on what it is for, so both programs meet the same luck. */
function chance(seed, ...purpose) {
  let hash = seed;
  for (const letter of purpose.join()) hash = Math.imul(hash ^ letter.charCodeAt(0), 0x9e3779b1) ^ (hash >>> 15);
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  return ((hash ^ (hash >>> 13)) >>> 0) / 2 ** 32;
}

class Family {
  day = 0;
  pantry = new TruePantry();
  counts = { dinners: 0, lacking: 0, lines: 0, needless: 0, questions: 0 };
  byFood = {};

  constructor(program, seed) {
    this.program = program;
    this.chance = (...purpose) => chance(seed, this.day, ...purpose);
    this.folder = mkdtempSync(join(tmpdir(), "steward-family-"));
    this.steward("init", "--timezone", "UTC");
    const saved = (name) => ({ op: "save", name, servings: 4, ingredients: ingredientsOf(name).map(({ line }) => line) });
    this.call("recipes_update", { edits: Object.keys(RECIPES).map(saved) });
    for (const [food, { cupboard, pack }] of Object.entries(FOODS)) if (cupboard) this.bringHome(food, pack);
  }

  steward(...args) {
    const now = new Date(FIRST_DAY + this.day * DAY_MS).toISOString();
    const env = { STEWARD_DATA: this.folder, STEWARD_OFFLINE: "1" };
    return execFileSync(this.program, ["--now", now, ...args], { env, encoding: "utf8" });
  }

  call(tool, input) {
    const result = JSON.parse(this.steward("call", tool, JSON.stringify(input)));
    if (result.status === "pending") this.steward("approve", result.actionId);
    return result;
  }

  count(kind, food) {
    this.byFood[food] ??= { lines: 0, needless: 0, lacking: 0 };
    this.byFood[food][kind]++;
  }

  /** What is bought for a dinner is kept until that dinner, in the freezer if need be. */
  bringHome(food, grams, neededUntil = 0) {
    const days = Math.round(FOODS[food].days * (0.75 + 0.75 * this.chance("keeps", food)));
    this.pantry.add(food, grams, Math.max(this.day + days, neededUntil));
  }

  plan() {
    const shuffled = Object.keys(RECIPES).sort((one, other) => this.chance(one) - this.chance(other));
    this.dinners = shuffled.slice(0, 6).map((recipe, night) => ({ recipe, day: this.day + night }));
    const edits = this.dinners.map(({ recipe, day }) => ({ op: "set", date: dateOf(FIRST_DAY + day * DAY_MS), recipe, servings: 4 }));
    this.call("mealplan_update", { edits });
  }

  needsOf(food) {
    const needs = this.dinners.flatMap(({ recipe, day }) => ingredientsOf(recipe).map((need) => ({ ...need, day })));
    return needs.filter((need) => need.food === food && need.day >= this.day);
  }

  hasEnough(food) {
    return this.pantry.covers(food, this.needsOf(food));
  }

  restock() {
    // What is still listed was bought last week and never ticked.
    this.call("groceries_update", { edits: [{ op: "clear" }] });
    const input = { days: 7 };
    let preview = this.call("restock_for_meals", { ...input, dry_run: true });
    const asked = (preview.checkFirst ?? []).slice(0, QUESTIONS_HEARD).map(({ name }) => name);
    const have = asked.filter((name) => this.hasEnough(foodIn(name)));
    if (have.length) preview = this.call("restock_for_meals", { ...Object.assign(input, { have }), dry_run: true });
    if (preview.previewToken) this.call("restock_for_meals", { ...input, expected_token: preview.previewToken });
    this.counts.questions += asked.length;
    this.forDinners = new Set([...have, ...preview.added.map(({ name }) => name)].map(foodIn));
    for (const food of preview.added.map(({ name }) => foodIn(name))) {
      this.counts.lines++;
      this.count("lines", food);
      if (!this.hasEnough(food)) continue;
      this.counts.needless++;
      this.count("needless", food);
    }
  }

  shop() {
    const lowAt = ({ everyday, cupboard, snacks, pack }) => (everyday ? snacks[0] * snacks[1] : cupboard ? pack / 10 : 0);
    const isLow = ([food, facts]) => this.pantry.gramsOn(food, this.day + 6) < lowAt(facts);
    const wanted = Object.entries(FOODS).filter(isLow);
    if (wanted.length) this.call("groceries_add", { lines: wanted.map(([food, { pack, piece }]) => askFor(food, pack, piece)) });
    const ticked = new Set();
    for (const line of this.call("groceries_get", {}).items) {
      const food = foodIn(line.name);
      this.bringHome(food, gramsBoughtFor(line), this.needsOf(food).at(-1)?.day);
      if (this.chance("unrecorded", food) >= UNRECORDED) ticked.add(line.name);
    }
    const ticks = [...ticked].map((name) => ({ op: "check", name }));
    this.call("groceries_update", { edits: [...ticks, { op: "put_away" }] });
  }

  dine() {
    const dinner = this.dinners.find(({ day }) => day === this.day);
    if (!dinner || this.chance("skipped") < SKIPPED) return;
    const lacking = ingredientsOf(dinner.recipe).filter(({ food, grams }) => !isNearEnough(this.pantry.take(food, grams, this.day), grams));
    for (const { food } of lacking) this.count("lacking", food);
    this.counts.dinners++;
    this.counts.lacking += lacking.length ? 1 : 0;
  }

  /** People leave alone what was bought for this week's dinners, and eat anything else that they find. */
  snack() {
    for (const [food, { snacks }] of Object.entries(FOODS)) {
      if (!snacks || this.chance("snack", food) >= snacks[0] / 7) continue;
      const later = this.needsOf(food).filter(({ day }) => day > this.day && this.forDinners.has(food));
      const spare = this.pantry.gramsOn(food, this.day) - later.reduce((sum, { grams }) => sum + grams, 0);
      this.pantry.take(food, Math.max(0, Math.min(snacks[1], spare)), this.day);
    }
  }

  live() {
    for (; this.day < WEEKS * 7; this.day++) {
      if (this.day % 7 === 0) {
        this.plan();
        this.restock();
        this.shop();
      }
      this.dine();
      this.snack();
    }
    rmSync(this.folder, { recursive: true });
    const { dinners, lacking, lines, needless, questions } = this.counts;
    if (process.env.BY_FOOD)
      console.table(Object.fromEntries(Object.entries(this.byFood).filter(([, own]) => own.needless + own.lacking > 0)));
    return rounded({
      "dinners lacking, %": (100 * lacking) / dinners,
      "needless lines, %": (100 * needless) / lines,
      "lines a week": lines / WEEKS,
      "questions a week": questions / WEEKS,
    });
  }
}

function askFor(food, pack, piece) {
  return piece ? `${pack / piece} ${food}` : `${pack} g ${food}`;
}

const [released, ...seeds] = process.argv.slice(2);
const programs = { "first release": released, "this program": process.env.STEWARD_BIN ?? binary };
const results = {};
for (const seed of seeds.length ? seeds : [1, 2, 3]) {
  for (const [title, program] of Object.entries(programs)) results[`${title}, seed ${seed}`] = new Family(program, Number(seed)).live();
}
console.table(results);
