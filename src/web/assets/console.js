// Posts forms without leaving the page. Everything here also works without it, by plain posts and redirects.
// Other scripts listen for `steward:page`, which follows each redraw, and ask for one with `steward:refresh` or `steward:show`.
// One that takes over a post which got no answer cancels `steward:unanswered`.

const REFRESH_MS = 60_000;
const TOAST_MS = 9_000;
const byId = (id) => (id ? document.getElementById(id) : null);
let isBusy = false;
// Counts what the person does, so that a refresh which was overtaken is thrown away.
let deeds = 0;
let toastTimer;

function tidyToast() {
  clearTimeout(toastTimer);
  const toast = document.querySelector(".toast:not(.warns)");
  if (toast) toastTimer = setTimeout(() => toast.matches(":hover, :focus-within") || toast.remove(), TOAST_MS);
}

function warn(text) {
  const toast = Object.assign(document.createElement("div"), { className: "toast warns" });
  const close = Object.assign(document.createElement("a"), { className: "close", href: location.href, textContent: "OK" });
  toast.append(Object.assign(document.createElement("p"), { textContent: text }), close);
  document.querySelector("#main > [role=status]").replaceChildren(toast);
}

/** Returns whether the reply was a page of the console. */
function draw(html, address) {
  const page = new DOMParser().parseFromString(html, "text/html");
  const app = page.getElementById("app");
  if (!app) return false;
  // A live region is read out only if it stays while its content changes.
  const [region, news] = [document, page].map((from) => from.querySelector("#main > [role=status]"));
  const said = [...news.childNodes];
  region.replaceChildren();
  news.replaceWith(region);
  byId("app").replaceWith(app);
  region.append(...said);
  document.title = page.title;
  if (address !== location.href.split("#")[0]) history.pushState(null, "", address);
  tidyToast();
  dispatchEvent(new Event("steward:page"));
  return true;
}

function isReachable(element) {
  return element && !(element.tagName === "SUMMARY" ? element.parentElement.parentElement : element).closest("details:not([open])");
}

async function visit(address, options, candidates, isSamePage) {
  const before = location.pathname;
  const reply = await fetch(address, options);
  const html = await reply.text();
  if (!draw(html, reply.url)) {
    if (reply.redirected) return location.assign(reply.url);
    return warn(
      new DOMParser().parseFromString(html, "text/html").querySelector(".problem")?.textContent ?? "That didn't work. Try again.",
    );
  }
  const hasMoved = location.pathname !== before || !(reply.redirected || isSamePage || !reply.ok) || reply.status === 409;
  if (hasMoved) scrollTo(0, 0);
  const own = hasMoved ? [] : candidates.map(byId).filter(isReachable);
  const target = document.querySelector("[autofocus], [data-focus]") ?? own[0] ?? byId("said") ?? document.querySelector("h1");
  target?.focus({ preventScroll: target === own[0] });
}

async function exclusively(element, work, fields) {
  if (isBusy) return;
  isBusy = true;
  deeds++;
  element.setAttribute("aria-busy", "true");
  try {
    await work();
  } catch {
    const unanswered = new CustomEvent("steward:unanswered", { cancelable: true, detail: { form: element, fields } });
    if (dispatchEvent(unanswered)) warn("Steward did not answer. Try again: it will not happen twice.");
  }
  element.removeAttribute("aria-busy");
  isBusy = false;
}

// The page may be redrawn between the two taps of a double tap, and put another button under the finger.
const DOUBLE_TAP_MS = 500;
const FINGER_PIXELS = 16;
let lastTap = null;
addEventListener(
  "click",
  (event) => {
    // A key press is a click with no count.
    if (event.detail === 0) return;
    const isNear = lastTap && Math.hypot(event.clientX - lastTap.clientX, event.clientY - lastTap.clientY) < FINGER_PIXELS;
    if (isNear && event.timeStamp - lastTap.timeStamp < DOUBLE_TAP_MS) {
      event.preventDefault();
      event.stopImmediatePropagation();
    } else {
      lastTap = event.target.closest("form button") ? event : null;
    }
  },
  { capture: true },
);

addEventListener("submit", (event) => {
  const form = event.target;
  deeds++;
  if (event.defaultPrevented || form.getAttribute("method") !== "post" || form.hasAttribute("data-plain")) return;
  event.preventDefault();
  const limit = form.querySelector("[data-most-bytes]");
  if (limit && form.querySelector("[type=file]").files[0]?.size > limit.dataset.mostBytes) return warn(limit.textContent);
  const data = new FormData(form);
  if (event.submitter?.name) data.append(event.submitter.name, event.submitter.value);
  const body = form.enctype === "multipart/form-data" ? data : new URLSearchParams(data);
  const from = data.get("from");
  const candidates = [document.activeElement?.id, event.submitter?.id, `${from}-open`, `${from}-go`];
  const giveUp = new AbortController();
  if (form.dataset.patience) setTimeout(() => giveUp.abort(), form.dataset.patience);
  const post = () => visit(form.getAttribute("action"), { method: "POST", body, signal: giveUp.signal }, candidates, false);
  exclusively(form, post, Object.fromEntries(data));
});

addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (link?.matches(".toast .close")) {
    event.preventDefault();
    link.closest(".toast").remove();
    byId("main").focus({ preventScroll: true });
  } else if (link?.hasAttribute("data-swap")) {
    event.preventDefault();
    exclusively(link, () => visit(link.href, {}, [link.id], true));
  } else if (event.target.hasAttribute("data-copy")) event.target.select();
});

/** A phone's photo is more than Lambda takes, and may be in a format that only its own browser reads. */
async function shrinkPhoto(input) {
  const LONGEST_SIDE = 1_800;
  const photo = await createImageBitmap(input.files[0]);
  const scale = Math.min(1, LONGEST_SIDE / Math.max(photo.width, photo.height));
  const canvas = Object.assign(document.createElement("canvas"), { width: photo.width * scale, height: photo.height * scale });
  const brush = canvas.getContext("2d");
  brush.fillStyle = "#fff";
  brush.fillRect(0, 0, canvas.width, canvas.height);
  brush.drawImage(photo, 0, 0, canvas.width, canvas.height);
  const smaller = new DataTransfer();
  smaller.items.add(new File([await new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", 0.9))], "photo.jpg"));
  input.files = smaller.files;
}

// What the browser cannot read is sent as it is, and the server says what is wrong with it.
addEventListener("change", ({ target }) => target.accept === "image/*" && shrinkPhoto(target).catch(() => {}));

// A refresh may put another request, or a changed one, under a finger that is on its way to Approve.
const NOTICE_MS = 1_000;
let requestsMovedAt = Number.NEGATIVE_INFINITY;
const requestsShown = () => [...document.querySelectorAll(".waiting")].map((card) => `${card.offsetTop} ${card.textContent}`).join();
addEventListener(
  "click",
  (event) => {
    if (event.target.closest(".waiting button") && performance.now() - requestsMovedAt < NOTICE_MS) event.preventDefault();
  },
  { capture: true },
);

/** Keeps a tablet on the fridge current, and never while someone is typing. */
async function refresh() {
  const isInUse = () =>
    isBusy ||
    document.querySelector("details[open], .toast, .problem, input:focus") ||
    [...document.querySelectorAll(".quick input[type=text]")].some((input) => input.value);
  if (document.hidden || !document.querySelector("[data-live]") || isInUse()) return;
  const [at, address] = [deeds, location.href.split("#")[0]];
  const reply = await fetch(address).catch(() => null);
  const html = reply?.ok && !reply.redirected && (await reply.text().catch(() => null));
  if (!html || at !== deeds || isInUse()) return;
  const focused = document.activeElement?.id;
  const requests = requestsShown();
  if (draw(html, address)) byId(focused)?.focus({ preventScroll: true });
  if (requests && requests !== requestsShown()) requestsMovedAt = performance.now();
}

let shown = location.href.split("#")[0];
addEventListener("steward:page", () => {
  shown = location.href.split("#")[0];
});
addEventListener("popstate", () => location.href.split("#")[0] === shown || location.reload());
addEventListener("steward:show", ({ detail }) => draw(detail, shown) && document.querySelector("h1").focus());
addEventListener("steward:refresh", refresh);
addEventListener("visibilitychange", refresh);
setInterval(refresh, REFRESH_MS);
tidyToast();
navigator.serviceWorker?.register("/worker.js").catch(() => {});
