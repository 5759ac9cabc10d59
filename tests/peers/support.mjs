// Starts the real programs on loopback, in a throwaway folder.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const root = resolve(import.meta.dirname, "../..");
export const binary = join(process.env.CARGO_TARGET_DIR ?? join(root, "target"), "debug/steward");

export function freePort() {
  return new Promise((found) => {
    const server = createServer().listen(0, "127.0.0.1", () => {
      const { port } = server.address();
      server.close(() => found(port));
    });
  });
}

/** Runs a program, with anything that it starts, until the test ends. */
export function start(t, program, args, env) {
  const child = spawn(program, args, { cwd: root, env, detached: true, stdio: ["ignore", "ignore", "pipe"] });
  let log = "";
  child.stderr.on("data", (text) => {
    log += text;
  });
  t.after(() => child.exitCode === null && process.kill(-child.pid, "SIGKILL"));
  return async (url, seconds = 60, isReady = (reply) => reply?.ok) => {
    for (const deadline = Date.now() + seconds * 1000; Date.now() < deadline && child.exitCode === null; await sleep(100)) {
      if (isReady(await fetch(url).catch(() => null))) return;
    }
    assert.fail(`${program} never answered at ${url}:\n${log}`);
  };
}

export function household(t, settings = {}, founding = ["--demo"], flags = []) {
  const folder = mkdtempSync(join(tmpdir(), "steward-peer-"));
  t.after(() => rmSync(folder, { recursive: true, force: true }));
  const inherited = Object.entries(process.env).filter(([name]) => !/^(STEWARD|AWS)_/.test(name));
  const env = { ...Object.fromEntries(inherited), STEWARD_DATA: join(folder, "data"), STEWARD_OFFLINE: "1", ...settings };
  const steward = (...args) => execFileSync(binary, [...flags, ...args], { env, encoding: "utf8", stdio: "pipe" }).trim();
  steward("init", ...founding, "--create-table");
  return { folder, env, steward };
}

export async function served(t, founding, flags = []) {
  const home = household(t, {}, founding, flags);
  const port = await freePort();
  const origin = `http://127.0.0.1:${port}`;
  await start(t, binary, [...flags, "serve", "--port", `${port}`], home.env)(`${origin}/healthz`);
  return { ...home, origin, url: `${origin}/mcp` };
}

/**
 * Steward fetches no calendar from a private address, so a subscription gets here in a backup, with
 * one all-day event. A backup holds no address, so every refresh fails. Restoring ends all sessions.
 */
export function restoreSubscription(home, { name, title, day, trouble = null }) {
  const fingerprint = (text) => createHash("sha256").update(text).digest("hex").slice(0, 32);
  // A row is named by the hash of its JSON, with the keys in order.
  const events = [{ first: { all_day: true, minutes: 24 * 60, start: `${day}T00:00:00` }, id: "only", title }];
  const row = fingerprint(JSON.stringify(events));
  const calendar = { name, members: [], event_count: 1, digest: row, parts: [{ first: day, last: day, row }], trouble };
  const backup = JSON.parse(home.steward("export"));
  backup.stewardBackup = Math.max(backup.stewardBackup, 2);
  backup.entries.calendar = { [fingerprint(name.toLowerCase())]: calendar };
  backup.rows[row] = events;
  const file = join(home.folder, "backup.json");
  writeFileSync(file, JSON.stringify(backup));
  home.steward("import", file, "--yes");
}

/** The date so many days from now, in UTC. */
export const dayFromNow = (days) => new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 10);

export async function moto(t) {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  await start(t, "moto_server", ["-H", "127.0.0.1", "-p", `${port}`], process.env)(`${url}/moto-api/`);
  const aws = { AWS_REGION: "us-east-1", AWS_ACCESS_KEY_ID: "test", AWS_SECRET_ACCESS_KEY: "test", AWS_EC2_METADATA_DISABLED: "true" };
  return {
    ...aws,
    AWS_ENDPOINT_URL_DYNAMODB: url,
    STEWARD_TABLE: "steward",
    STEWARD_SECRET: "a root secret that is long enough to be one",
  };
}

export async function mainJob(client) {
  // Listing first makes the client validate every result against its tool's output schema.
  assert.ok((await client.listTools()).tools.some((tool) => tool.name === "restock_for_meals"));
  const call = async (name, input) => (await client.callTool({ name, arguments: input })).structuredContent;
  assert.equal((await call("restock_for_meals", { days: 2 })).error.code, "preview_required");
  const preview = await call("restock_for_meals", { days: 2, dry_run: true });
  assert.equal(preview.added.length, 6);
  const agreed = { days: 2, expected_token: preview.previewToken };
  assert.deepEqual((await call("restock_for_meals", agreed)).changes, preview.changes);
  assert.equal((await call("restock_for_meals", agreed)).replayed, true);
  assert.equal((await call("groceries_get", {})).items.length, 7);
  assert.deepEqual((await call("restock_for_meals", { days: 2, dry_run: true })).added, []);
}
