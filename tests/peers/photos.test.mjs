import assert from "node:assert/strict";
import { test } from "node:test";
import { press, see, signedIn } from "./chromium.mjs";
import { served } from "./support.mjs";

const widthOf = (photo) => photo.evaluate((image) => image.decode().then(() => image.naturalWidth));

test("a photo from the phone shows on its recipe and in a card, and what is no picture is refused", async (t) => {
  const home = await served(t);
  const page = await signedIn(t, home);
  await page.goto("/recipe?name=fajita");
  const screenshot = await page.screenshot({ clip: { x: 0, y: 0, width: 120, height: 80 }, scale: "css" });
  await page.getByText("Add a photo").click();
  const field = page.getByLabel("Take or choose a photo");

  await field.setInputFiles({ name: "notes.jpg", mimeType: "image/jpeg", buffer: Buffer.from("no picture") });
  await press(page, "Save the photo");
  await see(page, "not a JPEG, PNG or WebP picture");

  await field.setInputFiles({ name: "dinner.png", mimeType: "image/png", buffer: screenshot });
  await page.waitForFunction(() => document.querySelector("[type=file]").files[0].name === "photo.jpg");
  await press(page, "Save the photo");
  assert.equal(await widthOf(page.locator("img.dish")), 120);

  await page.goto("/device");
  await page.getByRole("textbox", { name: "Say something" }).fill("What's for dinner tomorrow?");
  await page.keyboard.press("Enter");
  assert.equal(await widthOf(page.frameLocator("iframe[sandbox=allow-scripts]").locator("img.photo")), 120);
});
