// The list in a shop. Ticks, additions and edits show at once, and wait in a queue until Steward has answered. Each has an id
// of its own, which the server spends, so sending one again after a lost reply changes nothing. Other phones' ticks are asked for
// every few seconds.

const RETRY_MS = 5_000;
const TIMEOUT_MS = 10_000;
const POLL_MS = 2_500;
// A page that has seen no touch and no change for this long, as on the fridge, only refreshes once a minute.
const AWAKE_MS = 20 * 60_000;
// Well inside the 30 days for which the server remembers an id.
const KEPT_MS = 7 * 86_400_000;
const CAN_WAIT = ["tick", "list-add", "line"];
const byId = (id) => document.getElementById(id);
const key = `steward/ticks/${byId("app").dataset.household}`;
let isSending = false;
let trouble = "";
let messages = [];
let lastActive = Date.now();
// The revision of the household whose ticks are on the page.
let tag = null;
// Counts what has been sent, so that an answer which was overtaken is thrown away.
let sent = 0;

const queue = () => JSON.parse(localStorage.getItem(key) ?? "[]").filter((entry) => Date.now() - entry.at < KEPT_MS);
const save = (entries) => localStorage.setItem(key, JSON.stringify(entries));

// iOS 15 has no AbortSignal.timeout.
function inTime(milliseconds) {
  const controller = new AbortController();
  setTimeout(() => controller.abort(), milliseconds);
  return controller.signal;
}

const mark = (form, isTicked) => byId(`${form}-go`)?.setAttribute("aria-pressed", isTicked);

function drawAddition(typed, id) {
  const row = byId("unsent-row").content.cloneNode(true);
  row.querySelector("b").textContent = typed.replace(/^some /, "");
  row.querySelector("form").id = id;
  row.querySelector("[name=from]").value = id;
  row.querySelector("[name=typed]").value = typed;
  row.querySelector(".tick").id = `${id}-go`;
  byId("unsent").querySelector("ul").append(row);
}

function drawEdit({ from, op, quantity, unit, name, note }) {
  const row = byId(from)?.closest("li");
  if (!row) return;
  row.hidden = op === "remove";
  row.querySelector("b").textContent = [quantity, unit !== "each" && unit, name, note && `(${note})`].filter(Boolean).join(" ");
}

function drawQueue(waiting) {
  byId("unsent").querySelector("ul").replaceChildren();
  for (const { fields } of waiting) {
    if (fields.form === "tick") mark(fields.from, fields.to);
    if (fields.form === "line") drawEdit(fields);
    if (fields.form !== "list-add") continue;
    for (const [number, typed] of fields.things.split(/, +/).entries()) drawAddition(typed.trim(), `unsent-${fields.attempt}-${number}`);
  }
  byId("unsent").hidden = !byId("unsent").querySelector("li");
}

function draw() {
  if (!byId("signal")) return;
  const waiting = queue();
  const focused = document.activeElement?.id;
  drawQueue(waiting);
  if (focused?.startsWith("unsent")) byId(focused)?.focus();
  const count = (selector) => document.querySelectorAll(`#shopping li:not([hidden]) .tick${selector}`).length;
  if (byId("progress")) byId("progress").textContent = `${count("[aria-pressed=true]")} of ${count("")} in the basket`;
  const noun = waiting.every(({ fields }) => fields.form === "tick") ? "tick" : "change";
  const saved = `${waiting.length} ${waiting.length === 1 ? `${noun} is` : `${noun}s are`} saved on this device, to be sent later.`;
  const isKept = byId("app").hasAttribute("data-kept") && "No signal. This is the list as it last was.";
  byId("signal").textContent = [waiting.length && trouble ? `${trouble} ${saved}` : isKept, ...messages].filter(Boolean).join(" ");
  byId("signal").hidden = !byId("signal").textContent;
  if (byId("share")) byId("share").hidden = !navigator.share;
}

async function post(body) {
  const address = location.pathname === "/shopping" ? location.pathname + location.search : "/shopping";
  const reply = await fetch(address, { method: "POST", body, signal: inTime(TIMEOUT_MS) });
  const html = await reply.text();
  return { reply, html, page: new DOMParser().parseFromString(html, "text/html") };
}

/** Returns why the change must wait, if it must. */
async function send({ fields }) {
  let { reply, html, page } = await post(new URLSearchParams({ ...fields, once: byId("app").dataset.once }));
  // A removal is shown before it runs. This one was of a line that is still as it was when Remove was pressed.
  if (fields.op === "remove" && reply.status === 200 && page.getElementById("review")) {
    ({ reply, html, page } = await post(new URLSearchParams(new FormData(page.getElementById("review")))));
  }
  if (reply.status >= 500) return "Steward is not answering.";
  // A shop's wifi may answer with a page of its own.
  if (!page.getElementById("app")) return page.querySelector(".solo") ? "Reload this page, and sign in if it asks." : "No signal.";
  // The line has changed since, or a policy wants this confirmed.
  if (page.getElementById("review") && queue().length === 1 && byId("shopping")) {
    dispatchEvent(new CustomEvent("steward:show", { detail: html }));
    return;
  }
  const name = fields.name ?? fields.typed ?? fields.things;
  const said = page.querySelector("[data-refusal], #said p")?.textContent;
  const now = page.getElementById(`${fields.from}-go`)?.getAttribute("aria-pressed");
  const isTick = fields.form === "tick";
  if (!reply.redirected || !reply.ok) {
    messages.push(`${name} was not ${isTick ? "ticked" : "saved"}. ${said ?? "Check the line, and do it again."}`);
  } else if (said && (page.querySelector("#said.warns") || (isTick && !fields.typed && now !== fields.to))) {
    messages.push(isTick ? `${name}: ${said}` : said);
  }
  if (isTick) mark(fields.from, now ?? String(fields.to !== "true"));
}

async function flush() {
  if (isSending || !queue().length) return;
  isSending = true;
  trouble = "";
  for (let [entry] = queue(); entry && !trouble; [entry] = queue()) {
    trouble = (await send(entry).catch(() => "No signal.")) ?? "";
    sent++;
    if (!trouble) save(queue().filter((other) => other.fields.attempt !== entry.fields.attempt));
    draw();
  }
  isSending = false;
  if (!trouble) dispatchEvent(new Event("steward:refresh"));
}

/** If the queue cannot be stored this throws, and the form is posted as any other is. */
function enqueue(form, fields) {
  save([...queue(), { at: Date.now(), fields: { ...fields, once: undefined } }]);
  if (fields.form === "list-add") form.reset();
  form.closest("details")?.removeAttribute("open");
  messages = [];
  draw();
  flush();
}

async function poll() {
  const list = byId("shopping");
  if (!list || document.hidden || Date.now() - lastActive > AWAKE_MS) return;
  const drawn = `"${list.dataset.revision}"`;
  const before = sent;
  const headers = { "if-none-match": tag ?? drawn };
  const reply = await fetch("/shopping/ticks", { headers, cache: "no-store", signal: inTime(TIMEOUT_MS) });
  if (reply.status === 200) {
    const ticks = await reply.json();
    if (before !== sent || list !== byId("shopping")) return;
    tag = reply.headers.get("etag").replace("W/", "");
    lastActive = Date.now();
    for (const [form, isTicked] of Object.entries(ticks)) mark(form, isTicked);
    draw();
  }
  // Anything but a tick takes a new page, which waits while someone is typing.
  if ((tag ?? drawn) !== drawn || byId("app").hasAttribute("data-kept")) dispatchEvent(new Event("steward:refresh"));
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  const fields = Object.fromEntries(new FormData(form));
  if (!byId("shopping") || !CAN_WAIT.includes(fields.form)) return;
  if (event.submitter?.name) fields[event.submitter.name] = event.submitter.value;
  if (fields.form === "tick") fields.to = String(form.querySelector(".tick").getAttribute("aria-pressed") !== "true");
  else if (navigator.onLine && !queue().length && !byId("app").hasAttribute("data-kept")) {
    // With a signal it is posted as any form is, to get its answer and its Undo.
    form.dataset.patience = TIMEOUT_MS;
    return;
  }
  enqueue(form, { ...fields, attempt: crypto.getRandomValues(new Uint32Array(4)).join("-") });
  event.preventDefault();
});

// That post may have landed, so it waits under the id that it was sent with.
addEventListener("steward:unanswered", (event) => {
  const { form, fields } = event.detail;
  if (!form.dataset.patience) return;
  enqueue(form, { ...fields, attempt: fields.once });
  event.preventDefault();
});

document.addEventListener("click", (event) => {
  lastActive = Date.now();
  if (event.target.id === "share") navigator.share({ text: byId("as-text").value }).catch(() => {});
});
addEventListener("visibilitychange", () => {
  lastActive = Date.now();
});
addEventListener("steward:page", () => {
  tag = null;
  draw();
});
addEventListener("online", () => (queue().length ? flush() : dispatchEvent(new Event("steward:refresh"))));
setInterval(flush, RETRY_MS);
setInterval(() => poll().catch(() => {}), POLL_MS);
draw();
flush();
