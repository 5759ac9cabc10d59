// The CPU that a new instance of `steward-mcp` spends from `exec` to its first reply, which is the main job's preview,
// and a model of how long that takes with Lambda's share of a core.
import assert from "node:assert/strict";
import { cpuMs, median, rounded } from "./support/measure.mjs";
import { startFunction } from "./support/runtime.mjs";
import { bootstrap, steward } from "./support/steward.mjs";
import { startTable } from "./support/table.mjs";

const STARTS = 15;
const MB_FOR_A_WHOLE_CORE = 1_769;

const table = await startTable();
await steward(table.env, "init", "--demo");
const token = await steward(table.env, "token");
const spent = [];
for (let start = 0; start < STARTS; start++) {
  const instance = await startFunction([bootstrap], { ...table.env, STEWARD_WARM_UP: "1" });
  const { added } = await instance.as(token).call("restock_for_meals", { dry_run: true });
  assert.equal(added.length, 6);
  spent.push(cpuMs(instance.pid));
  instance.stop();
}
table.close();
const atSize = (mb) => [`modelled at ${mb} MB, ms`, (median(spent) * MB_FOR_A_WHOLE_CORE) / mb];
console.table(rounded({ "CPU ms": median(spent), ...Object.fromEntries([128, 256, 1_024].map(atSize)) }));
