// What the simulated family really buys, keeps and cooks. None of it is taken from Steward's food table.

/**
 * Amounts are in grams. `pack` is the least that the shop sells, `days` how long it usually keeps, and `piece` what one
 * weighs. `snacks` is how many portions a week go outside dinner, and what one weighs. The family itself lists an `everyday`
 * food when it has less than a week's worth. A `cupboard` food is in the house from the start, and is listed at its last tenth.
 */
export const FOODS = {
  "chicken thighs": { pack: 50, days: 2 },
  "chicken breasts": { pack: 50, days: 2 },
  "ground beef": { pack: 50, days: 2 },
  "pork chops": { pack: 50, days: 3 },
  "salmon fillets": { pack: 50, days: 2 },
  shrimp: { pack: 50, days: 2 },
  sausages: { pack: 50, days: 4 },
  bacon: { pack: 340, days: 10, snacks: [1, 100] },
  tofu: { pack: 400, days: 14 },
  eggs: { pack: 600, piece: 50, days: 30, snacks: [3, 100], everyday: true },
  milk: { pack: 1900, days: 9, snacks: [7, 250], everyday: true },
  butter: { pack: 450, days: 60, snacks: [5, 20], everyday: true },
  cheddar: { pack: 225, days: 30, snacks: [3, 40], everyday: true },
  parmesan: { pack: 150, days: 60 },
  feta: { pack: 200, days: 14, snacks: [0.5, 50] },
  mozzarella: { pack: 225, days: 10, snacks: [0.5, 60] },
  "heavy cream": { pack: 470, days: 12 },
  "sour cream": { pack: 225, days: 14 },
  yogurt: { pack: 500, days: 12, snacks: [3, 150], everyday: true },
  tortillas: { pack: 400, piece: 40, days: 20, snacks: [1, 80] },
  onions: { pack: 150, piece: 150, days: 35, snacks: [0.5, 150] },
  garlic: { pack: 40, piece: 4, days: 60 },
  ginger: { pack: 60, days: 21 },
  carrots: { pack: 60, piece: 60, days: 24, snacks: [2, 60] },
  celery: { pack: 450, piece: 45, days: 14 },
  potatoes: { pack: 200, piece: 200, days: 30, snacks: [0.3, 400] },
  "bell peppers": { pack: 150, piece: 150, days: 9, snacks: [0.5, 150] },
  tomatoes: { pack: 120, piece: 120, days: 6, snacks: [2, 120] },
  cucumber: { pack: 300, piece: 300, days: 7, snacks: [1, 100] },
  zucchini: { pack: 200, piece: 200, days: 6 },
  broccoli: { pack: 400, days: 6 },
  spinach: { pack: 150, days: 5 },
  mushrooms: { pack: 225, days: 6 },
  "green beans": { pack: 50, days: 6 },
  lemons: { pack: 100, piece: 100, days: 21 },
  limes: { pack: 65, piece: 65, days: 21 },
  avocados: { pack: 170, piece: 170, days: 5, snacks: [1, 170] },
  cilantro: { pack: 60, days: 7 },
  parsley: { pack: 60, days: 9 },
  "frozen peas": { pack: 450, days: 240, snacks: [0.3, 150] },
  spaghetti: { pack: 450, days: 700, snacks: [0.3, 225] },
  penne: { pack: 450, days: 700, snacks: [0.3, 225] },
  rice: { pack: 900, days: 700, snacks: [0.3, 200], cupboard: true },
  "red lentils": { pack: 450, days: 500 },
  "canned tomatoes": { pack: 400, days: 600, snacks: [0.2, 400] },
  "canned black beans": { pack: 425, days: 600, snacks: [0.2, 425] },
  "coconut milk": { pack: 400, days: 600 },
  "chicken stock": { pack: 950, days: 300 },
  "olive oil": { pack: 690, days: 500, snacks: [2, 15], cupboard: true },
  "soy sauce": { pack: 340, days: 700, cupboard: true },
  flour: { pack: 2250, days: 300, snacks: [0.5, 250], cupboard: true },
  honey: { pack: 340, days: 700, snacks: [1, 20], cupboard: true },
  salt: { pack: 740, days: 3000, snacks: [7, 3], cupboard: true },
  cumin: { pack: 45, days: 900, cupboard: true },
  paprika: { pack: 55, days: 900, cupboard: true },
  "curry powder": { pack: 50, days: 900 },
};

/** Each line as it is written, then its weight. The food is the one whose name it holds. */
export const RECIPES = {
  Bolognese:
    "500 g ground beef=500|1 onions, diced=150|2 carrots=120|3 cloves garlic=12|800 g canned tomatoes=800|400 g spaghetti=400|40 g parmesan=40|1 tbsp olive oil=14",
  Carbonara: "400 g spaghetti=400|170 g bacon=170|4 eggs=200|60 g parmesan=60|2 cloves garlic=8",
  Tacos: "450 g ground beef=450|8 tortillas=320|2 tomatoes=240|100 g cheddar, grated=100|2 tsp cumin=4|1 limes=65|120 g sour cream=120",
  Fajitas: "600 g chicken breasts=600|3 bell peppers=450|1 onions=150|8 tortillas=320|2 tsp paprika=5|2 limes=130|2 avocados=340",
  "Chicken curry":
    "700 g chicken thighs=700|2 onions=300|4 cloves garlic=16|20 g ginger=20|2 tbsp curry powder=13|400 g coconut milk=400|300 g rice=300|15 g cilantro=15",
  Dal: "300 g red lentils=300|1 onions=150|3 cloves garlic=12|15 g ginger=15|400 g canned tomatoes=400|2 tsp cumin=4|150 g spinach=150|300 g rice=300|150 g yogurt=150",
  "Roast thighs": "900 g chicken thighs=900|4 potatoes=800|4 carrots=240|1 lemons=100|2 tbsp olive oil=27|1 tsp salt=6",
  "Baked salmon": "600 g salmon fillets=600|400 g broccoli=400|300 g rice=300|3 tbsp soy sauce=48|2 tbsp honey=42",
  "Pork and mash": "700 g pork chops=700|5 potatoes=1000|50 g butter=50|120 ml milk=124|350 g green beans=350|1 tsp salt=6",
  "Sausage bake": "600 g sausages=600|2 bell peppers=300|2 zucchini=400|2 onions=300|2 tbsp olive oil=27|2 tsp paprika=5",
  "Macaroni cheese": "400 g penne=400|50 g butter=50|3 tbsp flour=24|600 ml milk=620|220 g cheddar=220|200 g frozen peas=200",
  Frittata: "8 eggs=400|2 potatoes=400|150 g spinach=150|100 g feta=100|1 onions=150|1 tbsp olive oil=14",
  "Fried rice": "300 g rice=300|3 eggs=150|150 g frozen peas=150|2 carrots=120|3 tbsp soy sauce=48|300 g shrimp=300",
  "Tofu stir-fry":
    "400 g tofu=400|400 g broccoli=400|1 bell peppers=150|15 g ginger=15|2 cloves garlic=8|4 tbsp soy sauce=64|300 g rice=300",
  Chili: "500 g ground beef=500|850 g canned black beans=850|800 g canned tomatoes=800|1 onions=150|1 tbsp cumin=6|100 g sour cream=100",
  "Chicken soup": "500 g chicken breasts=500|3 carrots=180|3 stalks celery=135|1 onions=150|950 ml chicken stock=950|15 g parsley=15",
  "Mushroom pasta": "400 g penne=400|450 g mushrooms=450|240 ml heavy cream=240|3 cloves garlic=12|40 g parmesan=40|15 g parsley=15",
  "Greek chicken":
    "600 g chicken breasts=600|1 cucumber=300|3 tomatoes=360|150 g feta=150|200 g yogurt=200|1 lemons=100|2 tbsp olive oil=27",
  "Pasta bake": "400 g penne=400|800 g canned tomatoes=800|225 g mozzarella=225|2 zucchini=400|2 cloves garlic=8",
  Quesadillas: "8 tortillas=320|425 g canned black beans=425|200 g cheddar=200|2 avocados=340|15 g cilantro=15|1 limes=65",
};

const longestFirst = Object.keys(FOODS).sort((one, other) => other.length - one.length);

/** The food that a recipe's line or a list's line names. */
export function foodIn(text) {
  const food = longestFirst.find((name) => text.toLowerCase().includes(name.replace(/e?s$/, "")));
  if (!food) throw new Error(`The family does not know "${text}"`);
  return food;
}

export function ingredientsOf(recipe) {
  return RECIPES[recipe].split("|").map((entry) => {
    const [line, grams] = entry.split("=");
    return { line, food: foodIn(line), grams: Number(grams) };
  });
}

const GRAMS_IN = { g: 1, kg: 1000, ml: 1, l: 1000, oz: 28.35, lb: 453.6, tsp: 3, tbsp: 12, cup: 240 };

/** What a shopper brings home for a line: whole packs that hold at least its amount. */
export function gramsBoughtFor({ name, quantity, unit }) {
  const { pack, piece } = FOODS[foodIn(name)];
  const isPieces = ["each", "clove", "stalk"].includes(unit);
  const wanted = (quantity ?? 1) * (GRAMS_IN[unit] ?? ((isPieces && piece) || pack));
  return Math.max(1, Math.ceil(wanted / pack - 0.05)) * pack;
}
