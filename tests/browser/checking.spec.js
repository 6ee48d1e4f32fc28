import { expect } from "@playwright/test";
import { chart, choose, file, LOCKS, open, saved, test } from "./support.js";

test("a typed rule is completed, counted as it is typed, and survives a reload @main", async ({ page, site }) => {
  await open(page, site, LOCKS);
  await page.getByRole("link", { name: "Check" }).click();
  const rule = page.getByLabel("Rule", { exact: true });
  await rule.pressSequentially("{fopen}, fcl");
  await expect(page.getByRole("list", { name: "Events that fit" })).toHaveText("fclose");
  await rule.press("Enter");
  await expect(page.getByText("Holds in 59 of 60")).toBeVisible();
  await rule.fill("{fopen}, fopen, {fclose}");
  await expect(page.getByRole("alert")).toContainText("stands unmarked");
  await page.reload();
  await expect(rule).toHaveValue("{fopen}, fopen, {fclose}");
});

test("saved rules check another log, and two logs compare", async ({ page, site }) => {
  await open(page, site, LOCKS);
  await expect(chart(page)).toContainText("fputs");
  await page.getByRole("button", { name: "Save", exact: true }).click();
  const rules = await saved(page, () => page.getByRole("button", { name: "Rules file" }).click());
  await choose(
    page,
    file("rules.json", rules),
    file(
      "next.log",
      "lock fopen fputs fclose unlock\nlock fputs fclose unlock\nlock fopen fputs crash fclose unlock\n",
    ),
  );
  await expect(page.getByText("Failed: 2 faults in 2 traces")).toBeVisible();
  await expect(page.getByRole("list", { name: "Findings" }).getByRole("link")).toHaveText([
    /“fopen” is missing/,
    /“crash” never happened/,
  ]);

  await choose(page, file("locks.txt", LOCKS));
  await expect(page.getByText("Checked 60 traces")).toBeVisible();
  await page.getByRole("button", { name: "Two logs" }).click();
  const [chooser] = await Promise.all([
    page.waitForEvent("filechooser"),
    page.getByRole("button", { name: "Choose the other log" }).click(),
  ]);
  await chooser.setFiles(file("other.txt", "lock fopen fputs unlock fclose\n".repeat(40)));
  await expect(page.getByRole("region", { name: "Differences" }).getByRole("link")).toHaveText([
    /59 of 60 in locks.txt, but 0 of 40 in other.txt/,
    /40 of 40 in other.txt, but 0 of 60/,
  ]);
});

const ORDERS = `case,shift,activity\n${Array.from({ length: 30 }, (_, order) => ["ask", "Order.hashCode", "pay"].map((step) => `${order},${order % 2},${step}\n`).join("")).join("")}`;

test("reading choices change the log, are saved as a file, and survive a reload", async ({ page, site }) => {
  await open(page, site, ORDERS, "orders.csv");
  const facts = page.getByRole("region", { name: "The log" });
  await page.getByRole("link", { name: "Change how it is read" }).click();
  await expect(page.getByRole("row", { name: "0,0,pay" })).toContainText("pay");
  await page.getByRole("button", { name: "Hide hashCode" }).click();
  await expect(facts).toContainText("30 hidden");
  await page.getByRole("button", { name: /^shift/ }).click();
  await expect(facts).toContainText("2 traces by shift");
  const settings = await saved(page, () => page.getByRole("button", { name: "Save these choices" }).click());
  await page.reload();
  await choose(page, file("orders.csv", ORDERS));
  await expect(facts).toContainText("2 traces by shift");
  await choose(page, file("copy.csv", ORDERS));
  await expect(facts).toContainText("30 traces by case");
  await choose(page, file("reading.json", settings));
  await expect(facts).toContainText("2 traces by shift");
});

test("an ambiguous date is asked about, and can be settled in the page", async ({ page, site }) => {
  await page.goto(site);
  await choose(page, file("dates.csv", "case,activity,time\n1,a,01/02/2026\n1,b,02/01/2026\n"));
  await page.getByRole("link", { name: "Choose how it is read" }).click();
  await page.getByLabel("Dates such as").selectOption("Day first");
  await expect(page.getByRole("region", { name: "The log" })).toContainText("dates.csv1 trace");
});
