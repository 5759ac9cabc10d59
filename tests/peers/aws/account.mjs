// Stands in for an AWS account with template.yaml deployed. The three real binaries get the environment, the timeout and the
// role that the template gives them, and any request that a role does not allow is refused as IAM would.
import { execFile } from "node:child_process";
import { randomBytes, randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { isDeepStrictEqual } from "node:util";
import { binary, moto } from "../support.mjs";
import { functionUrl, LambdaFunction, listen } from "./lambda.mjs";
import { ACCOUNT, evaluate, REGION, readTemplate } from "./template.mjs";

const OPERATOR = "operator";
const ACTIONS_IN_A_TRANSACTION = { Put: "PutItem", Delete: "DeleteItem", Update: "UpdateItem", ConditionCheck: "ConditionCheckItem" };
const arnOf = (service, rest) => `arn:aws:${service}:${REGION}:${ACCOUNT}:${rest}`;

/** Each action and resource that a DynamoDB request needs. */
function needsOf(operation, request) {
  const need = (action, table) => [`dynamodb:${action}`, arnOf("dynamodb", `table/${table}`)];
  if (request.TransactItems) {
    return request.TransactItems.flatMap(Object.entries).map(([kind, { TableName }]) => need(ACTIONS_IN_A_TRANSACTION[kind], TableName));
  }
  if (request.RequestItems) return Object.keys(request.RequestItems).map((table) => need(operation, table));
  return [need(operation, request.IndexName ? `${request.TableName}/index/${request.IndexName}` : request.TableName)];
}

export class Account {
  functions = {};
  /** The root secret's texts, by version id, the current one last. */
  secret = new Map([[randomUUID(), randomBytes(32).toString("hex")]]);
  /** Actions that no role may take, whatever the template says. */
  denied = [];
  /** The stack update after this many fails. */
  updatesLeft = Number.POSITIVE_INFINITY;
  /** Is given each Converse request, and gives the reply. */
  model = null;
  /** moto's transactions are not safe side by side. */
  tableTurn = Promise.resolve();

  static async open(t) {
    const account = new Account();
    account.t = t;
    account.moto = (await moto(t)).AWS_ENDPOINT_URL_DYNAMODB;
    account.origin = await functionUrl(t, () => account.functions.Mcp);
    const address = await listen(t, async (request, response) => {
      const [status, body] = await account.answer(request, await text(request));
      response.writeHead(status, { "x-amzn-requestid": randomUUID() }).end(typeof body === "string" ? body : JSON.stringify(body));
    });
    account.env = { AWS_ENDPOINT_URL: `http://${address}`, AWS_SECRET_ACCESS_KEY: "test", STEWARD_OFFLINE: "1" };
    Object.assign(account.env, { AWS_ENDPOINT_URL_BEDROCK_RUNTIME: `http://${address}`, AWS_EC2_METADATA_DISABLED: "true" });
    account.folder = mkdtempSync(join(tmpdir(), "steward-account-"));
    t.after(() => rmSync(account.folder, { recursive: true }));
    return account;
  }

  /** As CloudFormation does, this reads the secret again only for a function whose own properties have changed. */
  async deploy(parameters) {
    const before = this.stack?.resources ?? {};
    this.stack = evaluate(readTemplate("template.yaml"), { ...this.stack?.parameters, ...parameters }, `${this.origin}/`);
    const { Table, ...others } = this.stack.resources;
    if (!before.Table) await this.table("CreateTable", { ...Table.Properties, TableName: this.stack.outputs.TableName, DeletionProtectionEnabled: false });
    for (const [id, { Type, Metadata, Properties }] of Object.entries(others)) {
      if (Type !== "AWS::Serverless::Function" || isDeepStrictEqual(Properties, before[id]?.Properties)) continue;
      const resolved = (value) => value.replace(/^\{\{resolve:secretsmanager:.*?(?::SecretString:::(.+))?\}\}$/, (_, version) => this.secretAt(version).SecretString);
      const variables = Object.entries(Properties.Environment.Variables).map(([name, value]) => [name, resolved(value)]);
      const env = { ...this.env, ...Object.fromEntries(variables), AWS_REGION: REGION, AWS_ACCESS_KEY_ID: Properties.Role };
      this.functions[id]?.stop();
      this.functions[id] = new LambdaFunction(this.t, join(dirname(binary), Metadata.BuildProperties.Binary), env, Properties.Timeout);
    }
  }

  /** Runs the command line with an operator's credentials, and no other setting. */
  run(args, env = {}) {
    const options = { cwd: this.folder, env: { ...this.env, AWS_ACCESS_KEY_ID: OPERATOR, HOME: this.folder, ...env } };
    return new Promise((done) => execFile(binary, args, options, (error, stdout, stderr) => done({ hasFailed: Boolean(error), stdout, stderr })));
  }

  secretAt(VersionId = [...this.secret.keys()].at(-1)) {
    return { VersionId, SecretString: this.secret.get(VersionId) };
  }

  /** The reply that refuses the first of `needs` which the role lacks, if there is one. */
  refusal(role, needs) {
    if (role === OPERATOR) return null;
    const statements = this.stack.resources[role]?.Properties.Policies.flatMap((policy) => policy.PolicyDocument.Statement) ?? [];
    const matches = (patterns, name) => [patterns].flat().some((pattern) => new RegExp(`^${pattern.replaceAll(".", "\\.").replaceAll("*", ".*")}$`).test(name));
    const isAllowed = ([action, resource]) =>
      !this.denied.includes(action) && statements.some(({ Action, Resource }) => matches(Action, action) && matches(Resource, resource));
    const lacking = needs.find((need) => !isAllowed(need));
    const message = `User: ${role} is not authorized to perform: ${lacking?.[0]} on resource: ${lacking?.[1]}`;
    return lacking && { __type: "com.amazon.coral.service#AccessDeniedException", message };
  }

  table(operation, request) {
    const authorization = `AWS4-HMAC-SHA256 Credential=test/20270101/${REGION}/dynamodb/aws4_request, SignedHeaders=host, Signature=0`;
    const headers = { authorization, "content-type": "application/x-amz-json-1.0", "x-amz-target": `DynamoDB_20120810.${operation}` };
    this.tableTurn = this.tableTurn.then(async () => {
      const reply = await fetch(this.moto, { method: "POST", headers, body: JSON.stringify(request) }).catch(() => null);
      return reply ? [reply.status, await reply.text()] : [500, ""];
    });
    return this.tableTurn;
  }

  async cloudFormation(role, region, form) {
    const failure = (code, message) => [400, `<ErrorResponse><Error><Code>${code}</Code><Message>${message}</Message></Error></ErrorResponse>`];
    if (role === "expired") return failure("ExpiredToken", "The security token included in the request is expired");
    if (role !== OPERATOR) return failure("AccessDenied", `User: ${role} is not authorized to perform: cloudformation:${form.get("Action")}`);
    if (form.get("StackName") !== "steward" || region !== REGION) return failure("ValidationError", `Stack with id ${form.get("StackName")} does not exist`);
    if (form.get("Action") === "UpdateStack") {
      if (this.updatesLeft-- === 0) return failure("ExpiredToken", "The security token included in the request is expired");
      const given = [...form].filter(([field]) => field.endsWith(".ParameterValue"));
      await this.deploy(Object.fromEntries(given.map(([field, value]) => [form.get(field.replace(/Value$/, "Key")), value])));
      return [200, "<UpdateStackResponse/>"];
    }
    const members = (kind, pairs) =>
      Object.entries(pairs).map(([key, value]) => `<member><${kind}Key>${key}</${kind}Key><${kind}Value>${value}</${kind}Value></member>`).join("");
    const lists = `<Parameters>${members("Parameter", this.stack.parameters)}</Parameters><Outputs>${members("Output", this.stack.outputs)}</Outputs>`;
    const stack = `<member><StackName>steward</StackName><StackStatus>UPDATE_COMPLETE</StackStatus>${lists}</member>`;
    return [200, `<DescribeStacksResponse><DescribeStacksResult><Stacks>${stack}</Stacks></DescribeStacksResult></DescribeStacksResponse>`];
  }

  async answer({ headers, url }, body) {
    const [role, , region, service] = headers.authorization.match(/Credential=([^,]+)/)[1].split("/");
    if (service === "cloudformation") return this.cloudFormation(role, region, new URLSearchParams(body));
    const request = JSON.parse(body);
    const operation = headers["x-amz-target"]?.split(".")[1];
    if (service === "dynamodb") {
      const refusal = this.refusal(role, needsOf(operation, request));
      return refusal ? [400, refusal] : this.table(operation, request);
    }
    if (service === "secretsmanager") {
      const refusal = this.refusal(role, [[`secretsmanager:${operation}`, request.SecretId]]);
      if (!refusal && operation === "PutSecretValue") this.secret.set(request.ClientRequestToken, request.SecretString);
      return refusal ? [400, refusal] : [200, this.secretAt(request.VersionId)];
    }
    const name = decodeURIComponent(url.split("/").at(-2));
    if (service === "lambda") {
      const refusal = this.refusal(role, [["lambda:InvokeFunction", arnOf("lambda", `function:${name}`)]]);
      return refusal ? [403, refusal] : [200, (await this.functions[name.replace("steward-", "")].invoke(request)).payload];
    }
    const models = [arnOf("bedrock", `inference-profile/${name}`), `arn:aws:bedrock:eu-north-1::foundation-model/${name.replace(/^\w+\./, "")}`];
    const refusal = this.refusal(role, models.map((model) => ["bedrock:InvokeModel", model]));
    return refusal ? [403, refusal] : [200, await this.model(name, request)];
  }
}
