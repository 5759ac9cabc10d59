// Web Push, from the console's button to a push service on loopback. Other people's libraries check and decrypt what arrives.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { createECDH, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import ece from "http_ece";
import { importJWK, jwtVerify } from "jose";
import { paired, press, see, signedIn, tool } from "./chromium.mjs";
import { binary, served } from "./support.mjs";

const ALLOWED = { permissions: ["notifications"] };

/** Not `home.steward`, which would keep the push service in this process from answering. */
const tick = (home) => promisify(execFile)(binary, ["tick"], { env: home.env });

async function pushService(t) {
  const boxes = new Map();
  const server = createServer(async (request, reply) => {
    const box = boxes.get(request.url);
    box.requests.push({ headers: request.headers, body: await buffer(request) });
    reply.writeHead(box.status).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  const origin = `http://127.0.0.1:${server.address().port}`;
  return () => {
    const path = `/send/${randomBytes(8).toString("hex")}`;
    const box = { origin, endpoint: origin + path, status: 201, requests: [], ecdh: createECDH("prime256v1"), auth: randomBytes(16) };
    box.ecdh.generateKeys();
    boxes.set(path, box);
    return box;
  };
}

/** It has no quiet hours, so a reminder rings whenever the test runs. */
async function family(t) {
  const home = await served(t, ["--timezone", "UTC"]);
  const edits = Object.entries({ Noor: "adult", Sam: "adult", Maya: "child" }).map(([name, role]) => ({ op: "add", name, role }));
  edits[2].allergies = ["milk"];
  home.steward("approve", tool(home, "members_update", { edits }).actionId);
  await tick(home);
  return { home, newBox: await pushService(t) };
}

/** The page's own script runs. Only the browser's call to its maker's push service is stood in for. */
async function tapTurnOn(page, box, whose) {
  await page.goto("/notifications");
  const keys = { p256dh: box.ecdh.getPublicKey("base64url"), auth: box.auth.toString("base64url") };
  await page.exposeFunction("subscribed", (options) => Object.assign(box, { options }) && { endpoint: box.endpoint, keys });
  await page.evaluate(() => {
    PushManager.prototype.getSubscription = async () => null;
    PushManager.prototype.subscribe = async (options) => {
      const json = await subscribed(options);
      return { toJSON: () => json };
    };
  });
  if (whose) await page.getByLabel("It belongs to").selectOption(whose);
  await press(page, "Turn on for this device");
}

/** Only an adult may name a push service on this machine, so an adult sets up the child's phone too. */
async function phoneOf(t, { home, newBox }, whose) {
  const [page, box] = [await signedIn(t, home, ALLOWED), newBox()];
  await tapTurnOn(page, box, whose);
  await see(page, "Notifications are on for this device");
  return Object.assign(box, { page });
}

/** Checks a request as a push service would (RFC 8030, 8292), and reads it as its browser would (RFC 8291). */
async function open(phone, { headers, body }) {
  const [, token, key] = headers.authorization.match(/^vapid t=([\w.-]+), ?k=([\w-]+)$/);
  assert.deepEqual(phone.options, { userVisibleOnly: true, applicationServerKey: key });
  const point = Buffer.from(key, "base64url");
  assert.deepEqual([point.length, point[0]], [65, 4]);
  const [x, y] = [point.subarray(1, 33), point.subarray(33)].map((half) => half.toString("base64url"));
  const checks = { algorithms: ["ES256"], audience: phone.origin, requiredClaims: ["exp", "sub"] };
  const { payload } = await jwtVerify(token, await importJWK({ kty: "EC", crv: "P-256", x, y }, "ES256"), checks);
  assert.ok(payload.exp <= Date.now() / 1000 + 86_400);
  assert.match(payload.sub, /^(mailto|https):/);
  assert.equal(headers["content-encoding"], "aes128gcm");
  assert.match(headers.ttl, /^[1-9]\d*$/);
  assert.ok(body.length <= 4096);
  return JSON.parse(ece.decrypt(body, { version: "aes128gcm", privateKey: phone.ecdh, authSecret: phone.auth }));
}

const received = (phone) => Promise.all(phone.requests.map((request) => open(phone, request)));
const messages = async (phone) => (await received(phone)).map(({ message }) => message);
const sendTest = (phone) => press(phone.page.getByRole("listitem").filter({ hasText: "This device" }), "Send a test");

async function tickUntil(home, isDone) {
  for (const deadline = Date.now() + 90_000; !isDone(); await sleep(500)) {
    assert.ok(Date.now() < deadline, "nothing arrived");
    await tick(home);
  }
  // Anything that was sent astray has arrived by the end of another.
  await tick(home);
}

test("a test reaches the one phone, signed with the page's key, and the worker shows it", async (t) => {
  const house = await family(t);
  const [noor, sam] = [await phoneOf(t, house, "Noor"), await phoneOf(t, house, "Sam")];
  await sendTest(noor);
  await see(noor.page, "I sent a test");
  assert.deepEqual([await messages(noor), await messages(sam)], [["Notifications work."], []]);
  await assert.rejects(open(sam, noor.requests[0]), /authenticate/);

  const [notice] = await received(noor);
  const devtools = await noor.page.context().newCDPSession(noor.page);
  const registered = new Promise((found) =>
    devtools.on("ServiceWorker.workerRegistrationUpdated", ({ registrations: [first] }) => first && found(first)),
  );
  await devtools.send("ServiceWorker.enable");
  const { registrationId } = await registered;
  await devtools.send("ServiceWorker.deliverPushMessage", { origin: house.home.origin, registrationId, data: JSON.stringify(notice) });
  const showing = async () => (await (await navigator.serviceWorker.ready).getNotifications()).map(({ title, body }) => [title, body]);
  let shown = [];
  for (let tries = 0; tries < 30 && shown.length === 0; tries++) shown = await sleep(500).then(() => noor.page.evaluate(showing));
  assert.deepEqual(shown, [["Steward", "Notifications work."]]);
});

test("a reminder reaches only its member's phone, and an approval only the adults'", { timeout: 240_000 }, async (t) => {
  const house = await family(t);
  const { home } = house;
  const [noor, sam, maya] = [await phoneOf(t, house, "Noor"), await phoneOf(t, house, "Sam"), await phoneOf(t, house, "Maya")];
  const counts = () => [noor, sam, maya].map(({ requests }) => requests.length);

  const remind = (text, for_member) => ({ op: "add", text, for_member, minutes: 1 });
  tool(home, "reminders_update", { edits: [remind("pack the flûte 🎵", "Maya"), remind("call the plumber", "Sam")] });
  await tickUntil(home, () => sam.requests.length > 0 && maya.requests.length > 0);
  assert.deepEqual(counts(), [0, 1, 1]);
  assert.match((await messages(maya))[0], /pack the flûte 🎵/i);
  assert.match((await messages(sam))[0], /call the plumber/i);

  const asked = tool(home, "members_update", { edits: [{ op: "edit", name: "Maya", allergies: [] }], member: "Maya" });
  await tickUntil(home, () => noor.requests.length > 0 && sam.requests.length > 1);
  assert.deepEqual(counts(), [1, 2, 1]);
  for (const adult of [noor, sam]) {
    const { id, title, page } = (await received(adult)).at(-1);
    assert.deepEqual([id, title, page], [asked.actionId, "Waiting for approval", "/approvals"]);
  }
});

test("a subscription that its service calls gone is dropped, and one that merely fails is kept", async (t) => {
  const house = await family(t);
  const noor = await phoneOf(t, house, "Noor");
  noor.status = 503;
  await sendTest(noor);
  await see(noor.page, "answered with error 503");
  await see(noor.page, "This device");

  noor.status = 410;
  await noor.page.goto("/notifications");
  await sendTest(noor);
  await see(noor.page, "Notifications are no longer on there");
  await noor.page.goto("/notifications");
  await see(noor.page, "Its browser has ended its notifications");
  await see(noor.page, "Turn on for this device");
  tool(house.home, "members_update", { edits: [{ op: "edit", name: "Maya", allergies: [] }] });
  await tick(house.home);
  assert.equal(noor.requests.length, 2);
});

test("a paired phone cannot name a push service on this machine", async (t) => {
  const { home, newBox } = await family(t);
  const phone = await paired(t, home, await signedIn(t, home), "Maya", ALLOWED);
  await tapTurnOn(phone, newBox());
  await see(phone, "an address for notifications that I can't use");
  assert.equal(await phone.getByRole("button", { name: "Send a test" }).count(), 0);
});
