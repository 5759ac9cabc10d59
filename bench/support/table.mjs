// A DynamoDB stand-in, in memory, for the few requests that Steward makes. It counts what AWS would bill.
import { json } from "node:stream/consumers";
import { listen } from "./measure.mjs";

export const bytesOf = (item = {}) =>
  Object.entries(item).reduce((sum, [name, { S, N, B }]) => sum + name.length + Buffer.byteLength(S ?? N ?? B, B ? "base64" : "utf8"), 0);
export const units = (bytes, size) => Math.max(1, Math.ceil(bytes / size));

export const settingsFor = (address) => ({
  AWS_ENDPOINT_URL_DYNAMODB: `http://${address}`,
  AWS_REGION: "us-east-1",
  AWS_ACCESS_KEY_ID: "bench",
  AWS_SECRET_ACCESS_KEY: "bench",
  AWS_EC2_METADATA_DISABLED: "true",
  STEWARD_TABLE: "steward",
  STEWARD_SECRET: "a root secret that is long enough to be one",
  STEWARD_OFFLINE: "1",
});

/** `before` is given each request, and may make it wait or answer it itself. `after` may make a reply wait. */
export async function startTable({ before = () => null, after = () => {} } = {}) {
  const partitions = new Map();
  let used = { requests: 0, readUnits: 0, writeUnits: 0, bytesRead: 0 };
  const partition = (pk) => partitions.get(pk.S) ?? partitions.set(pk.S, new Map()).get(pk.S);
  const stored = ({ pk, sk }) => partition(pk).get(sk.S);
  const all = () => [...partitions.values()].flatMap((items) => [...items.values()]);
  const billRead = (bytes) => {
    used.readUnits += units(bytes, 4096);
    used.bytesRead += bytes;
  };
  const read = (key) => {
    billRead(bytesOf(stored(key)));
    return stored(key);
  };
  const dueIn = (shard, now) => {
    const items = all().filter(({ due, dueAt }) => due?.S === shard && +dueAt.N <= now);
    return items.map(({ pk, sk, due, dueAt }) => ({ pk, sk, due, dueAt })).sort((one, other) => one.dueAt.N - other.dueAt.N);
  };
  const holds = ({ Item, Key, ConditionExpression, ExpressionAttributeValues }) => {
    const old = stored(Item ?? Key);
    return !ConditionExpression || (ExpressionAttributeValues ? old?.v.N === ExpressionAttributeValues[":v"].N : !old);
  };
  const operations = {
    PutItem: ({ Item }) => partition(Item.pk).set(Item.sk.S, Item) && {},
    GetItem: ({ Key }) => ({ Item: read(Key) }),
    BatchGetItem: ({ RequestItems }) => ({ Responses: { steward: RequestItems.steward.Keys.map(read).filter(Boolean) } }),
    Query({ IndexName, ExpressionAttributeValues: given, ExclusiveStartKey, ScanIndexForward, Limit }) {
      if (IndexName) return { Items: dueIn(given[":due"].S, +given[":now"].N).slice(0, Limit) };
      const sorts = [...partition(given[":pk"]).keys()].filter((sort) => sort.startsWith(given[":prefix"]?.S ?? "")).sort();
      const start = ExclusiveStartKey?.sk.S;
      const left = ScanIndexForward ? sorts.filter((sort) => !(sort <= start)) : sorts.reverse().filter((sort) => !(sort >= start));
      const Items = left.slice(0, Limit).map((sort) => partition(given[":pk"]).get(sort));
      billRead(Items.reduce((sum, item) => sum + bytesOf(item), 0));
      return { Items };
    },
    TransactWriteItems({ TransactItems }) {
      const writes = TransactItems.map(({ Put, Delete }) => Put ?? Delete);
      for (const { Item, Key } of writes) {
        const old = stored(Item ?? Key);
        // A transaction costs double, by the larger of the old and new item. The index of due work is written apart.
        used.writeUnits += 2 * units(Math.max(bytesOf(old), bytesOf(Item)), 1024) + !!old?.due + !!Item?.due;
      }
      if (!writes.every(holds)) {
        return { __type: "TransactionCanceledException", CancellationReasons: [{ Code: "ConditionalCheckFailed" }] };
      }
      for (const { Item, Key } of writes) {
        if (Item) operations.PutItem({ Item });
        else partition(Key.pk).delete(Key.sk.S);
      }
      return {};
    },
  };
  const { address, close } = await listen(async (request, response) => {
    used.requests++;
    const input = await json(request);
    const reply = (await before(input)) ?? operations[request.headers["x-amz-target"].split(".")[1]](input);
    await after(reply);
    response.writeHead(reply.__type ? 400 : 200, { "content-type": "application/x-amz-json-1.0" }).end(JSON.stringify(reply));
  });
  return {
    close,
    env: settingsFor(address),
    /** What was used since this was last asked. */
    takeUsage() {
      const taken = used;
      used = { requests: 0, readUnits: 0, writeUnits: 0, bytesRead: 0 };
      return taken;
    },
    /** Does what the table's time to live would have, and returns the bytes left, with DynamoDB's 100 for each item. */
    tidy(now) {
      for (const { pk, sk, tidyAt } of all()) if (tidyAt && tidyAt.N * 1000 < now) partition(pk).delete(sk.S);
      return all().reduce((sum, item) => sum + bytesOf(item) + 100, 0);
    },
  };
}
