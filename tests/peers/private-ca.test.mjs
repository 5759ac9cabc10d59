import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { binary, household } from "./support.mjs";

test("a server with a private certificate is trusted only by STEWARD_CA_FILE", async (t) => {
  const home = household(t);
  const certify = (name, more) => {
    const args = `req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=${name} -keyout ${name}.key -out ${name}.pem ${more}`;
    execFileSync("openssl", args.trim().split(" "), { cwd: home.folder, stdio: "ignore" });
    return { key: readFileSync(join(home.folder, `${name}.key`)), cert: readFileSync(join(home.folder, `${name}.pem`)) };
  };
  certify("authority", "");
  const own = certify(
    "server",
    "-CA authority.pem -CAkey authority.key -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
  );
  const server = createServer(own, (_, response) => response.end()).listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => server.close().closeAllConnections());
  home.steward("notify", "webhook", `https://127.0.0.1:${server.address().port}/hook`);
  const send = (file) =>
    promisify(execFile)(binary, ["notify", "test"], { env: { ...home.env, STEWARD_CA_FILE: file && join(home.folder, file) } });
  await assert.rejects(send(""), /UnknownIssuer/);
  await assert.rejects(send("server.key"), /STEWARD_CA_FILE.*PEM/);
  assert.equal((await send("authority.pem")).stdout, "Sent.\n");
});
