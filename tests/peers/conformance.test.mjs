import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { freePort, served } from "./support.mjs";

/** The suite cannot send a token, and Steward has no mode without one, so a proxy adds it. Host and Origin pass as they are. */
async function withToken(t, home) {
  const authorization = `Bearer ${home.steward("token")}`;
  const port = await freePort();
  const proxy = createServer((incoming, outgoing) => {
    const options = { method: incoming.method, headers: { ...incoming.headers, authorization } };
    const relay = (reply) => reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers));
    incoming.pipe(request(home.url, options, relay).on("error", () => outgoing.destroy()));
  }).listen(port, "127.0.0.1");
  t.after(() => proxy.close().closeAllConnections());
  return `http://127.0.0.1:${port}/mcp`;
}

for (const revision of ["2025-11-25", "2026-07-28"]) {
  test(`the official conformance suite at ${revision}`, { timeout: 600_000 }, async (t) => {
    const home = await served(t);
    const excluded = join(import.meta.dirname, `conformance-${revision}.yaml`);
    const args = ["server", "--url", await withToken(t, home), "--requirements", revision, "--expected-failures", excluded];
    const suite = join(import.meta.dirname, "node_modules/.bin/conformance");
    const [error, output] = await new Promise((done) =>
      execFile(suite, args, { cwd: home.folder, maxBuffer: 1 << 26 }, (...result) => done(result)),
    );
    assert.equal(error, null, output);
    assert.match(output, /[1-9]\d* passed/);
  });
}
