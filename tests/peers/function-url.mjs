// Stands in for a Function URL and Lambda's runtime API, so that a browser reaches the real `steward-mcp` by events.
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer, json } from "node:stream/consumers";
import { binary, household, start } from "./support.mjs";

async function listen(t, handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => server.close().closeAllConnections());
  return `127.0.0.1:${server.address().port}`;
}

function eventOf({ url, method, headers: { cookie, ...headers } }, body) {
  const [rawPath, rawQueryString = ""] = url.split("?");
  const http = { method, path: rawPath, protocol: "HTTP/1.1", sourceIp: "127.0.0.1", userAgent: "test" };
  const requestContext = { domainName: headers.host, http, requestId: "1", stage: "$default", routeKey: "$default", timeEpoch: 0 };
  const content = { body: body.toString("base64"), isBase64Encoded: true };
  return {
    version: "2.0",
    routeKey: "$default",
    rawPath,
    rawQueryString,
    cookies: cookie?.split("; "),
    headers,
    requestContext,
    ...content,
  };
}

export async function servedByLambda(t) {
  const [events, answers] = [[], []];
  let idle = null;
  const dispatch = () => {
    if (!idle || !events.length) return;
    const headers = { "lambda-runtime-aws-request-id": "1", "lambda-runtime-deadline-ms": Date.now() + 30_000 };
    idle.writeHead(200, headers).end(JSON.stringify(events.shift()));
    idle = null;
  };
  const runtime = await listen(t, async (request, response) => {
    if (request.url.endsWith("/next")) {
      idle = response;
      return dispatch();
    }
    const { statusCode, headers, cookies, body, isBase64Encoded } = await json(request);
    response.writeHead(202).end();
    answers
      .shift()
      .writeHead(statusCode, { ...headers, "set-cookie": cookies })
      .end(Buffer.from(body ?? "", isBase64Encoded ? "base64" : "utf8"));
  });
  const address = await listen(t, async (request, response) => {
    events.push(eventOf(request, await buffer(request)));
    answers.push(response);
    dispatch();
  });
  const lambda = { AWS_LAMBDA_FUNCTION_NAME: "steward-mcp", AWS_LAMBDA_FUNCTION_MEMORY_SIZE: "256", AWS_LAMBDA_FUNCTION_VERSION: "1" };
  const home = household(t, { ...lambda, AWS_LAMBDA_RUNTIME_API: runtime });
  await start(t, `${binary}-mcp`, [], home.env)(`http://${address}/healthz`);
  return { ...home, origin: `http://${address}` };
}
