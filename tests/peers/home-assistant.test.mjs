// A real Home Assistant with its demo devices, on loopback, with no discovery. `.ci/run` installs it.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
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
  for (const id of ["lock.front_door", "light.bed_light", "climate.hvac", "sensor.power_consumption"]) {
    for (let tries = 0; !(await entity(id)).state; tries++) await sleep(tries < 240 ? 500 : assert.fail(`${id} never appeared`));
  }
  return { origin, token, entity };
}

test("a real Home Assistant's lock, light and thermostat", { timeout: 400_000 }, async (t) => {
  const home = household(t, {}, ["--timezone", "UTC"]);
  const { origin, token, entity } = await homeAssistant(t, join(home.folder, "home-assistant"));
  execFileSync(binary, ["home-assistant", "connect", origin], { env: home.env, input: token });
  for (const id of ["lock.front_door", "lock.poorly_installed_door", "light.bed_light", "climate.hvac", "sensor.power_consumption"]) {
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
  assert.equal(run("call", "energy_get").totalKw, 0.1);
});
