// A local Lambda Runtime API around one instance of a function, which gets Function URL events.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { json, text } from "node:stream/consumers";
import { listen } from "./measure.mjs";
import { client, headersFor, root } from "./steward.mjs";

export const EVENT = JSON.parse(readFileSync(join(root, "fixtures/events/function-url.json"), "utf8"));

/** The program starts with the first event, as a function does. Until then a shell holds its place, so forking is not timed. */
export async function startFunction(command, env) {
  let [idle, waiting, answer, hasStarted] = [null, null, null, false];
  const dispatch = () => {
    if (!idle || !waiting) return;
    idle.writeHead(200, { "lambda-runtime-aws-request-id": "1", "lambda-runtime-deadline-ms": Date.now() + 29_000 }).end(waiting);
    [idle, waiting] = [null, null];
  };
  const api = await listen(async (request, response) => {
    if (request.url.endsWith("/next")) {
      idle = response;
      return dispatch();
    }
    answer.resolve(await json(request));
    response.writeHead(202).end();
  });
  const lambda = { AWS_LAMBDA_FUNCTION_NAME: "bench", AWS_LAMBDA_FUNCTION_MEMORY_SIZE: "256", AWS_LAMBDA_FUNCTION_VERSION: "1" };
  const options = { env: { ...env, ...lambda, AWS_LAMBDA_RUNTIME_API: api.address }, stdio: "pipe" };
  const child = spawn("/bin/sh", ["-c", 'echo; read go; exec "$@"', "sh", ...command], options);
  const log = text(child.stderr);
  child.on("exit", () => answer?.reject(new Error(`${command} stopped`)));
  await once(child.stdout, "data");
  const invoke = (event) => {
    [answer, waiting] = [Promise.withResolvers(), JSON.stringify(event)];
    if (!hasStarted) child.stdin.end("\n");
    hasStarted = true;
    dispatch();
    return answer.promise;
  };
  const post = async (token, body, revision) => {
    const reply = await invoke({ ...EVENT, headers: { ...EVENT.headers, ...headersFor(token, revision) }, body });
    return Buffer.from(reply.body ?? "{}", reply.isBase64Encoded ? "base64" : "utf8").toString();
  };
  /** A request of the console's, which a browser would make. */
  const browse = (method, rawPath, rest) => {
    const requestContext = { ...EVENT.requestContext, http: { ...EVENT.requestContext.http, method, path: rawPath } };
    return invoke({ ...EVENT, rawPath, requestContext, body: "", ...rest, headers: { ...EVENT.headers, ...rest.headers } });
  };
  /** Gives its log. */
  const stop = () => {
    child.kill();
    api.close();
    return log;
  };

  return { pid: child.pid, as: (token) => client((body) => post(token, body)), post, browse, stop };
}
