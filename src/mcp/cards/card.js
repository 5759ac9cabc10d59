// What every card shares: the MCP Apps handshake, and building blocks. A card's own script follows, and calls `start`.
// Text only ever becomes text nodes, and a card draws nothing that its result does not hold.
// biome-ignore-all lint/correctness/noUnusedVariables: the script that follows this one in each card uses them

const main = document.querySelector("main");
const waiting = new Map();
const card = { draw: null, input: null, result: null, isBusy: false, canCall: false, canRead: false, canTell: false, canOpen: false };
const hostContext = {};
let lastId = 0;

const send = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");

function request(method, params) {
  return new Promise((resolve, reject) => {
    waiting.set(++lastId, { resolve, reject });
    send({ id: lastId, method, params });
  });
}

function el(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat().filter((child) => child || child === 0));
  return element;
}

const NOT_REPORTED = "not reported";
const list = (value) => (Array.isArray(value) ? value : []);
const capitalized = (text) => (text ? text[0].toUpperCase() + text.slice(1) : NOT_REPORTED);

function amount(quantity, unit) {
  if (typeof quantity !== "number") return NOT_REPORTED;
  const plural = quantity > 1 && /^(?!tsp|tbsp|min)[a-z]{3,}$/.test(unit) ? (/(ch|sh|x|s)$/.test(unit) ? "es" : "s") : "";
  return `${+quantity.toFixed(2)}${unit && unit !== "each" && quantity ? ` ${unit}${plural}` : ""}`;
}

function header(title, result, pill) {
  return el("header", {}, el("h1", {}, title), result.demo && el("span", { class: "pill" }, "Demo data"), pill);
}

const problem = (text) => el("p", { class: "problem", role: "alert" }, text);
const warnings = (result) => list(result.warnings).map((text) => el("p", { class: "warning" }, text));
const changes = (lines) =>
  el(
    "ul",
    { class: "changes" },
    lines.map((line) => el("li", {}, line)),
  );

function show(result, ...notes) {
  const focused = document.activeElement?.id;
  const hadFocus = document.hasFocus();
  card.result = result;
  main.replaceChildren(...[card.draw(result), notes].flat(Number.POSITIVE_INFINITY).filter(Boolean));
  main.tabIndex = -1;
  if (hadFocus) (document.getElementById(focused) ?? main).focus();
}

// Some hosts send a card the input and result of its own call, as they would a model's, before or after they answer it.
// Drawing that would replace a list with the result of one tick. So news waits until the answer is in, and an echo is dropped.
const REMEMBERED_CALLS = 20;
const ownCalls = [];
const heldNews = [];

/** A host may reorder the keys of what it passes on. */
function canonical(value) {
  const isObject = (part) => part && typeof part === "object" && !Array.isArray(part);
  const sorted = (part) => Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1)));
  return JSON.stringify(value, (_, part) => (isObject(part) ? sorted(part) : part));
}

const isEcho = (side, value) => ownCalls.some((own) => canonical(own[side]) === canonical(value));

function hear(news) {
  const { method, params } = news;
  if (card.isBusy) heldNews.push(news);
  else if (method === "ui/notifications/tool-input") {
    if (!isEcho("input", params?.arguments)) card.input = params?.arguments ?? {};
  } else if (!isEcho("result", params?.structuredContent)) show(params?.structuredContent ?? {});
}

/** The model does not see a card's calls, and would ask again for a yes that was given. Each update replaces the last. */
function tellModel() {
  if (!card.canTell) return;
  const lines = ownCalls.map(({ name, input, result: { spoken, status, actionId, previewToken, error } }) =>
    JSON.stringify({ tool: name, arguments: input, spoken, status, actionId, previewToken, error }),
  );
  const text = ["The person used Steward's card, which made these calls, the latest last. Do not repeat them.", ...lines].join("\n");
  // The call has happened, whether or not the host takes the news.
  request("ui/update-model-context", { content: [{ type: "text", text }] }).catch(() => {});
}

/** Calls a tool through the host, one at a time. `next` makes the result to draw; a plain refusal leaves the card as it was. */
async function call(name, input, next = (result) => result) {
  if (card.isBusy) return;
  card.isBusy = true;
  try {
    const result = (await request("tools/call", { name, arguments: input })).structuredContent;
    if (result.error && !result.status) show(card.result, problem(result.error.message));
    else show(next(result));
    ownCalls.push({ name, input, result });
    if (ownCalls.length > REMEMBERED_CALLS) ownCalls.shift();
    tellModel();
  } catch {
    // With no answer, there is no telling an echo from news.
    heldNews.length = 0;
    show(card.result, problem("No answer came, so that may not have happened. Try again."));
  }
  card.isBusy = false;
  for (const news of heldNews.splice(0)) hear(news);
}

/** Where to pay for an order. A card's frame may not open a link itself. */
function payment({ link }) {
  if (!link) return null;
  const address = el("p", {}, `Pay at ${link}`);
  if (!card.canOpen) return address;
  const open = el("button", { type: "button" }, "Choose a store and pay");
  open.addEventListener("click", () => request("ui/open-link", { url: link }).catch(() => {}));
  return [address, el("div", { class: "buttons" }, open)];
}

function button(label, style, onClick) {
  const element = el("button", { type: "button", class: style }, label);
  element.addEventListener("click", onClick);
  return card.canCall && element;
}

function standing(result) {
  const known = {
    executed: ["Done", "good"],
    dry_run: ["Preview", ""],
    needs_confirmation: ["Waiting", "waiting"],
    rejected: ["Turned down", ""],
  };
  const [label, style] = known[result.status] ?? [result.error ? "Not done" : `Status ${NOT_REPORTED}`, ""];
  return el("span", { class: `pill ${style}` }, label);
}

/** A card's button is the assistant's word, which passes `confirm` and nothing stricter. The server holds to that too. */
function decision({ actionId, gate, previewToken, omitted }) {
  // Nobody may agree here to changes that the card could not show.
  if (omitted?.changes) return el("p", { class: "warning" }, `And ${omitted.changes} more. See them all and decide in Steward's console.`);
  const canConfirm = ["run", "preview", "confirm"].includes(gate);
  return [
    !canConfirm &&
      el("p", { class: "warning" }, `${gate === "console" ? "An adult" : "A person"} has to approve this in Steward's console.`),
    el(
      "div",
      { class: "buttons" },
      button("No, don't", "quiet", () => call("action_reject", { action_id: actionId })),
      canConfirm && button("Yes, go ahead", "", () => call("action_confirm", { action_id: actionId, expected_token: previewToken })),
    ),
  ];
}

/** A pending action whose plan has gone stale comes back as a preview that names the action. */
const awaitsDecision = (result) => result.actionId && ["needs_confirmation", "dry_run"].includes(result.status);

// Alexa+ has cards drawn for 768 by 480, and scaled up at the root on a larger Echo Show. It alone sends `deviceClass`.
// The frame is measured, so a host that has scaled the card itself does not get it scaled twice.
const CANVAS = { width: 768, height: 480 };

function scaleToScreen() {
  const { deviceClass, isMobile, maxHeight, containerDimensions } = hostContext;
  const height = maxHeight ?? containerDimensions?.height ?? containerDimensions?.maxHeight ?? Number.POSITIVE_INFINITY;
  const scale = deviceClass && !isMobile ? Math.min(innerWidth / CANVAS.width, height / CANVAS.height) : 1;
  document.documentElement.style.fontSize = scale > 1 ? `${100 * scale}%` : "";
}

/** A change names only what has changed. */
function adopt(context) {
  Object.assign(hostContext, context);
  if (hostContext.theme) document.documentElement.dataset.theme = hostContext.theme;
  scaleToScreen();
}

function receive({ source, data }) {
  if (source !== parent || data?.jsonrpc !== "2.0") return;
  if (!data.method) {
    waiting.get(data.id)?.[data.error ? "reject" : "resolve"](data.error ?? data.result);
    waiting.delete(data.id);
  } else if (["ui/notifications/tool-input", "ui/notifications/tool-result"].includes(data.method)) hear(data);
  else if (data.method === "ui/notifications/tool-cancelled") main.replaceChildren(problem("That request was cancelled."));
  else if (data.method === "ui/notifications/host-context-changed") adopt(data.params);
  else if (data.id === undefined) return;
  else if (["ping", "ui/resource-teardown"].includes(data.method)) send({ id: data.id, result: {} });
  else send({ id: data.id, error: { code: -32601, message: "Method not found" } });
}

async function start(draw) {
  card.draw = draw;
  main.append(el("small", {}, "Waiting for Steward…"));
  addEventListener("message", receive);
  const appInfo = { name: "steward", version: "1" };
  const host = await request("ui/initialize", { appInfo, appCapabilities: {}, protocolVersion: "2026-01-26" });
  card.canCall = Boolean(host.hostCapabilities?.serverTools);
  card.canRead = Boolean(host.hostCapabilities?.serverResources);
  card.canTell = Boolean(host.hostCapabilities?.updateModelContext);
  card.canOpen = Boolean(host.hostCapabilities?.openLinks);
  adopt(host.hostContext);
  addEventListener("resize", scaleToScreen);
  send({ method: "ui/notifications/initialized" });
  const measure = () =>
    send({ method: "ui/notifications/size-changed", params: { height: Math.ceil(main.getBoundingClientRect().height) } });
  new ResizeObserver(measure).observe(main);
}
