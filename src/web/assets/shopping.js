// Ticks show at once and wait in a queue until Steward has answered. Each has an id of its own, which the server
// spends, so sending one again after a lost reply changes nothing.

const RETRY_MS = 5_000;
const TIMEOUT_MS = 10_000;
// Well inside the 30 days for which the server remembers an id.
const KEPT_MS = 7 * 86_400_000;
const app = () => document.getElementById("app");
const key = `steward/ticks/${app().dataset.household}`;
let isSending = false;
let trouble = "";
let refusals = [];

const queue = () => JSON.parse(localStorage.getItem(key) ?? "[]").filter((tick) => Date.now() - tick.at < KEPT_MS);
const save = (ticks) => localStorage.setItem(key, JSON.stringify(ticks));

function mark({ from, to }) {
  document.getElementById(`${from}-go`)?.setAttribute("aria-pressed", to);
}

function draw() {
  const [ticks, signal, progress] = [queue(), document.getElementById("signal"), document.getElementById("progress")];
  if (!signal) return;
  for (const tick of ticks) mark(tick.fields);
  const count = (selector) => document.querySelectorAll(`#shopping .tick${selector}`).length;
  if (progress) progress.textContent = `${count("[aria-pressed=true]")} of ${count("")} in the basket`;
  const saved = `${ticks.length} ${ticks.length === 1 ? "tick is" : "ticks are"} saved on this device, to be sent later.`;
  const isKept = app().hasAttribute("data-kept") && "No signal. This is the list as it last was.";
  signal.textContent = [ticks.length && trouble ? `${trouble} ${saved}` : isKept, ...refusals].filter(Boolean).join(" ");
  signal.hidden = !signal.textContent;
}

/** Returns why the tick must wait, if it must. */
async function send({ fields }) {
  const body = new URLSearchParams({ ...fields, once: app().dataset.once });
  const reply = await fetch("/shopping", { method: "POST", body, signal: AbortSignal.timeout(TIMEOUT_MS) });
  const html = await reply.text();
  const page = new DOMParser().parseFromString(html, "text/html");
  if (reply.status >= 500) return "Steward is not answering.";
  // A shop's wifi may answer with a page of its own.
  if (!page.getElementById("app")) return page.querySelector(".solo") ? "Reload this page, and sign in if it asks." : "No signal.";
  // The line has changed since it was ticked, or a policy wants the tick confirmed.
  if (page.getElementById("review") && queue().length === 1 && document.getElementById("shopping")) {
    dispatchEvent(new CustomEvent("steward:show", { detail: html }));
    return;
  }
  const now = page.getElementById(`${fields.from}-go`)?.getAttribute("aria-pressed");
  const why = page.querySelector("[data-refusal], #said p")?.textContent;
  if (now !== fields.to && (!reply.redirected || !reply.ok))
    refusals.push(`${fields.name} was not ticked. ${why ?? "Check the line, and tick it again."}`);
  else if (now !== fields.to && why) refusals.push(`${fields.name}: ${why}`);
  mark({ from: fields.from, to: now ?? String(fields.to !== "true") });
}

async function flush() {
  if (isSending || !queue().length) return;
  isSending = true;
  trouble = "";
  for (let [tick] = queue(); tick && !trouble; [tick] = queue()) {
    trouble = (await send(tick).catch(() => "No signal.")) ?? "";
    if (!trouble) save(queue().filter((other) => other.fields.attempt !== tick.fields.attempt));
    draw();
  }
  isSending = false;
  if (!trouble) dispatchEvent(new Event("steward:refresh"));
}

document.addEventListener("submit", (event) => {
  const fields = Object.fromEntries(new FormData(event.target));
  if (fields.form !== "tick") return;
  const to = String(event.target.querySelector(".tick").getAttribute("aria-pressed") !== "true");
  const attempt = crypto.getRandomValues(new Uint32Array(4)).join("-");
  // If the queue cannot be stored this throws, and the form is posted as any other is.
  save([...queue(), { at: Date.now(), fields: { ...fields, once: undefined, to, attempt } }]);
  event.preventDefault();
  refusals = [];
  draw();
  flush();
});

addEventListener("steward:page", draw);
addEventListener("online", () => (queue().length ? flush() : dispatchEvent(new Event("steward:refresh"))));
setInterval(flush, RETRY_MS);
draw();
flush();
