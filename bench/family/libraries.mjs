// Made-up households for bench/week.mjs: 60 dinners, a few things that are about to go off, and perhaps an allergy or a diet.
import { FOODS } from "./kitchen.mjs";

const RECIPES = 60;
/** Each is a food, its grams, and what it counts as for variety. The first six are flesh. */
const MAINS = [
  ["chicken thighs", 700, "chicken"],
  ["chicken breasts", 600, "chicken"],
  ["ground beef", 500, "beef"],
  ["pork chops", 700, "pork"],
  ["salmon fillets", 600, "fish"],
  ["shrimp", 400, "seafood"],
  ["tofu", 400, "tofu"],
  ["eggs", 400, "eggs"],
  ["red lentils", 300, "beans"],
  ["canned black beans", 850, "beans"],
];
const STARCHES = ["rice", "spaghetti", "penne", "potatoes", "tortillas"];
const VEGETABLES = [
  "carrots",
  "celery",
  "bell peppers",
  "tomatoes",
  "cucumber",
  "zucchini",
  "broccoli",
  "spinach",
  "mushrooms",
  "green beans",
  "avocados",
  "frozen peas",
  "canned tomatoes",
];
const DAIRY = ["cheddar", "parmesan", "feta", "mozzarella", "heavy cream", "sour cream", "yogurt"];
const FLAVOURS = ["cilantro", "parsley", "ginger", "garlic", "lemons", "limes", "curry powder"];
const ALLERGENS = { shrimp: "shellfish", "salmon fillets": "fish", eggs: "eggs", tofu: "soy" };

export function randomFrom(seed) {
  let state = seed;
  const next = () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
  const pick = (options) => options[Math.floor(next() * options.length)];
  const some = (options, draws) => [...new Set(Array.from({ length: draws }, () => pick(options)))];
  return { pick, some };
}

/** Vegetables that are sold by the piece are used whole. Of anything else a recipe takes part of a pack, or all. */
function gramsOf(food, random) {
  const { pack, piece } = FOODS[food];
  if (pack === piece) return piece * random.pick([1, 2, 3]);
  if (food === "green beans") return 300;
  return Math.round(pack * random.pick([1 / 4, 1 / 3, 1 / 2, 2 / 3, 1]));
}

function recipe(number, random) {
  const [main, grams, kind] = MAINS[number % MAINS.length];
  const starch = random.pick(STARCHES);
  const others = [
    ...random.some(VEGETABLES, random.pick([2, 3])),
    ...random.some(DAIRY, random.pick([0, 1, 1])),
    ...random.some(FLAVOURS, 2),
  ];
  return {
    name: `${main} with ${starch} ${number}`,
    main: kind,
    hasFlesh: number % MAINS.length < 6,
    allergens: [ALLERGENS[main]].filter(Boolean),
    minutes: random.pick([20, 25, 30, 30, 35, 45, 60, 90]),
    needs: [[main, grams], [starch, 400], ["onions", 150], ["olive oil", 25], ...others.map((food) => [food, gramsOf(food, random)])],
  };
}

export function householdFrom(random) {
  const perishables = [...VEGETABLES, ...DAIRY, ...FLAVOURS].filter((food) => FOODS[food].days <= 14);
  return {
    recipes: Array.from({ length: RECIPES }, (_, number) => recipe(number, random)),
    stock: random.some(perishables, 3).map((food) => ({ food, grams: gramsOf(food, random), lastNight: random.pick([1, 2, 3, 4]) })),
    allergy: random.pick([undefined, undefined, ...Object.values(ALLERGENS)]),
    vegetarianNights: random.pick([[], [], [], [0], [0, 1, 2, 3, 4]]),
  };
}
