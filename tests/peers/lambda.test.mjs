import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { household, mainJob, moto, root, start } from "./support.mjs";

const readme = readFileSync(join(root, "README.md"), "utf8");
const [program, ...watch] = readme.match(/^cargo lambda watch .*$/m)[0].split(" ");
const endpoint = readme.match(/http:\S+9000\/mcp/)[0];
const plannerPage = readFileSync(join(root, "docs/planner.md"), "utf8");
const plannerSettings = Object.fromEntries(
  plannerPage
    .match(/^export (STEWARD_PLANNER.*)$/m)[1]
    .split(" ")
    .map((pair) => pair.split("=")),
);

test("the README's cargo lambda watch, on moto", { timeout: 1_200_000 }, async (t) => {
  const home = household(t, { ...(await moto(t)), ...plannerSettings });
  const headers = { authorization: `Bearer ${home.steward("token")}` };
  await start(t, program, watch, home.env)(endpoint.replace(/mcp$/, "healthz"), 900);

  await t.test("the official TypeScript client runs the main job", async () => {
    const client = new Client({ name: "peer", version: "1" });
    await client.connect(new StreamableHTTPClientTransport(new URL(endpoint), { requestInit: { headers } }));
    await mainJob(client);
    await client.close();
    assert.match(home.steward("audit", "verify"), /intact/);
  });

  await t.test("the mock planner runs across both functions", async () => {
    const body = JSON.stringify({ sentence: "Plan dinners for the next five nights and get what we need" });
    const proposal = await (await fetch(endpoint.replace(/mcp$/, "plan"), { method: "POST", headers, body })).json();
    assert.deepEqual([proposal.mode, proposal.gate], ["mock", "person"], proposal.spoken);
    assert.deepEqual(JSON.parse(home.steward("approve", proposal.actionId, "--json")).changes, proposal.changes);
    assert.equal(JSON.parse(home.steward("call", "mealplan_get")).plan.length, 5);
  });
});
