// What an inbox with nothing in it asks of the table, and what that comes to in a month.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { DOLLARS } from "./support/bill.mjs";
import { listen } from "./support/measure.mjs";
import { binary, steward } from "./support/steward.mjs";
import { startTable } from "./support/table.mjs";

const CHECKS_A_MONTH = 30 * 24 * 12;
const REPLIES = {
  "/api/config": { unit_system: { temperature: "°C" } },
  "/api/states": [{ entity_id: "todo.list", state: "0", attributes: { supported_features: 7 } }],
  "/api/services/todo/get_items?return_response": { service_response: { "todo.list": { items: [] } } },
};

const table = await startTable();
const homeAssistant = await listen(async (request, response) => response.end(JSON.stringify(REPLIES[request.url])));
const at = (time, ...args) => steward(table.env, "--now", `2027-03-09T${time}:00Z`, ...args);
await at("17:00", "init", "--timezone", "UTC");
const connecting = promisify(execFile)(binary, ["home-assistant", "connect", `http://${homeAssistant.address}`], { env: table.env });
connecting.child.stdin.end("token");
await connecting;
await at("17:00", "home-assistant", "inbox", "todo.list");
await at("17:00", "tick");
table.takeUsage();

assert.equal(JSON.parse(await at("17:05", "tick")).failed, 0);
const { readUnits, writeUnits } = table.takeUsage();
const dollars = CHECKS_A_MONTH * (readUnits * DOLLARS.readUnit + writeUnits * DOLLARS.writeUnit);
console.log(`A check takes ${readUnits} read and ${writeUnits} write units: $${dollars.toFixed(3)} a month.`);
homeAssistant.close();
table.close();
