// Loopback servers, and what Linux says of a process.
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";

export async function listen(handler) {
  const server = createServer({ keepAliveTimeout: 600_000, requestTimeout: 0 }, handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  return { address: `127.0.0.1:${server.address().port}`, close: () => server.close().closeAllConnections() };
}

/** User and system time of every thread. */
export function cpuMs(pid) {
  const ofThread = (thread) => Number(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, "utf8").split(" ")[0]) / 1e6;
  return readdirSync(`/proc/${pid}/task`).reduce((sum, thread) => sum + ofThread(thread), 0);
}

export function peakMiB(pid) {
  return Number(readFileSync(`/proc/${pid}/status`, "utf8").match(/VmHWM:\s+(\d+)/)?.[1] ?? 0) / 1024;
}

/** Watches a program until it ends. */
export async function peakOf(child) {
  let peak = 0;
  for (; child.exitCode === null && child.signalCode === null; await sleep(2)) peak = Math.max(peak, peakMiB(child.pid));
  return peak;
}

export async function cpuMsEach(pid, rounds, work) {
  const before = cpuMs(pid);
  for (let round = 0; round < rounds; round++) await work(round);
  return (cpuMs(pid) - before) / rounds;
}

export const quantile = (values, share) => values.toSorted((one, other) => one - other)[Math.floor(share * (values.length - 1))];
export const median = (values) => quantile(values, 0.5);
export const rounded = (figures) => Object.fromEntries(Object.entries(figures).map(([name, value]) => [name, +value.toPrecision(3)]));
export const range = (values) => `${+Math.min(...values).toPrecision(3)} to ${+Math.max(...values).toPrecision(3)}`;
