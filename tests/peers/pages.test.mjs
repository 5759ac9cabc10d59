// Every page that the menu and its links lead to, in a full household and in an empty one.
import assert from "node:assert/strict";
import { test } from "node:test";
import { paired, seriousViolations, signedIn, tool } from "./chromium.mjs";
import { dayFromNow, restoreSubscription, served } from "./support.mjs";

const MARKUP = `<script>alert("x")</script><b id=leak>${"W".repeat(50)}`;
const IN_ANY_HOUSEHOLD = ["/calendar", "/calendar/others", "/notifications", "/missed"];

function fill(home) {
  const edit = (name, ...edits) => tool(home, name, { edits });
  restoreSubscription(home, { name: MARKUP, title: MARKUP, day: dayFromNow(1), trouble: { last_read: null, why: MARKUP } });
  edit("members_update", { op: "add", name: MARKUP, role: "child", allergies: [MARKUP] });
  edit("recipes_update", { op: "save", name: MARKUP, servings: 2, ingredients: [`2 ${MARKUP}`], steps: [MARKUP] });
  edit("mealplan_update", { op: "set", date: "tomorrow", slot: "lunch", recipe: MARKUP });
  edit("pantry_update", { op: "set", name: MARKUP, quantity: 1, low_at: 2, expires: "tomorrow", location: MARKUP });
  edit("chores_update", { op: "add", name: MARKUP, due: "yesterday", assignees: [MARKUP] });
  edit("reminders_update", { op: "add", text: MARKUP, minutes: 90 });
  // The first on the calendar, so it is the one whose page is opened.
  edit("events_update", { op: "add", title: MARKUP, start: "today", repeat: "weekly", members: [MARKUP], location: MARKUP });
  edit("bills_update", { op: "add", name: MARKUP, amount: 12345.67, due: "yesterday" });
  edit("expenses_update", { op: "add", amount: 700, category: "groceries", note: MARKUP, paid_by: MARKUP, split: ["Sam"] });
  tool(home, "dinner_start", { serve_at: "tomorrow 19:00", recipes: [MARKUP, "herb"], cooks: [MARKUP, "Sam"] });
  tool(home, "dinner_step", { step: "1.1", op: "start" });
  tool(home, "groceries_add", { name: MARKUP });
  tool(home, "settings_update", { name: MARKUP });
  edit("members_update", { op: "remove", name: MARKUP });
  home.steward("token", "--label", MARKUP);
}

async function crawl(page, check) {
  const found = new Map([["/", "/"]]);
  for (const [path, address] of found) {
    assert.equal((await page.goto(address)).status(), 200, address);
    for (const link of await page.$$eval("a[href^='/']:not([download], [href^='/export'])", (links) =>
      links.map((a) => [a.pathname, a.href]),
    )) {
      if (!found.has(link[0])) found.set(...link);
    }
    await check(path);
  }
  return [...found.keys()];
}

async function checkLook(page, path) {
  assert.equal(await page.locator("#leak").count(), 0, path);
  for (const isUnfolded of [false, true]) {
    await page.$$eval("details", (all, open) => all.map((details) => Object.assign(details, { open }).open), isUnfolded);
    for (const width of [1280, 430, 390, 360]) {
      await page.setViewportSize({ width, height: 800 });
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width, `${path} scrolls sideways`);
    }
  }
  for (const [colorScheme, width] of [
    ["light", 390],
    ["dark", 1280],
  ]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    assert.deepEqual(await seriousViolations(page), [], `${path}, ${colorScheme}`);
  }
}

async function checkAll(page, expected) {
  const paths = await crawl(page, (path) => checkLook(page, path));
  for (const path of expected) assert.ok(paths.includes(path), `nothing leads to ${path}`);
  assert.ok(paths.length >= 21 + expected.length);
}

test("every page of a full household fits, reads and keeps markup as text", { timeout: 600_000 }, async (t) => {
  const home = await served(t);
  fill(home);
  const page = await signedIn(t, home, { reducedMotion: "reduce" });
  await checkAll(page, [...IN_ANY_HOUSEHOLD, "/calendar/event"]);
});

test("every page of an empty household does too", { timeout: 600_000 }, async (t) => {
  const page = await signedIn(t, await served(t, ["--timezone", "UTC"]), { reducedMotion: "reduce" });
  await checkAll(page, IN_ANY_HOUSEHOLD);
});

test("so does every page that a child's phone links to", { timeout: 600_000 }, async (t) => {
  const home = await served(t);
  const phone = await paired(t, home, await signedIn(t, home), "Leo", { reducedMotion: "reduce" });
  const paths = await crawl(phone, (path) => checkLook(phone, path));
  for (const path of ["/calendar", "/chores", "/notifications"]) assert.ok(paths.includes(path), `nothing leads to ${path}`);
});

test("a page with all of its assets is under 100 KB as it is sent", async (t) => {
  const home = await served(t);
  const page = await signedIn(t, home, { serviceWorkers: "block" });
  const network = await page.context().newCDPSession(page);
  await network.send("Network.enable");
  await network.send("Network.setCacheDisabled", { cacheDisabled: true });
  const sizes = [];
  await crawl(page, async () => {
    const entries = () => [...performance.getEntriesByType("navigation"), ...performance.getEntriesByType("resource")];
    const loaded = await page.evaluate(`(${entries})().map((entry) => entry.transferSize)`);
    assert.ok(loaded.length >= 5 && !loaded.includes(0));
    sizes.push(loaded.reduce((sum, size) => sum + size));
  });
  t.diagnostic(`the largest page and its assets: ${Math.max(...sizes)} bytes`);
  assert.ok(Math.max(...sizes) < 100_000);
});
