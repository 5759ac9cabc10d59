// A real browser on the console. Any page error, or any request to another origin, fails the test.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";

const executablePath = process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
const args = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"];
const browser = await chromium.launch({ executablePath, args });
after(() => browser.close());

const axeSource = readFileSync(join(import.meta.dirname, "node_modules/axe-core/axe.min.js"), "utf8");

export async function openPage(t, origin, options = {}) {
  const context = await browser.newContext({ baseURL: origin, viewport: { width: 390, height: 800 }, ...options });
  const faults = [];
  context.on("request", (request) => new URL(request.url()).origin === origin || faults.push(`request to ${request.url()}`));
  context.on("weberror", (error) => faults.push(error.error().stack));
  // Refusals are pages with a 4xx status, and some tests cut the network; neither is a fault.
  context.on("console", (message) => message.type() === "error" && !/^Failed to load/.test(message.text()) && faults.push(message.text()));
  context.setDefaultTimeout(15_000);
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  return context.newPage();
}

export async function signedIn(t, home, options) {
  const page = await openPage(t, home.origin, options);
  await page.goto(home.steward("sign-in", "--url", home.origin));
  await press(page, "Open the console");
  await page.locator("#app").waitFor();
  return page;
}

/** A device that an adult pairs, for one member. */
export async function paired(t, home, adult, member, options) {
  await adult.goto("/settings/access");
  await adult.getByText("Pair a device").click();
  await adult.getByLabel("Its name").fill(`${member}'s phone`);
  await adult.getByLabel("Used by").selectOption(member);
  await press(adult, "Show the QR code");
  const phone = await openPage(t, home.origin, options);
  await phone.goto(await adult.getByLabel("Or open this link on it").inputValue());
  await press(phone, "Pair");
  await phone.locator("#app").waitFor();
  return phone;
}

const DOUBLE_TAP_MS = 550;
let pressedAt = 0;

/** No sooner than a person could, since the console takes two quick presses in one place for a double tap. */
export async function press(within, name) {
  await sleep(Math.max(0, pressedAt + DOUBLE_TAP_MS - performance.now()));
  await within.getByRole("button", { name }).click();
  pressedAt = performance.now();
}

export const see = (within, text) => within.getByText(text).filter({ visible: true }).first().waitFor();
export const tool = (home, name, input = {}) => JSON.parse(home.steward("call", name, JSON.stringify(input)));

export async function seriousViolations(frame) {
  await frame.evaluate(axeSource);
  const { violations } = await frame.evaluate(() => axe.run({ iframes: false }));
  const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
  return serious.map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 200)} ${nodes[0].failureSummary}`);
}
