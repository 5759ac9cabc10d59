// One tick, when 10,000 reminders fall due together, the table takes 10 ms a request, and one more household's address hangs.
// Usage: node tick.mjs [HOUSEHOLDS]
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { listen, peakOf, rounded } from "./support/measure.mjs";
import { binary, steward } from "./support/steward.mjs";
import { startTable } from "./support/table.mjs";

const REMINDERS = 10_000;
const HOUSEHOLDS = Number(process.argv[2] ?? 1_000);
const REQUEST_MS = 10;

let isSlow = false;
const table = await startTable({ after: () => isSlow && sleep(REQUEST_MS) });
const delivered = new Set();
let lastArrival;
const receiver = await listen(async (request, response) => {
  if (request.url === "/hanging") return;
  delivered.add(`${request.url} ${request.headers["webhook-id"]}`);
  lastArrival = performance.now();
  response.end();
});
const at = (time) => ["--now", `2027-03-09T${time}:00Z`];

async function found(name, reminders) {
  const inHousehold = (...args) => steward(table.env, ...at("17:00"), "--household", name, ...args);
  const edits = Array.from({ length: reminders }, (_, number) => ({ op: "add", text: `task ${number}`, at: "today 18:00" }));
  await inHousehold("init", "--timezone", "UTC");
  await inHousehold("notify", "webhook", `http://${receiver.address}/${name}`);
  await inHousehold("call", "reminders_update", JSON.stringify({ edits }));
}

await found("hanging", 100);
const waiting = Array.from({ length: HOUSEHOLDS }, (_, number) => `h${number}`).values();
const founder = async () => {
  for (const name of waiting) await found(name, REMINDERS / HOUSEHOLDS);
};
await Promise.all([founder(), founder(), founder()]);
await steward(table.env, ...at("17:01"), "tick");
table.takeUsage();
delivered.clear();

isSlow = true;
const started = performance.now();
const tick = spawn(binary, [...at("18:00"), "tick"], { env: table.env, stdio: ["ignore", "pipe", "ignore"] });
const [tally, peak] = await Promise.all([text(tick.stdout), peakOf(tick)]);
const figures = {
  delivered: delivered.size,
  "the last after, s": (lastArrival - started) / 1000,
  "requests a reminder": table.takeUsage().requests / delivered.size,
  "peak MiB": peak,
};
console.table({ [`${HOUSEHOLDS} households`]: rounded(figures) });
receiver.close();
table.close();
assert.equal(JSON.parse(tally).delivered, REMINDERS);
