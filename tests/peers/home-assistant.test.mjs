// A real Home Assistant with its demo devices, on loopback, with no discovery. `.ci/run` installs it.
import assert from "node:assert/strict";
import { execFile, execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { binary, freePort, household, root, start } from "./support.mjs";

const python = process.env.HOME_ASSISTANT_PYTHON ?? join(root, "target/tools/home-assistant/bin/python");

async function homeAssistant(t, folder) {
  const port = await freePort();
  const origin = `http://127.0.0.1:${port}`;
  mkdirSync(folder);
  const answers = start(t, python, [join(import.meta.dirname, "home_assistant.py"), folder, `${port}`], process.env);
  await answers(`${origin}/auth/providers`, 180, (reply) => reply && existsSync(join(folder, "token")));
  const token = readFileSync(join(folder, "token"), "utf8");
  const entity = async (id) =>
    (await fetch(`${origin}/api/states/${id}`, { headers: { authorization: `Bearer ${token}` } })).json().catch(() => ({}));
  for (const id of ["lock.front_door", "light.bed_light", "climate.hvac", "sensor.power_consumption", "todo.shopping_list"]) {
    for (let tries = 0; !(await entity(id)).state; tries++) await sleep(tries < 240 ? 500 : assert.fail(`${id} never appeared`));
  }
  return { origin, token, entity };
}

test("a real Home Assistant's lock, light and thermostat", { timeout: 400_000 }, async (t) => {
  const home = household(t, {}, ["--timezone", "UTC"]);
  const { origin, token, entity } = await homeAssistant(t, join(home.folder, "home-assistant"));
  execFileSync(binary, ["home-assistant", "connect", origin], { env: home.env, input: token });
  for (const id of [
    "lock.front_door",
    "lock.poorly_installed_door",
    "light.bed_light",
    "climate.hvac",
    "climate.ecobee",
    "sensor.power_consumption",
  ]) {
    home.steward("home-assistant", "expose", id);
  }
  const run = (...args) => {
    const result = JSON.parse(spawnSync(binary, args, { env: home.env, encoding: "utf8" }).stdout);
    t.diagnostic(result.spoken);
    return result;
  };
  const set = (device, state) => run("call", "device_set", JSON.stringify({ device, state }));

  const unlocking = set("front door", { locked: false });
  assert.deepEqual([unlocking.gate, (await entity("lock.front_door")).state], ["person", "locked"]);
  assert.deepEqual(run("approve", unlocking.actionId, "--json").state, { locked: false });
  assert.equal((await entity("lock.front_door")).state, "unlocked");
  assert.equal(set("poorly installed", { locked: true }).effects[0].outcome, "jammed");
  assert.deepEqual(set("bed light", { brightness: 40 }).state, { on: true, brightness: 40 });
  assert.equal((await entity("light.bed_light")).attributes.brightness, 102);
  assert.equal(set("hvac", { mode: "heat", target_f: 68 }).state.targetC, 20);
  const thermostat = await entity("climate.hvac");
  assert.deepEqual([thermostat.state, thermostat.attributes.temperature], ["heat", 68]);
  assert.equal(set("ecobee", { low_f: 66, high_f: 77 }).effects[0].outcome, "delivered");
  const band = (await entity("climate.ecobee")).attributes;
  assert.deepEqual([band.target_temp_low, band.target_temp_high], [66, 77]);
  assert.equal(set("ecobee", { mode: "Away" }).state.preset, "away");
  assert.equal(run("call", "energy_get").totalKw, 0.1);
});

/** Passes requests on to Home Assistant, apart from those that `isCut` picks. */
async function relay(t, origin, isCut) {
  const server = createServer(async (request, response) => {
    if (isCut(request.url)) return request.socket.destroy();
    const body = request.method === "POST" ? Buffer.concat(await Array.fromAsync(request)) : undefined;
    const headers = { authorization: request.headers.authorization };
    const reply = await fetch(`${origin}${request.url}`, { method: request.method, headers, body });
    response.writeHead(reply.status).end(await reply.text());
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  t.after(() => server.close());
  return `http://127.0.0.1:${server.address().port}`;
}

test("a real Home Assistant's shopping list as the inbox", { timeout: 400_000 }, async (t) => {
  const home = household(t, {}, ["--timezone", "UTC"]);
  const { origin, token } = await homeAssistant(t, join(home.folder, "home-assistant"));
  const todo = async (service, data) => {
    const body = JSON.stringify({ entity_id: "todo.shopping_list", ...data });
    const headers = { authorization: `Bearer ${token}` };
    const reply = await fetch(`${origin}/api/services/todo/${service}`, { method: "POST", headers, body });
    assert.equal(reply.status, 200);
    return reply.json();
  };
  const there = async () =>
    (await todo("get_items?return_response")).service_response["todo.shopping_list"].items.map((item) => item.summary);
  const here = () =>
    JSON.parse(home.steward("call", "groceries_get"))
      .items.map((item) => `${item.quantity} ${item.name}`)
      .sort();
  // The relay is in this process, so Steward must not block it.
  const steward = async (args, input = "") => {
    const running = promisify(execFile)(binary, args, { env: home.env });
    running.child.stdin.end(input);
    return (await running).stdout;
  };
  const tickAfter = (minutes) => steward(["--now", new Date(Date.now() + minutes * 60_000).toISOString(), "tick"]);
  let canClear = false;
  const relayed = await relay(t, origin, (path) => !canClear && path.endsWith("/remove_item"));

  await steward(["home-assistant", "connect", relayed], token);
  assert.match(await steward(["home-assistant", "inbox"]), /todo\.shopping_list/);
  await steward(["home-assistant", "inbox", "todo.shopping_list"]);
  for (const item of ["3 lemons", "2 onions", "tea"]) await todo("add_item", { item });
  await todo("update_item", { item: "tea", status: "completed" });

  await tickAfter(0);
  await tickAfter(2);
  assert.deepEqual(here(), ["2 onions", "3 lemons"]);
  assert.deepEqual(await there(), ["3 lemons", "2 onions", "tea"]);
  assert.match(await steward(["home-assistant", "inbox"]), /failing since/);

  canClear = true;
  await todo("add_item", { item: "3 lemons" });
  await tickAfter(4);
  assert.deepEqual(here(), ["2 onions", "6 lemons"]);
  assert.deepEqual(await there(), ["tea"]);
  assert.match(await steward(["home-assistant", "inbox", "--check"]), /nothing new/);
});
