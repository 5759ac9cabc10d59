// What each call reads, writes and costs in a usual household, with ten times its history, and with ten times its things.
// From the usual household's figures it works out the monthly bill.
import assert from "node:assert/strict";
import { printBill } from "./support/bill.mjs";
import { expense, settle, WRITES_A_DAY } from "./support/history.mjs";
import { foods } from "./support/household.mjs";
import { cpuMsEach, rounded } from "./support/measure.mjs";
import { EVENT, startFunction } from "./support/runtime.mjs";
import { bootstrap, steward } from "./support/steward.mjs";
import { subscribe } from "./support/subscriptions.mjs";
import { startTable } from "./support/table.mjs";

const USUAL = { recipes: 200, pantry: 300, lines: 50, months: 12 };
const SIZES = {
  usual: USUAL,
  "10× history": { ...USUAL, months: 120 },
  // The pantry's limit is 2,000.
  "10× things": { ...USUAL, recipes: 2_000, pantry: 2_000, lines: 500 },
};
const ROUNDS = 20;
const CALLS = {
  pantry_query: () => ({ item: foods[0] }),
  groceries_get: () => ({}),
  household_summary: () => ({}),
  brief_get: () => ({}),
  mealplan_get: () => ({}),
  recipe_search: () => ({ query: "soup" }),
  restock_for_meals: () => ({ dry_run: true }),
  budget_get: () => ({}),
  chores_get: () => ({}),
  actions_list: () => ({}),
  audit_get: () => ({}),
  groceries_add: () => ({ name: "tea" }),
  pantry_update: () => ({ edits: [{ op: "use", name: foods[0], quantity: 1, unit: "g" }] }),
  expenses_update: (round) => ({ edits: [expense(Date.now(), round)] }),
};

/** Signs in, and gives the question that an open shopping list asks every few seconds. */
async function asking(instance, env) {
  const link = new URL((await steward(env, "sign-in", "--url", `https://${EVENT.headers.host}`)).match(/https\S+/)[0]);
  const form = { "content-type": "application/x-www-form-urlencoded", origin: link.origin };
  const body = `${link.search.slice(1)}&visit=${"0".repeat(32)}`;
  const welcome = await instance.browse("POST", "/welcome", { headers: form, body });
  assert.equal(welcome.statusCode, 303, welcome.body);
  const cookies = welcome.cookies.map((cookie) => cookie.split(";")[0]);
  const { headers } = await instance.browse("GET", "/shopping/ticks", { cookies });
  return async () => {
    const reply = await instance.browse("GET", "/shopping/ticks", { cookies, headers: { "if-none-match": headers.etag } });
    assert.equal(reply.statusCode, 304);
  };
}

async function measure(size) {
  const table = await startTable();
  const token = await settle(table.env, size);
  const [storedBytes, calls] = [table.tidy(Date.now()), {}];
  const instance = await startFunction([bootstrap], table.env);
  const { call, request } = instance.as(token);
  for (const [tool, input] of Object.entries(CALLS)) {
    await call(tool, input(ROUNDS));
    table.takeUsage();
    const cpu = await cpuMsEach(instance.pid, ROUNDS, (round) => call(tool, input(round)));
    calls[tool] = { cpu, ...Object.fromEntries(Object.entries(table.takeUsage()).map(([name, sum]) => [name, sum / ROUNDS])) };
  }
  const once = async (work) => {
    table.takeUsage();
    return { cpu: await cpuMsEach(instance.pid, 1, work), ...table.takeUsage() };
  };
  const { previewToken } = await call("restock_for_meals", { dry_run: true });
  calls["restock, committed"] = await once(() => call("restock_for_meals", { expected_token: previewToken }));
  calls["tools/list"] = await once(() => request("tools/list", {}));
  const inAMinute = new Date(Date.now() + 60_000).toISOString();
  calls.reminders_update = await once(() => call("reminders_update", { edits: [{ op: "add", text: "bins", at: inAMinute }] }));
  // The tick is another process, so a reminder is given the CPU of the call that set it.
  const ringing = await once(() => steward(table.env, "tick", "--now", new Date(Date.now() + 120_000).toISOString()));
  calls["a reminder rings"] = { ...ringing, cpu: calls.reminders_update.cpu };
  calls["an open list asks"] = await once(await asking(instance, table.env));
  // With no address the refresh fails as the last one did, which asks of the table what a feed with no change does.
  await subscribe(table.env, 2, 200);
  const tickIn = (hours) => steward(table.env, "tick", "--now", new Date(Date.now() + hours * 3_600_000).toISOString());
  await tickIn(2);
  calls["calendars are refreshed"] = await once(() => tickIn(4));
  instance.stop();
  table.close();
  return { storedBytes, writesADay: WRITES_A_DAY, calls };
}

const results = {};
for (const [title, size] of Object.entries(SIZES)) results[title] = await measure(size);
for (const [heading, figure] of Object.entries({ "KB read": (used) => used.bytesRead / 1000, "CPU ms": (used) => used.cpu })) {
  const row = (tool) => rounded(Object.fromEntries(Object.keys(SIZES).map((title) => [title, figure(results[title].calls[tool])])));
  console.log(heading);
  console.table(Object.fromEntries(Object.keys(results.usual.calls).map((tool) => [tool, row(tool)])));
}
printBill(results.usual);
