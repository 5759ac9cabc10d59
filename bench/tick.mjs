// What one tick asks of the table when a reminder is due in each of many households.
import assert from "node:assert/strict";
import { listen } from "./support/measure.mjs";
import { steward } from "./support/steward.mjs";
import { startTable } from "./support/table.mjs";

const HOUSEHOLDS = 100;
const REMINDER = JSON.stringify({ edits: [{ op: "add", text: "feed the cat", at: "today 18:00" }] });

const table = await startTable();
const receiver = await listen(async (_, response) => response.end());
const at = (time, ...args) => steward(table.env, "--now", `2027-03-09T${time}:00Z`, ...args);
for (let number = 0; number < HOUSEHOLDS; number++) {
  const inHousehold = (...args) => at("17:00", "--household", `h${number}`, ...args);
  await inHousehold("init", "--timezone", "UTC");
  await inHousehold("notify", "webhook", `http://${receiver.address}/`);
  await inHousehold("call", "reminders_update", REMINDER);
}
await at("17:01", "tick");
table.takeUsage();

const tally = JSON.parse(await at("18:00", "tick"));
assert.equal(tally.delivered, HOUSEHOLDS);
console.log(`A reminder takes ${(table.takeUsage().requests / HOUSEHOLDS).toFixed(1)} DynamoDB requests, over ${HOUSEHOLDS} households.`);
receiver.close();
table.close();
