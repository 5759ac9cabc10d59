// Stands in for Lambda: a real function's binary under the Runtime API, and a Function URL in front of it.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer, text } from "node:stream/consumers";

const PAYLOAD_BYTES = 6 * 1024 * 1024;

export async function listen(t, handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => server.close().closeAllConnections());
  return `127.0.0.1:${server.address().port}`;
}

/** As on Lambda, an instance takes one event at a time, and another starts when all are busy. */
export class LambdaFunction {
  idle = [];
  processes = [];
  log = "";

  constructor(t, program, env, timeoutSeconds = 30) {
    Object.assign(this, { t, program, env, timeoutSeconds });
    t.after(() => this.stop());
  }

  stop() {
    for (const child of this.processes.splice(0)) child.kill("SIGKILL");
    this.idle = [];
  }

  get logLines() {
    const lines = this.log.split("\n").filter((line) => line.startsWith("{"));
    return lines.map((line) => JSON.parse(line));
  }

  async startInstance() {
    const instance = { asking: Promise.withResolvers() };
    const api = await listen(this.t, async (request, response) => {
      if (request.url.endsWith("/next")) return instance.asking.resolve(response);
      instance.answer.resolve({ hasFailed: request.url.endsWith("/error"), payload: await text(request) });
      response.writeHead(202).end();
    });
    const lambda = { AWS_LAMBDA_FUNCTION_NAME: "test", AWS_LAMBDA_FUNCTION_MEMORY_SIZE: "256", AWS_LAMBDA_FUNCTION_VERSION: "1" };
    const child = spawn(this.program, [], { env: { ...this.env, ...lambda, AWS_LAMBDA_RUNTIME_API: api }, stdio: ["ignore", "ignore", "pipe"] });
    child.stderr.on("data", (logged) => {
      this.log += logged;
    });
    this.processes.push(child);
    return Object.assign(instance, { child });
  }

  async invoke(event) {
    const instance = this.idle.pop() ?? (await this.startInstance());
    const requestId = randomUUID();
    instance.answer = Promise.withResolvers();
    const timer = setTimeout(() => instance.answer.resolve({ hasFailed: true, hasTimedOut: true }), this.timeoutSeconds * 1000).unref();
    instance.asking.promise.then((waiting) => {
      instance.asking = Promise.withResolvers();
      const deadline = Date.now() + this.timeoutSeconds * 1000;
      waiting.writeHead(200, { "lambda-runtime-aws-request-id": requestId, "lambda-runtime-deadline-ms": deadline });
      waiting.end(JSON.stringify(event));
    });
    const { hasFailed, hasTimedOut, payload = "" } = await instance.answer.promise;
    clearTimeout(timer);
    if (!hasTimedOut && this.processes.includes(instance.child)) this.idle.push(instance);
    return { requestId, payload, hasFailed: hasFailed || Buffer.byteLength(payload) > PAYLOAD_BYTES };
  }
}

function eventOf({ url, method, headers: { cookie, ...headers } }, body) {
  const [rawPath, rawQueryString = ""] = url.split("?");
  const http = { method, path: rawPath, protocol: "HTTP/1.1", sourceIp: "127.0.0.1", userAgent: "test" };
  const requestContext = { domainName: headers.host, http, requestId: "1", stage: "$default", routeKey: "$default", timeEpoch: 0 };
  const content = { body: body.toString("base64"), isBase64Encoded: true };
  return { version: "2.0", routeKey: "$default", rawPath, rawQueryString, cookies: cookie?.split("; "), headers, requestContext, ...content };
}

/** Returns its origin. `current` gives the function, which a deployment may replace. */
export async function functionUrl(t, current) {
  const address = await listen(t, async (request, response) => {
    const event = eventOf(request, await buffer(request));
    if (event.body.length > PAYLOAD_BYTES) return response.writeHead(413).end();
    const { requestId, payload, hasFailed } = await current().invoke(event);
    if (hasFailed) return response.writeHead(502).end("Internal Server Error");
    const { statusCode, headers, cookies, body, isBase64Encoded } = JSON.parse(payload);
    response.writeHead(statusCode, { ...headers, "set-cookie": cookies, "x-amzn-requestid": requestId });
    response.end(Buffer.from(body ?? "", isBase64Encoded ? "base64" : "utf8"));
  });
  return `http://${address}`;
}
