// The main limits in docs/guard.md, each, at it and just past it, under a cap on memory and CPU time.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { householdFiles } from "./support/household.mjs";
import { peakOf, rounded } from "./support/measure.mjs";
import { binary, headersFor, steward } from "./support/steward.mjs";

const CAPS = ["--data=2147483648", "--cpu=30"];
const MIB = 1 << 20;
const many = (length, make) => Array.from({ length }, (_, number) => make(number));
const toolCall = (name, input, id = 1) => ({ jsonrpc: "2.0", id, method: "tools/call", params: { name, arguments: input } });
const ping = (_meta) => ({ jsonrpc: "2.0", id: 1, method: "ping", params: { _meta } });
const nested = (depth) => (depth ? { a: nested(depth - 1) } : 1);
const step = (id) => ({ id: `s${id}`, name: `step ${id}`, minutes: 1 + (id % 9), after: id % 4 ? [`s${id - 1}`] : [], uses: { cook: 1 } });

const REQUESTS = {
  "bytes in a request": [MIB, (bytes) => JSON.stringify(ping({})).padEnd(bytes)],
  "levels of JSON": [32, (depth) => ping(nested(depth - 2))],
  "calls in a batch": [20, (count) => many(count, (id) => toolCall("groceries_add", { name: "tea" }, id))],
  "edits in a call": [
    200,
    (count) => toolCall("pantry_update", { edits: many(count, (n) => ({ op: "set", name: `jar ${n}`, quantity: 1 })) }),
  ],
  "characters in a name": [120, (length) => toolCall("groceries_add", { name: "é".repeat(length) })],
  "the largest quantity": [1e6, (quantity) => toolCall("groceries_add", { name: "rice", quantity, unit: "g" })],
  "the smallest quantity, inverted": [1e3, (parts) => toolCall("groceries_add", { name: "rice", quantity: 1 / parts, unit: "kg" })],
  ingredients: [
    200,
    (count) => toolCall("recipes_update", { edits: [{ op: "save", name: "stew", ingredients: many(count, (n) => `1 g spice ${n}`) }] }),
  ],
  "dinner steps": [100, (count) => toolCall("dinner_start", { serve_at: "tomorrow 19:00", steps: many(count, step) })],
};

/** One recipe, with a picture that brings the file to this size. */
function withPicture(path, bytes) {
  writeFileSync(path, '{"@type":"Recipe","name":"Toast","recipeIngredient":["1 slice bread"],"image":"data:image/png;base64,');
  for (let left = bytes - statSync(path).size - 2; left > 0; left -= MIB)
    appendFileSync(path, Buffer.alloc(Math.min(left, MIB), "iVBORw0K"));
  appendFileSync(path, '"}');
}

const FILES = {
  "list lines": [1_000, "groceries.csv", (lines) => ({ lines })],
  "pantry items": [2_000, "pantry.csv", (pantry) => ({ pantry })],
  recipes: [5_000, "recipes.json", (recipes) => ({ recipes })],
  "bytes in a file": [512 * MIB, "picture.json", (bytes) => ({ bytes })],
};

/** `attempt` starts the program and gives its answer. */
async function trial(size, attempt) {
  const { folder } = householdFiles({ recipes: 0, pantry: 0, lines: 0, ...size });
  if (size.bytes) withPicture(join(folder, "picture.json"), size.bytes);
  const env = { STEWARD_DATA: join(folder, "data"), STEWARD_OFFLINE: "1" };
  await steward(env, "init", "--timezone", "UTC");
  const [token, before, started] = [await steward(env, "token"), await steward(env, "export"), performance.now()];
  let peak;
  const start = (...args) => {
    const child = spawn("/usr/bin/prlimit", [...CAPS, binary, ...args], { env, cwd: folder, stdio: ["ignore", "pipe", "ignore"] });
    peak = peakOf(child);
    return child;
  };
  const answer = await attempt(start, token);
  const figures = { seconds: (performance.now() - started) / 1000, peak: await peak };
  const isUnchanged = before === (await steward(env, "export"));
  rmSync(folder, { recursive: true });
  return { answer, isUnchanged, ...figures };
}

const sending = (body) =>
  trial({}, async (start, token) => {
    const server = start("serve", "--port", "0");
    const [url] = `${await once(server.stdout, "data")}`.match(/http\S+/);
    const headers = headersFor(token, "2025-03-26");
    const reply = await fetch(url, { method: "POST", headers, body: typeof body === "string" ? body : JSON.stringify(body) });
    return reply.text().finally(() => server.kill());
  });
const importing = (file, size) => trial(size, (start) => text(start("import", file, "--yes", "--json").stdout));

const rows = {};
async function compare(title, limit, attempt) {
  const [at, past] = [await attempt(limit), await attempt(limit + 1)];
  assert.match(at.answer, /"result"|"executed"/, title);
  assert.doesNotMatch(at.answer.slice(0, 10_000), /"error"/, title);
  assert.match(past.answer, /"code": ?"limit"/, title);
  assert.ok(past.isUnchanged, title);
  rows[title] = {
    limit,
    ...rounded({ "at it, s": at.seconds, "at it, MiB": at.peak, "past it, s": past.seconds, "past it, MiB": past.peak }),
  };
}
for (const [title, [limit, request]] of Object.entries(REQUESTS)) await compare(title, limit, (size) => sending(request(size)));
for (const [title, [limit, file, size]] of Object.entries(FILES)) await compare(title, limit, (count) => importing(file, size(count)));
console.table(rows);
