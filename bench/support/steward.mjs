// The release programs: a command, a server, and a tool call.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { join, resolve } from "node:path";
import { promisify } from "node:util";

export const root = join(import.meta.dirname, "../..");
export const target = resolve(process.env.CARGO_TARGET_DIR ?? join(root, "target"));
export const binary = join(target, "release/steward");
/** `steward-mcp` as `sam build` makes it. */
export const bootstrap = join(target, "lambda/steward-mcp/bootstrap");

export async function steward(env, ...args) {
  return (await promisify(execFile)(binary, args, { env, maxBuffer: 1 << 28 })).stdout.trim();
}

export const headersFor = (token, revision = "2025-11-25") => ({
  authorization: `Bearer ${token}`,
  accept: "application/json, text/event-stream",
  "content-type": "application/json",
  "mcp-protocol-version": revision,
});

/** `post` takes a request's body and gives the reply's. A failure of any kind throws, so none is ever measured. */
export function client(post) {
  const request = async (method, params) => {
    const body = await post(JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }));
    const { result } = JSON.parse(body);
    if (!result || result.isError) throw new Error(`${params?.name ?? method} failed: ${body.slice(0, 400)}`);
    return result;
  };
  return { request, call: async (name, input) => (await request("tools/call", { name, arguments: input })).structuredContent };
}

/** Runs `work` against `steward serve`. */
export async function serving(env, token, flags, work) {
  const server = spawn(binary, ["serve", "--port", "0", "--keep-backups", "0", ...flags], { env, stdio: ["ignore", "pipe", "ignore"] });
  try {
    const [url] = `${await once(server.stdout, "data")}`.match(/http\S+/);
    const post = async (body) => (await fetch(url, { method: "POST", headers: headersFor(token), body })).text();
    return await work({ ...client(post), pid: server.pid });
  } finally {
    server.kill();
    await once(server, "exit");
  }
}
