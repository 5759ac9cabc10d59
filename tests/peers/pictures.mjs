// Makes the README's pictures from the demo household. Run `cargo build`, and then `node pictures.mjs` here.
import { join } from "node:path";
import { test } from "node:test";
import { press, see, signedIn, tool } from "./chromium.mjs";
import { root, served } from "./support.mjs";

const PHONE = { width: 390, height: 780 };
const GAP = 10;
const picture = (name) => ({ path: join(root, "docs/pictures", name) });
const demo = (t) => served(t, ["--demo"], ["--now", "2027-03-10T01:00:00Z"]);

test("Today, on a tablet", async (t) => {
  const page = await signedIn(t, await demo(t), { viewport: { width: 1180, height: 840 } });
  await page.screenshot(picture("today.png"));
});

test("the main job, on a phone", async (t) => {
  const home = await demo(t);
  const page = await signedIn(t, home, { viewport: PHONE, colorScheme: "dark" });
  const screens = [];
  await page.getByLabel("Tell Steward").fill("Make sure we have everything for dinner the next two nights");
  await press(page, "Send");
  await see(page, "You said");
  screens.push(await page.screenshot());
  await page.goto("/meals/check");
  screens.push(await page.screenshot());
  const { previewToken } = tool(home, "restock_for_meals", { dry_run: true });
  tool(home, "restock_for_meals", { expected_token: previewToken });
  await page.goto("/shopping");
  screens.push(await page.screenshot());

  const sheet = await page.context().newPage();
  await sheet.setViewportSize({ width: screens.length * (PHONE.width + GAP) - GAP, height: PHONE.height });
  const images = screens.map((screen) => `<img src="data:image/png;base64,${screen.toString("base64")}">`);
  await sheet.setContent(`<body style="margin: 0; display: flex; gap: ${GAP}px; background: gray">${images.join("")}`);
  await sheet.screenshot(picture("phone.png"));
});
