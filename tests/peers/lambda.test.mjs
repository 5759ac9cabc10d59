import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { household, mainJob, moto, root, start } from "./support.mjs";

const readme = readFileSync(join(root, "README.md"), "utf8");
const [program, ...watch] = readme.match(/^cargo lambda watch .*$/m)[0].split(" ");
const endpoint = readme.match(/http:\S+steward-mcp\/mcp/)[0];

test("the README's cargo lambda watch, on moto", { timeout: 1_200_000 }, async (t) => {
  const home = household(t, await moto(t));
  const headers = { authorization: `Bearer ${home.steward("token")}` };
  await start(t, program, watch, home.env)(endpoint.replace(/mcp$/, "healthz"), 900);

  await t.test("the official TypeScript client runs the main job", async () => {
    const client = new Client({ name: "peer", version: "1" });
    await client.connect(new StreamableHTTPClientTransport(new URL(endpoint), { requestInit: { headers } }));
    await mainJob(client);
    await client.close();
    assert.match(home.steward("audit", "verify"), /intact/);
  });
});
