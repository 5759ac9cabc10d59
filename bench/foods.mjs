// What the food table adds to a cold start: a new server's first pantry_query that looks up every item in it, against one
// that looks up none, on the same pantry and in turns. On SQLite.
import { cpSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { householdFiles } from "./support/household.mjs";
import { median, rounded } from "./support/measure.mjs";
import { serving, steward } from "./support/steward.mjs";

const STARTS = 40;
const { folder } = householdFiles({ recipes: 1, pantry: 60, lines: 0 });
const plain = { STEWARD_DATA: join(folder, "plain"), STEWARD_OFFLINE: "1" };
const allergic = { ...plain, STEWARD_DATA: join(folder, "allergic") };
await steward(plain, "init", "--timezone", "UTC");
await steward(plain, "import", join(folder, "pantry.csv"), "--yes");
const token = await steward(plain, "token");
cpSync(plain.STEWARD_DATA, allergic.STEWARD_DATA, { recursive: true });
const child = { op: "add", name: "Kim", role: "child", allergies: ["peanuts", "milk"] };
await steward(allergic, "call", "members_update", JSON.stringify({ edits: [child] }));

/** Only an allergy makes this call look at the table. */
const coldCall = (env) =>
  serving(env, token, [], async ({ call, pid }) => {
    const began = performance.now();
    await call("pantry_query", { show: "all" });
    const ms = performance.now() - began;
    return { ms, MiB: readFileSync(`/proc/${pid}/status`, "utf8").match(/VmHWM:\s*(\d+)/)[1] / 1024 };
  });

const without = [];
const using = [];
for (let start = 0; start < STARTS; start++) {
  without.push(await coldCall(plain));
  using.push(await coldCall(allergic));
}
rmSync(folder, { recursive: true });
const row = (figure) => {
  const [before, after] = [without, using].map((calls) => median(calls.map((call) => call[figure])));
  return [figure, rounded({ "without the table": before, "with it": after, added: after - before })];
};
console.table(Object.fromEntries(["ms", "MiB"].map(row)));
