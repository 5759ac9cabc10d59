// Shows notifications, and keeps the shopping list and what it needs for a shop with no signal. Nothing else is stored.

const CACHE = "steward";
const LIST = "/shopping";
// One bar of signal is worse than none: a request neither fails nor ends.
const PATIENCE_MS = 3_000;

/** The list's own assets are fetched with it, and any others are dropped, so an upgrade leaves nothing behind. */
async function keep(reply) {
  if (new URL(reply.url).pathname === "/sign-in") return caches.delete(CACHE);
  const html = await reply.text();
  if (!reply.ok || !html.includes('id="shopping"')) return;
  const cache = await caches.open(CACHE);
  // No look-behind, which Safari cannot parse before 16.4.
  const assets = [...new Set([...html.matchAll(/"(\/assets\/[\w.-]+\?v=\w+)"/g)].map((found) => found[1]))];
  for (const asset of assets) if (!(await cache.match(asset))) await cache.add(asset);
  const kept = html.replace('id="app"', 'id="app" data-kept').replace('id="said"', 'id="said" hidden');
  const headers = { "content-type": "text/html; charset=utf-8", "content-security-policy": reply.headers.get("content-security-policy") };
  await cache.put(LIST, new Response(kept, { headers }));
  for (const request of await cache.keys()) {
    if (![LIST, ...assets].some((path) => request.url === origin + path)) await cache.delete(request);
  }
}

const keepAfresh = () => fetch(LIST).then(keep);

async function list(event) {
  const fresh = fetch(event.request);
  const copy = (reply) =>
    reply.type === "opaqueredirect" && event.request.method === "GET" ? caches.delete(CACHE) : reply.url && keep(reply.clone());
  event.waitUntil(fresh.then(copy).catch(() => {}));
  const kept = event.request.mode === "navigate" && event.request.method === "GET" && (await caches.match(LIST));
  if (!kept) return fresh;
  const late = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS, kept));
  return Promise.race([fresh.then((reply) => (reply.status >= 500 ? kept : reply)).catch(() => kept), late]);
}

/** With no signal, every other page leads to the list. */
async function page(request) {
  try {
    return await fetch(request);
  } catch (error) {
    if (await caches.match(LIST)) return Response.redirect(LIST);
    throw error;
  }
}

addEventListener("install", (event) =>
  event.waitUntil(
    keepAfresh()
      .catch(() => {})
      .then(() => skipWaiting()),
  ),
);
addEventListener("activate", (event) => event.waitUntil(clients.claim()));

addEventListener("fetch", (event) => {
  const { request } = event;
  const { pathname } = new URL(request.url);
  if (pathname === LIST) event.respondWith(list(event));
  else if (pathname.startsWith("/assets/")) event.respondWith(caches.match(request).then((kept) => kept ?? fetch(request)));
  else if (pathname === "/meals/check" && request.method === "POST") {
    // A restock ends on the list, by a redirect that this worker does not see.
    const fresh = fetch(request);
    event.waitUntil(fresh.then((reply) => reply.redirected && keep(reply.clone())).catch(() => {}));
    event.respondWith(fresh);
  } else if (request.mode === "navigate" && request.method === "GET" && !pathname.startsWith("/oauth")) event.respondWith(page(request));
});

// A notice that is sent twice has one tag, and so shows once.
addEventListener("push", (event) => {
  const { id, title, message, page } = event.data.json();
  event.waitUntil(registration.showNotification(title, { body: message, tag: id, icon: "/assets/icon-180.png", data: page }));
});

addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(clients.openWindow(event.notification.data));
});
