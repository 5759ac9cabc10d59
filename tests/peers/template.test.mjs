// template.yaml itself, from a first deployment to a rotated secret.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Client, StreamableHTTPClientTransport, UnauthorizedError } from "@modelcontextprotocol/client";
import { Account } from "./aws/account.mjs";
import { listen } from "./aws/lambda.mjs";
import { evaluate, REGION, readTemplate } from "./aws/template.mjs";
import { provider, setPassword } from "./browser.mjs";
import { openPage, press, see } from "./chromium.mjs";

const URL_OF_FUNCTION = "https://abc.lambda-url.eu-west-1.on.aws/";

async function eventually(what, holds) {
  for (let tries = 0; !holds(); tries++) {
    assert.ok(tries < 300, `never: ${what}`);
    await sleep(200);
  }
}

test("a stack of the first release keeps its table, secret and address", () => {
  const released = evaluate(
    readTemplate("fixtures/format-1/template.yaml"),
    { PlannerMode: "bedrock", AlarmEmail: "a@b.example" },
    URL_OF_FUNCTION,
  );
  const updated = evaluate(readTemplate("template.yaml"), released.parameters, URL_OF_FUNCTION);
  for (const [id, { Type }] of Object.entries(released.resources)) assert.equal(updated.resources[id]?.Type, Type, id);
  const { DeletionProtectionEnabled, ...table } = updated.resources.Table.Properties;
  assert.deepEqual([table, DeletionProtectionEnabled], [released.resources.Table.Properties, "false"]);
  // A change to either would generate a new secret, or a new address.
  assert.deepEqual(updated.resources.RootSecret.Properties, released.resources.RootSecret.Properties);
  for (const name of ["FunctionName", "FunctionUrlConfig"])
    assert.deepEqual(updated.resources.Mcp.Properties[name], released.resources.Mcp.Properties[name]);
  assert.deepEqual(updated.outputs, released.outputs);
});

test("a kept table and secret are attached, behind a custom domain", () => {
  const attached = { ExistingTableName: "restored", ExistingSecretArn: "arn:kept" };
  const domain = { DomainName: "home.example", CertificateArn: "arn:aws:acm:us-east-1:1:certificate/c", HostedZoneId: "Z1" };
  const { resources, outputs } = evaluate(readTemplate("template.yaml"), { ...attached, ...domain }, URL_OF_FUNCTION);
  assert.ok(!resources.Table && !resources.RootSecret);
  assert.deepEqual([outputs.TableName, outputs.RootSecretArn, outputs.Endpoint], ["restored", "arn:kept", "https://home.example/mcp"]);
  for (const id of ["Mcp", "Tick"]) {
    const { STEWARD_TABLE, STEWARD_SECRET } = resources[id].Properties.Environment.Variables;
    assert.deepEqual([STEWARD_TABLE, STEWARD_SECRET], ["restored", "{{resolve:secretsmanager:arn:kept}}"]);
    assert.match(JSON.stringify(resources[`${id}Role`]), /table\/restored"/);
  }
  assert.equal(resources.Distribution.Properties.DistributionConfig.Origins[0].DomainName, new URL(URL_OF_FUNCTION).host);
});

test("the deployed template", { timeout: 600_000 }, async (t) => {
  const account = await Account.open(t);
  await account.deploy({ PlannerMode: "bedrock" });
  const { origin, functions } = account;
  writeFileSync(join(account.folder, "samconfig.toml"), `[default.deploy.parameters]\nstack_name = "steward"\nregion = "${REGION}"\n`);
  const steward = async (...args) => {
    const { hasFailed, stdout, stderr } = await account.run([...args, "--stack", "steward"]);
    assert.ok(!hasFailed, stderr);
    return stdout.trim();
  };
  const notices = [];
  let noticeStatus = 200;
  const ntfy = await listen(t, async (request, response) => {
    notices.push((await json(request)).message);
    response.writeHead(noticeStatus).end();
  });
  // The schedule, sixty times as fast.
  const schedule = setInterval(() => functions.Tick.invoke({}), 1_000);
  t.after(() => clearInterval(schedule));
  const post = (path, token, body) => {
    const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
    return fetch(origin + path, { method: "POST", headers, body: JSON.stringify(body) });
  };
  const listTools = (token) => post("/mcp", token, { jsonrpc: "2.0", id: 1, method: "tools/list" });
  let page;
  let call;

  await t.test("a wrong stack, region or credential says which", async () => {
    for (const [args, env, advice] of [
      [["--stack", "stewart", "--region", REGION], {}, /no stack called stewart in eu-west-1/],
      [["--stack", "steward", "--region", "us-west-2"], {}, /in us-west-2 .* --region/],
      [["--stack", "other"], {}, /No AWS region is set/],
      [["--stack", "steward"], { AWS_ACCESS_KEY_ID: "" }, /no usable AWS credentials/],
      [["--stack", "steward"], { AWS_ACCESS_KEY_ID: "expired" }, /does not accept these credentials/],
      [["--stack", "steward"], { AWS_ACCESS_KEY_ID: "McpRole" }, /may not call cloudformation:DescribeStacks/],
      [["--stack", "steward"], {}, /no household yet.*steward setup/],
    ]) {
      assert.match((await account.run(["token", ...args], env)).stderr, advice);
    }
  });

  await t.test("set-up signs a phone in, and a notification leaves from the tick", async () => {
    const { stdout, stderr } = await account.run(["setup", "--stack", "steward", "--timezone", "UTC", "--ntfy", `http://${ntfy}/ours`]);
    // A debug build on a busy machine may be slow, and nothing else may be wrong.
    assert.deepEqual(stdout.match(/^FAIL(?!.*slowest).*/gm), null, stdout + stderr);
    assert.match(stdout, /█.*ok {4}A read gives data.*ok {4}The tick runs, and has sent/s, stderr);
    assert.ok(!stdout.includes(account.secretAt().SecretString));
    assert.deepEqual(notices, ["Notifications work."]);
    page = await openPage(t, origin);
    await page.goto(stdout.match(/http\S+welcome\S+/)[0]);
    await press(page, "Open the console");
    await see(page, "Welcome to Steward");
  });

  await t.test("an assistant links, and does the main job", async () => {
    await setPassword({ steward, origin });
    const authProvider = provider();
    const transport = () => new StreamableHTTPClientTransport(new URL(`${origin}/mcp`), { authProvider });
    const first = transport();
    await assert.rejects(new Client({ name: "peer", version: "1" }).connect(first), UnauthorizedError);
    await first.finishAuth(authProvider.kept.back);
    const client = new Client({ name: "peer", version: "1" });
    await client.connect(transport());
    t.after(() => client.close());
    call = async (name, input = {}) => (await client.callTool({ name, arguments: input })).structuredContent;
    await call("recipes_update", { edits: [{ op: "save", name: "Soup", ingredients: ["3 leeks", "2 potatoes"] }] });
    await call("mealplan_update", { edits: [{ op: "set", date: "tomorrow", recipe: "Soup" }] });
    const { previewToken } = await call("restock_for_meals", { dry_run: true });
    assert.equal((await call("restock_for_meals", { expected_token: previewToken })).writeApplied, true);
    assert.equal((await call("groceries_get")).total, 2);
  });

  await t.test("a model that takes 12 seconds a turn is waited for", async () => {
    account.model = async (model, { messages }) => {
      assert.equal(model, "eu.amazon.nova-2-lite-v1:0");
      await sleep(12_000);
      const toolUse = { toolUseId: "1", name: "groceries_add", input: { name: "tea" } };
      const [content, stopReason] = messages.length === 1 ? [{ toolUse }, "tool_use"] : [{ text: "Done." }, "end_turn"];
      return {
        output: { message: { role: "assistant", content: [content] } },
        stopReason,
        usage: { inputTokens: 9, outputTokens: 9, totalTokens: 18 },
      };
    };
    const proposal = await (await post("/plan", await steward("token"), { sentence: "We need tea" })).json();
    assert.equal(proposal.gate, "person", proposal.spoken);
    await steward("approve", proposal.actionId);
    assert.equal((await call("groceries_get")).total, 3);
  });

  await t.test("a reminder is delivered, and an address that fails is found out", async () => {
    await call("reminders_update", { edits: [{ op: "add", text: "put the bins out", at: new Date(Date.now() + 3_000).toISOString() }] });
    await eventually("the reminder", () => notices.some((notice) => notice.includes("the bins out")));
    noticeStatus = 500;
    assert.match((await account.run(["notify", "test", "--stack", "steward"])).stderr, /could not deliver/);
    assert.match(functions.Tick.logLines.at(-1).cause, /500/);
    noticeStatus = 200;
  });

  await t.test("a file that Lambda would refuse is caught in the browser", async () => {
    await page.goto("/import");
    await page
      .getByLabel("File", { exact: true })
      .setInputFiles({ name: "all.json", mimeType: "text/plain", buffer: Buffer.alloc(5 << 20) });
    await press(page, "Read the file");
    await see(page, /over 4 MiB.*steward import/);
  });

  await t.test("each function's log names what it was denied, with the request's id and no household text", async () => {
    const token = await steward("token");
    const causeOf = (id, requestId) =>
      functions[id].logLines.findLast((line) => line.cause && (!requestId || line.request_id === requestId))?.cause ?? "";
    account.denied = ["bedrock:InvokeModel"];
    await post("/plan", token, { sentence: "We need leeks" });
    await eventually("the planner's log", () => causeOf("Planner").includes("bedrock:InvokeModel"));

    account.denied = ["dynamodb:BatchGetItem", "dynamodb:Query"];
    const adding = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "groceries_add", arguments: { name: "leeks" } } };
    const requestIds = [await listTools(token), await post("/mcp", token, adding)].map((reply) => reply.headers.get("x-amzn-requestid"));
    requestIds.push((await page.goto("/pantry")).headers()["x-amzn-requestid"]);
    for (const requestId of requestIds)
      await eventually("the endpoint's log", () => causeOf("Mcp", requestId).includes("dynamodb:BatchGetItem"));
    const tick = await functions.Tick.invoke({});
    assert.ok(tick.hasFailed);
    await eventually("the tick's log", () => causeOf("Tick", tick.requestId).includes("dynamodb:Query"));
    for (const { log } of Object.values(functions)) assert.doesNotMatch(log, /leeks|bins|Noor/);
    account.denied = [];
  });

  await t.test("a rotation that is cut short is finished, and outlasts a plain deployment until the old secret is retired", async () => {
    const old = await steward("token");
    for (const updatesLeft of [0, 1]) {
      account.updatesLeft = updatesLeft;
      assert.match((await account.run(["secret", "rotate", "--stack", "steward"])).stderr, /ExpiredToken/);
      assert.equal((await listTools(old)).status, 200);
    }
    assert.match(await steward("secret", "rotate"), /Moved 1 household/);
    // What samconfig.toml kept from the first deployment.
    await account.deploy({ SecretRefresh: "", SecretVersion: "", PreviousSecretVersion: "" });
    const fresh = await steward("token");
    assert.deepEqual([(await listTools(old)).status, (await listTools(fresh)).status], [200, 200]);
    await steward("secret", "retire");
    assert.deepEqual([(await listTools(old)).status, (await listTools(fresh)).status], [401, 200]);
    assert.match(await steward("audit", "verify"), /intact/);
  });
});
