// The real `steward-mcp` on a data folder, so that a browser reaches it by Lambda's events.
import { functionUrl, LambdaFunction } from "./aws/lambda.mjs";
import { binary, household } from "./support.mjs";

export async function servedByLambda(t) {
  const home = household(t);
  const endpoint = new LambdaFunction(t, `${binary}-mcp`, home.env);
  return { ...home, origin: await functionUrl(t, () => endpoint) };
}
