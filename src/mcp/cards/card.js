// What every card shares: the MCP Apps handshake, and building blocks. A card's own script follows, and calls `start`.
// Text only ever becomes text nodes, and a card draws nothing that its result does not hold.
// biome-ignore-all lint/correctness/noUnusedVariables: the script that follows this one in each card uses them

const main = document.querySelector("main");
const waiting = new Map();
const card = { draw: null, input: null, result: null, isBusy: false, canCall: false, canRead: false };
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

/** Calls a tool through the host, one at a time. `next` makes the result to draw; a plain refusal leaves the card as it was. */
async function call(name, input, next = (result) => result) {
  if (card.isBusy) return;
  card.isBusy = true;
  try {
    const result = (await request("tools/call", { name, arguments: input })).structuredContent;
    if (result.error && !result.status) show(card.result, problem(result.error.message));
    else show(next(result));
  } catch {
    show(card.result, problem("No answer came, so that may not have happened. Try again."));
  }
  card.isBusy = false;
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
function decision({ actionId, gate, previewToken }) {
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

function adopt(context) {
  if (context?.theme) document.documentElement.dataset.theme = context.theme;
}

function receive({ source, data }) {
  if (source !== parent || data?.jsonrpc !== "2.0") return;
  if (!data.method) {
    waiting.get(data.id)?.[data.error ? "reject" : "resolve"](data.error ?? data.result);
    waiting.delete(data.id);
  } else if (data.method === "ui/notifications/tool-input") card.input = data.params?.arguments ?? {};
  else if (data.method === "ui/notifications/tool-result") show(data.params?.structuredContent ?? {});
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
  adopt(host.hostContext);
  send({ method: "ui/notifications/initialized" });
  const measure = () =>
    send({ method: "ui/notifications/size-changed", params: { height: Math.ceil(main.getBoundingClientRect().height) } });
  new ResizeObserver(measure).observe(main);
}
