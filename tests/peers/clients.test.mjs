import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { Client, StreamableHTTPClientTransport, UnauthorizedError } from "@modelcontextprotocol/client";
import { provider, setPassword } from "./browser.mjs";
import { mainJob, served } from "./support.mjs";

const run = promisify(execFile);

test("the TypeScript client links by discovery, runs the main job, and declines and accepts an elicitation", async (t) => {
  const home = await served(t);
  await setPassword(home);
  const authProvider = provider();
  const transport = () => new StreamableHTTPClientTransport(new URL(home.url), { authProvider });
  const options = { versionNegotiation: { mode: "auto" }, capabilities: { elicitation: { form: {} } } };
  const first = transport();
  await assert.rejects(new Client({ name: "peer", version: "1" }, options).connect(first), UnauthorizedError);
  await first.finishAuth(authProvider.kept.back);

  const client = new Client({ name: "peer", version: "1" }, options);
  const answers = [{ action: "decline" }, { action: "accept", content: {} }];
  client.setRequestHandler("elicitation/create", async ({ params }) => {
    assert.match(params.message, /chicken thighs: removed, was 4/);
    return answers.shift();
  });
  await client.connect(transport());
  t.after(() => client.close());
  await mainJob(client);
  for (const [status, left] of [
    ["rejected", 7],
    ["executed", 0],
  ]) {
    const result = await client.callTool({ name: "groceries_update", arguments: { edits: [{ op: "clear" }] } });
    assert.equal(result.structuredContent.status, status);
    assert.equal(JSON.parse(home.steward("call", "groceries_get")).total, left);
  }
});

test("the Python client links by discovery and runs the main job", async (t) => {
  const home = await served(t);
  await setPassword(home);
  await run("python3", [join(import.meta.dirname, "python_client.py"), home.url]);
  assert.equal(JSON.parse(home.steward("call", "groceries_get")).total, 7);
  assert.match(home.steward("link", "list"), /Python peer/);
});

test("MCP Inspector's strict mode finds nothing", async (t) => {
  const home = await served(t);
  const inspector = join(import.meta.dirname, "node_modules/.bin/mcp-inspector");
  const args = ["--cli", home.url, "--header", `Authorization: Bearer ${home.steward("token")}`, "--method", "tools/list", "--strict"];
  const { stdout, stderr } = await run(inspector, args, { env: { ...process.env, HOME: home.folder }, maxBuffer: 1 << 24 });
  assert.ok(JSON.parse(stdout).tools.length >= 20);
  assert.equal(stderr, "");
});
