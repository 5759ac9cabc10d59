// What is really in the house. Steward never sees it.
import { FOODS } from "./kitchen.mjs";

export class TruePantry {
  lots = Object.fromEntries(Object.keys(FOODS).map((food) => [food, []]));

  add(food, grams, lastDay) {
    this.lots[food].push({ grams, lastDay });
    this.lots[food].sort((one, other) => one.lastDay - other.lastDay);
  }

  gramsOn(food, day) {
    return this.lots[food].reduce((sum, lot) => sum + (lot.lastDay >= day ? lot.grams : 0), 0);
  }

  /** Takes the oldest that is still good, and returns how much was missing. */
  take(food, grams, day) {
    let missing = grams;
    this.lots[food] = this.lots[food].filter((lot) => lot.lastDay >= day && lot.grams > 0);
    for (const lot of this.lots[food]) {
      const taken = Math.min(lot.grams, missing);
      lot.grams -= taken;
      missing -= taken;
    }
    return missing;
  }

  /** Whether what is here would do for all of these needs, each on its day. */
  covers(food, needs) {
    const trial = new TruePantry();
    trial.lots[food] = structuredClone(this.lots[food]);
    return needs.every(({ grams, day }) => isNearEnough(trial.take(food, grams, day), grams));
  }
}

/** A cook makes do with a tenth less. */
export const isNearEnough = (missing, wanted) => missing <= wanted / 10;
