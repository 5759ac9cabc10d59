// The release `steward-mcp` against the TypeScript baseline, under one Runtime API and one moto, in alternating rounds.
import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { deflateRawSync } from "node:zlib";
import { DynamoDBClient, PutItemCommand } from "@aws-sdk/client-dynamodb";
import { build } from "esbuild";
import { cpuMsEach, median, peakMiB, range } from "./support/measure.mjs";
import { startMoto } from "./support/moto.mjs";
import { startFunction } from "./support/runtime.mjs";
import { bootstrap, steward, target } from "./support/steward.mjs";

const RUNS = 3;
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

/** Gives both racers the demo household's pantry, and a token. */
async function racersOn(env) {
  await steward(env, "init", "--demo", "--create-table");
  const { items } = JSON.parse(await steward(env, "call", "pantry_query", '{"show":"all"}'));
  const pantry = items.map(({ name, quantity, unit, lowAt }) => ({ name, quantity, unit, lowAt }));
  const credentials = { accessKeyId: env.AWS_ACCESS_KEY_ID, secretAccessKey: env.AWS_SECRET_ACCESS_KEY };
  const dynamo = new DynamoDBClient({ endpoint: env.AWS_ENDPOINT_URL_DYNAMODB, region: env.AWS_REGION, credentials });
  const Item = { pk: { S: "baseline" }, sk: { S: "pantry" }, body: { S: JSON.stringify(pantry) } };
  await dynamo.send(new PutItemCommand({ TableName: env.STEWARD_TABLE, Item }));
  const signature = createHmac("sha256", env.STEWARD_SECRET).update("baseline").digest("hex");
  return [
    { command: [bootstrap], token: await steward(env, "token") },
    { command: [process.execPath, bundle], token: `baseline.${signature}` },
  ];
}

async function round({ command, token }, env) {
  const instance = await startFunction(command, env);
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
  };
  await assert.rejects(instance.as(`x${token}`).call("pantry_query", {}));
  instance.stop();
  return figures;
}

/** Each racer's medians, on a table of the run's own. */
async function run() {
  const moto = await startMoto();
  try {
    const racers = await racersOn(moto.env);
    const rounds = racers.map(() => []);
    // The first round is not counted: it brings both programs into the page cache.
    for (let count = 0; count <= ROUNDS; count++) {
      for (const [at, racer] of racers.entries()) rounds[at].push(await round(racer, moto.env));
    }
    const medians = ([first, ...counted]) => Object.keys(first).map((title) => [title, median(counted.map((figures) => figures[title]))]);
    const [ours, theirs] = rounds.map((all) => Object.fromEntries(medians(all)));
    return { ours, theirs };
  } finally {
    moto.close();
  }
}

const runs = [];
for (let count = 0; count < RUNS; count++) runs.push(await run());
const row = (title) => ({
  steward: range(runs.map(({ ours }) => ours[title])),
  baseline: range(runs.map(({ theirs }) => theirs[title])),
  ratio: range(runs.map(({ ours, theirs }) => theirs[title] / ours[title])),
});
console.log(`pantry_query on the demo household: ${RUNS} runs, each the median of ${ROUNDS} rounds. Node.js ${process.versions.node}`);
console.table(Object.fromEntries(Object.keys(runs[0].ours).map((title) => [title, row(title)])));
const zipped = (file) => (deflateRawSync(readFileSync(file)).length / 1e6).toFixed(2);
console.log(`Zipped, Steward is ${zipped(bootstrap)} MB and the baseline ${zipped(bundle)} MB without Node.js.`);
