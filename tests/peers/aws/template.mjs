// Works out a CloudFormation template for given parameters, as far as Steward's needs.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { root } from "../support.mjs";

export const REGION = "eu-west-1";
export const ACCOUNT = "123456789012";
const FUNCTIONS = ["Ref", "Sub", "GetAtt", "If", "Not", "And", "Equals", "Condition", "Select", "Split"];
const customTags = FUNCTIONS.flatMap((name) => [
  { tag: `!${name}`, resolve: (text) => ({ [`!${name}`]: text }) },
  { tag: `!${name}`, collection: "seq", resolve: (list) => ({ [`!${name}`]: list.toJSON() }) },
]);

export const readTemplate = (path) => parse(readFileSync(join(root, path), "utf8"), { customTags });

/** What AWS would call a resource. */
function namesOf(id, { Type }) {
  const name = `steward-${id}`;
  const arn = (service, rest) => `arn:aws:${service}:${REGION}:${ACCOUNT}:${rest}`;
  if (Type === "AWS::SecretsManager::Secret") return { Ref: arn("secretsmanager", `secret:${name}`) };
  if (Type === "AWS::DynamoDB::Table") return { Ref: name, Arn: arn("dynamodb", `table/${name}`) };
  if (Type === "AWS::Serverless::Function") return { Ref: name, Arn: arn("lambda", `function:${name}`) };
  return { Ref: name, Arn: id, DomainName: "example.cloudfront.net" };
}

/** Throws if anything refers to a resource that these parameters leave out. */
export function evaluate(template, given, functionUrl) {
  const defaults = Object.entries(template.Parameters).map(([name, { Default }]) => [name, `${Default}`]);
  const parameters = { ...Object.fromEntries(defaults), ...given };
  assert.equal(Object.keys(parameters).length, defaults.length, "a parameter is not in the template");
  const known = { ...parameters, "AWS::Region": REGION, "AWS::AccountId": ACCOUNT, "AWS::Partition": "aws", "AWS::StackName": "steward" };
  const holds = (condition) => !condition || value(template.Conditions[condition]);
  const lookUp = (path) => {
    if (path === "AWS::NoValue" || path in known) return known[path];
    if (path === "McpUrl.FunctionUrl") return functionUrl;
    const [id, attribute = "Ref"] = path.split(".");
    assert.ok(holds(template.Resources[id].Condition), `${id} does not exist`);
    return namesOf(id, template.Resources[id])[attribute];
  };
  const functions = {
    "!Ref": lookUp,
    "!GetAtt": lookUp,
    "!Condition": holds,
    "!If": ([condition, yes, no]) => value(holds(condition) ? yes : no),
    "!Not": ([test]) => !value(test),
    "!And": (tests) => tests.every(value),
    "!Equals": ([one, other]) => value(one) === value(other),
    "!Select": ([place, list]) => value(list)[place],
    "!Split": ([mark, text]) => value(text).split(mark),
    "!Sub": (argument) => {
      const [text, own = {}] = [argument].flat();
      return text.replace(/\$\{([^}]+)\}/g, (_, name) => (name in own ? value(own[name]) : lookUp(name)));
    },
  };
  function value(node) {
    if (Array.isArray(node)) return node.map(value).filter((item) => item !== undefined);
    if (typeof node !== "object") return node;
    const [first] = Object.keys(node);
    if (first in functions) return functions[first](node[first]);
    const fields = Object.entries(node).map(([name, field]) => [name, value(field)]);
    return Object.fromEntries(fields.filter(([, field]) => field !== undefined));
  }
  const present = (section) => value(Object.fromEntries(Object.entries(section).filter(([, one]) => holds(one.Condition))));
  const outputs = Object.entries(present(template.Outputs)).map(([name, { Value }]) => [name, Value]);
  return { parameters, resources: present(template.Resources), outputs: Object.fromEntries(outputs) };
}
