// 1,000 households do the main job at once, on instances of `steward-mcp` that share one table. Every commit is sent twice,
// side by side, and must land once.
import assert from "node:assert/strict";
import { peakMiB, quantile, rounded } from "./support/measure.mjs";
import { startFunction } from "./support/runtime.mjs";
import { bootstrap, steward } from "./support/steward.mjs";
import { startTable } from "./support/table.mjs";

const HOUSEHOLDS = 1_000;
const INSTANCES = 10;

/** Lends each of `things` to one piece of work at a time. */
function pool(things) {
  const [free, queue] = [[...things], []];
  return async (work) => {
    const thing = free.pop() ?? (await new Promise((resolve) => queue.push(resolve)));
    try {
      return await work(thing);
    } finally {
      if (queue.length) queue.shift()(thing);
      else free.push(thing);
    }
  };
}

const table = await startTable();
const inTurn = pool([1, 2]);
const found = async (id) => {
  await steward(table.env, "init", "--demo", "--household", id);
  return steward(table.env, "token", "--household", id);
};
const tokens = await Promise.all(Array.from({ length: HOUSEHOLDS }, (_, number) => inTurn(() => found(`home-${number}`))));
const instances = await Promise.all(Array.from({ length: INSTANCES }, () => startFunction([bootstrap], table.env)));
const [onAnyInstance, times] = [pool(instances), []];

async function evening(token, number) {
  const call = (name, input) =>
    onAnyInstance(async (instance) => {
      const started = performance.now();
      const result = await instance.as(token).call(name, input);
      times.push(performance.now() - started);
      return result;
    });
  await call("groceries_add", { name: `thing ${number}` });
  const agreed = { expected_token: (await call("restock_for_meals", { dry_run: true })).previewToken };
  const commits = await Promise.all([call("restock_for_meals", agreed), call("restock_for_meals", agreed)]);
  assert.deepEqual(commits.map(({ writeApplied }) => writeApplied).sort(), [false, true]);
  const { items } = await call("groceries_get", {});
  assert.equal(items.length, 8);
  assert.ok(items.some(({ name }) => name === `thing ${number}`));
  assert.equal((await call("audit_get", { verify: true })).intact, true);
}

const started = performance.now();
await Promise.all(tokens.map(evening));
const figures = {
  calls: times.length,
  "calls a second": (1000 * times.length) / (performance.now() - started),
  "median ms on an instance": quantile(times, 0.5),
  "99th percentile ms": quantile(times, 0.99),
  "peak MiB": Math.max(...instances.map(({ pid }) => peakMiB(pid))),
};
console.table({ [`${HOUSEHOLDS} households, ${INSTANCES} instances`]: rounded(figures) });
for (const instance of instances) instance.stop();
table.close();
