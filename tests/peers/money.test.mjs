// A bank statement, from the upload to the budget, on a phone.
import assert from "node:assert/strict";
import { test } from "node:test";
import { press, see, seriousViolations, signedIn, tool } from "./chromium.mjs";
import { dayFromNow, served } from "./support.mjs";

test("a statement that could be read two ways is asked about once, and a payee keeps its category", async (t) => {
  const home = await served(t, ["--timezone", "UTC"]);
  const page = await signedIn(t, home);
  const today = dayFromNow(0);
  const upload = async (...rows) => {
    const buffer = Buffer.from(["Date,Description,Amount", ...rows.map((row) => `${today},${row}`)].join("\n"));
    await page.goto("/import");
    await page.getByLabel("File", { exact: true }).setInputFiles({ name: "card.csv", mimeType: "text/csv", buffer });
    await press(page, "Read the file");
  };
  const booked = () =>
    tool(home, "budget_get", { month: today.slice(0, 7) })
      .expenses.map(({ note, amount, category }) => `${note}, ${amount}, ${category}`)
      .sort();

  await upload("CORNER BAKERY,12.40", "TOY SHOP,30.00", "J SMITH,-50.00");
  await see(page, "I can't tell which amounts are spending.");
  assert.deepEqual(await seriousViolations(page), []);
  await page.getByLabel("Spending is").selectOption("Positive");
  await press(page, "Read it this way");
  await see(page, "$42.40 going out and $50 coming in");
  await press(page, "Leave out: TOY SHOP");
  await page.getByRole("button", { name: "Put back: TOY SHOP" }).waitFor();
  assert.deepEqual(await seriousViolations(page), []);
  assert.deepEqual(booked(), []);
  await press(page, "Confirm");
  await page.getByRole("link", { name: "Close this message" }).click();

  const bakery = page.getByRole("listitem").filter({ hasText: "CORNER BAKERY" });
  await bakery.locator("summary").click();
  assert.deepEqual(booked(), ["CORNER BAKERY, 12.4, other"]);
  await bakery.getByLabel("Category").fill("treats");
  await press(bakery, "Save");
  await press(page, "Confirm");
  await see(page, "From now on, Corner bakery goes under treats.");

  await upload("CORNER BAKERY 17,3.10", "FLORIST,9.00", "A JONES,-20.00");
  await see(page, "Under treats");
  await press(page, "Confirm");
  await see(page, "I recorded 2 expenses");
  assert.deepEqual(booked(), ["CORNER BAKERY 17, 3.1, treats", "CORNER BAKERY, 12.4, treats", "FLORIST, 9, other"]);
});
