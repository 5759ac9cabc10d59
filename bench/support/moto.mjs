// moto, a DynamoDB that neither racer's authors wrote, on a free loopback port.
import { spawn } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { listen } from "./measure.mjs";
import { settingsFor } from "./table.mjs";

export async function startMoto() {
  const { address, close } = await listen(() => {});
  close();
  const server = spawn("moto_server", ["-H", "127.0.0.1", "-p", address.split(":")[1]], { stdio: "ignore" });
  while (!(await fetch(`http://${address}/moto-api/`).catch(() => null))) await sleep(100);
  return { env: settingsFor(address), close: () => server.kill() };
}
