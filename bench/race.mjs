// The release `steward-mcp` against the TypeScript baseline, under one Runtime API and one table, in alternating rounds.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHmac } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { deflateRawSync } from "node:zlib";
import { build } from "esbuild";
import { cpuMs, cpuMsEach, median, peakMiB, rounded } from "./support/measure.mjs";
import { startFunction } from "./support/runtime.mjs";
import { bootstrap, steward, target } from "./support/steward.mjs";
import { startTable } from "./support/table.mjs";

const ROUNDS = 9;
const WARM_UP = 20;
const CALLS = 300;

const bundle = join(target, "baseline.mjs");
await build({
  entryPoints: [join(import.meta.dirname, "baseline.mjs")],
  outfile: bundle,
  bundle: true,
  minify: true,
  platform: "node",
  format: "esm",
  mainFields: ["module", "main"],
  banner: { js: 'import { createRequire } from "node:module"; const require = createRequire(import.meta.url);' },
});

const table = await startTable();
await steward(table.env, "init", "--demo");
const { items } = JSON.parse(await steward(table.env, "call", "pantry_query", '{"show":"all"}'));
const pantry = items.map(({ name, quantity, unit, lowAt }) => ({ name, quantity, unit, lowAt }));
table.put({ pk: { S: "baseline" }, sk: { S: "pantry" }, body: { S: JSON.stringify(pantry) } });
const signature = createHmac("sha256", table.env.STEWARD_SECRET).update("baseline").digest("hex");
const racers = [
  { command: [bootstrap], file: bootstrap, token: await steward(table.env, "token"), rounds: [] },
  { command: [process.execPath, bundle], file: bundle, token: `baseline.${signature}`, rounds: [] },
];

// Linux maps a file that was just written in larger pieces than one read from disk, as Node.js is. So both start from disk.
for (const [program] of racers.map(({ command }) => command)) {
  execFileSync("sync", [program]);
  execFileSync("dd", [`if=${program}`, "iflag=nocache", "count=0", "status=none"]);
}

async function round({ command, token, file }) {
  const instance = await startFunction(command, table.env);
  const { call, request } = instance.as(token);
  const ask = async () => assert.equal((await call("pantry_query", { item: "eggs" })).item.quantity, 12);
  const started = performance.now();
  await ask();
  const coldMs = performance.now() - started;
  await cpuMsEach(instance.pid, WARM_UP, ask);
  const figures = {
    "cold start to first reply, ms": coldMs,
    "warm call, CPU ms": await cpuMsEach(instance.pid, CALLS, ask),
    "peak memory, MiB": peakMiB(instance.pid),
    "tools/list, CPU ms": await cpuMsEach(instance.pid, 20, () => request("tools/list", {})),
    "zipped code, MB": deflateRawSync(readFileSync(file)).length / 1e6,
  };
  await assert.rejects(instance.as(`x${token}`).call("pantry_query", {}));
  instance.stop();
  return figures;
}

for (let count = 0; count < ROUNDS; count++) for (const racer of racers) racer.rounds.push(await round(racer));
const row = (title) => {
  const [ours, theirs] = racers.map(({ rounds }) => median(rounds.map((figures) => figures[title])));
  return [title, rounded({ steward: ours, baseline: theirs, ratio: theirs / ours })];
};
console.log(`pantry_query on the demo household, median of ${ROUNDS} rounds, Node.js ${process.versions.node}`);
console.table(Object.fromEntries(Object.keys(racers[0].rounds[0]).map(row)));

const instance = await startFunction(racers[0].command, table.env);
const { call } = instance.as(racers[0].token);
const spent = { preview: [], commit: [], changed: [] };
const timed = async (step, input, tool = "restock_for_meals") => {
  const before = cpuMs(instance.pid);
  const result = await call(tool, input);
  spent[step].push(cpuMs(instance.pid) - before);
  return result;
};
for (let count = 0; count < 50; count++) {
  const { previewToken } = await timed("preview", { dry_run: true });
  assert.equal((await timed("commit", { expected_token: previewToken })).added.length, 6);
  const undo = await call("action_undo", {});
  if (undo.status !== "executed") await call("action_confirm", { action_id: undo.actionId });
  await call("pantry_update", { edits: [{ op: "add", name: "rice", quantity: 1, unit: "g" }] });
  await timed("changed", { item: "eggs" }, "pantry_query");
}
const [preview, commit, changed] = Object.values(spent).map(median);
console.table({ "CPU ms": rounded({ "main job, preview": preview, "its commit": commit, "pantry_query after a change": changed }) });
instance.stop();
table.close();
