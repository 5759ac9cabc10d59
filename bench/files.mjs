// Large files: a statement at its limit, and files that are built to fill memory, which must be refused under a cap of 256 MiB.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { DAY_MS, dateOf } from "./support/household.mjs";
import { peakOf, rounded } from "./support/measure.mjs";
import { binary, steward } from "./support/steward.mjs";

const MIB = 1 << 20;
const many = (length, make) => Array.from({ length }, (_, number) => make(number));
const payment = (number) =>
  `${dateOf(Date.now() - (number % 700) * DAY_MS)},CARD PAYMENT SHOP ${number % 900},-${1 + (number % 97)}.${10 + (number % 89)}`;
const statement = (rows) => ["Date,Description,Amount", ...many(rows, payment)].join("\n");
const FILES = {
  "20,000 rows.csv": [statement(20_000), "dry_run"],
  "20,100 rows.csv": [statement(20_100), "limit"],
  "marks.cook": ["@".repeat(300_000), "limit"],
  "objects.json": [`[${'{"a":0},'.repeat(3 * MIB)}{}]`, "limit"],
  "commas.csv": [`name,quantity\n${",".repeat(30 * MIB)}`, "limit"],
  "attributes.html": [`<html><p ${many(60_000, (number) => `a${number}`).join(" ")}>`, "limit"],
};

const folder = mkdtempSync(join(tmpdir(), "steward-bench-"));
const env = { STEWARD_DATA: join(folder, "data"), STEWARD_OFFLINE: "1" };
await steward(env, "init", "--timezone", "UTC");
const rows = {};
for (const [name, [content, expected]] of Object.entries(FILES)) {
  writeFileSync(join(folder, name), content);
  const started = performance.now();
  const child = spawn("/usr/bin/prlimit", [`--data=${256 * MIB}`, binary, "import", name, "--dry-run", "--json"], { env, cwd: folder });
  const [answer, peak] = await Promise.all([text(child.stdout), peakOf(child)]);
  const seconds = (performance.now() - started) / 1000;
  const { status, error } = JSON.parse(answer);
  assert.equal(error?.code ?? status, expected, name);
  rows[name] = { ...rounded({ seconds, "peak MiB": peak }), answer: error?.message.slice(0, 70) ?? "previewed" };
}
console.table(rows);
rmSync(folder, { recursive: true });
