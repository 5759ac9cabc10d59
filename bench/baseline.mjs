// What Steward is raced against: a stateless MCP function on the official TypeScript SDK, with 48 tools, a signed bearer
// token and one DynamoDB read a call. The schemas and the DynamoDB client are made once; the SDK needs a server for each request.
import { createHmac, timingSafeEqual } from "node:crypto";
import { Agent, request } from "node:http";
import { text } from "node:stream/consumers";
import { DynamoDBClient, GetItemCommand } from "@aws-sdk/client-dynamodb";
import { McpServer, WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/server";
import { z } from "zod";

const dynamo = new DynamoDBClient({});
const item = z.object({ name: z.string(), quantity: z.number().nullable(), unit: z.string(), lowAt: z.number().optional() });
const pantryQuery = {
  description: "What is in the pantry, and what is low.",
  inputSchema: z.object({ item: z.string().optional(), show: z.enum(["low", "expiring", "expired", "all"]).optional() }),
  outputSchema: z.object({ item: item.nullable(), low: z.array(item), spoken: z.string() }),
};
const otherTools = Array.from({ length: 47 }, (_, number) => ({
  description: `Another of the household's tools, number ${number}. It is listed and never called.`,
  inputSchema: z.object({
    edits: z.array(z.object({ op: z.enum(["add", "edit", "remove"]), name: z.string(), quantity: z.number().optional() })),
    dry_run: z.boolean().optional(),
    expected_token: z.string().optional(),
    request_id: z.string().optional(),
  }),
  outputSchema: z.object({ status: z.string(), changes: z.array(z.string()), spoken: z.string() }),
}));

function householdOf(authorization = "") {
  const [household, signature = ""] = authorization.replace("Bearer ", "").split(".");
  const [given, expected] = [Buffer.from(signature, "hex"), createHmac("sha256", process.env.STEWARD_SECRET).update(household).digest()];
  return given.length === expected.length && timingSafeEqual(given, expected) ? household : null;
}

async function readPantry(household, input) {
  const Key = { pk: { S: household }, sk: { S: "pantry" } };
  const { Item } = await dynamo.send(new GetItemCommand({ TableName: process.env.STEWARD_TABLE, Key, ConsistentRead: true }));
  const items = JSON.parse(Item.body.S);
  const found = items.find(({ name }) => name === input.item) ?? null;
  const spoken = found ? `You have ${found.quantity} ${found.name}.` : "That is not in the pantry.";
  const structuredContent = { item: found, low: items.filter(({ quantity, lowAt }) => quantity <= lowAt), spoken };
  return { content: [{ type: "text", text: spoken }], structuredContent };
}

async function handle({ headers, body, rawPath }) {
  const household = householdOf(headers.authorization);
  if (!household) return { statusCode: 401 };
  const server = new McpServer({ name: "baseline", version: "1" });
  server.registerTool("pantry_query", pantryQuery, (input) => readPantry(household, input));
  for (const [number, tool] of otherTools.entries()) server.registerTool(`tool_${number}`, tool, (input) => readPantry(household, input));
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await server.connect(transport);
  const response = await transport.handleRequest(new Request(`https://${headers.host}${rawPath}`, { method: "POST", headers, body }));
  const reply = { statusCode: response.status, headers: Object.fromEntries(response.headers), body: await response.text() };
  await server.close();
  return reply;
}

const agent = new Agent({ keepAlive: true });

function runtime(method, path, body) {
  const url = `http://${process.env.AWS_LAMBDA_RUNTIME_API}/2018-06-01/runtime/invocation/${path}`;
  return new Promise((resolve, reject) => request(url, { method, agent }, resolve).on("error", reject).end(body));
}

for (;;) {
  const next = await runtime("GET", "next");
  const reply = await handle(JSON.parse(await text(next)));
  await text(await runtime("POST", `${next.headers["lambda-runtime-aws-request-id"]}/response`, JSON.stringify(reply)));
}
