import { expect } from "@playwright/test";
import { chart, choose, file, LOCKS, ORDERS, open, saved, test } from "./support.js";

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

const STEPS = ["Order received", "Payment captured", "Order shipped"];
const orders = (stepsOf) =>
  Array.from({ length: 200 }, (_, order) =>
    stepsOf(order).map((step, nth) => {
      const time = new Date(Date.UTC(2026, 2, 1) + order * 9000 + nth * 5).toISOString();
      return `${time} INFO ${step} order=${1000 + order}${nth === 0 ? ` region=eu-${order % 20}` : ""}\n`;
    }),
  )
    .flat()
    .join("");
const GOOD = orders(() => STEPS);
const FAULTY = `${orders((order) => (order % 20 === 2 ? [STEPS[0], STEPS[2]] : order === 7 ? [...STEPS, "Gift wrapped"] : STEPS))}panic: out of cheese\n`;

test("a check groups its findings, says why, and learns what is normal", async ({ page, site }) => {
  await open(page, site, GOOD);
  await expect(chart(page)).toContainText("Payment captured");
  await page.getByRole("button", { name: "Save", exact: true }).click();
  const rules = await saved(page, () => page.getByRole("button", { name: "Rules file" }).click());
  await choose(page, file("rules.json", rules), file("next.log", FAULTY));
  await expect(page.getByText("Failed: 12 faults in 11 traces and outside them")).toBeVisible();
  const groups = page.getByRole("list", { name: "Findings" }).getByRole("link");
  await expect(groups).toHaveText([
    /panic: out of cheese/,
    /10.*“Payment captured” is missing/,
    /“Gift wrapped” never/,
  ]);
  const evidence = page.getByRole("complementary");
  await expect(page.getByRole("region", { name: "Raw lines" })).toContainText("panic: out of cheese");

  await groups.nth(1).click();
  await expect(page.getByText("All 10 have region = eu-2, against none of the 189 others.")).toBeVisible();
  await expect(chart(page)).toContainText("a step is missing");
  await evidence.getByRole("button", { name: "Next finding" }).click();
  await expect(evidence.getByRole("region", { name: "Raw lines" })).toContainText("order=1022");
  await page.getByRole("button", { name: "Show the rule" }).click();
  await expect(evidence).toContainText("Payment captured expected here");
  await expect(evidence).toContainText("2 of 10");

  await page.getByRole("button", { name: "This is normal" }).click();
  await expect(page.getByText("Failed: 2 faults")).toBeVisible();
  const updated = await saved(page, () => page.getByRole("button", { name: "Save them" }).click());
  expect(JSON.parse(updated).normal).toContain("missing: Payment captured");
  await page.getByRole("button", { name: "Undo" }).click();
  await expect(page.getByText("Failed: 12 faults")).toBeVisible();
  expect(String(await saved(page, () => page.getByRole("button", { name: "JUnit" }).click()))).toContain("<failure");

  await choose(page, file("good.log", GOOD));
  await expect(page.getByRole("status").filter({ hasText: "Passed: checked 200 traces" })).toBeVisible();
});

test("two logs compare in one chart, and then by their faults and rules", async ({ page, site }) => {
  await open(page, site, LOCKS, "locks.txt");
  await page.getByRole("link", { name: "Check", exact: true }).click();
  await page.getByRole("button", { name: "Two logs" }).click();
  const compare = async (name, text) => {
    const [chooser] = await Promise.all([
      page.waitForEvent("filechooser"),
      page.getByRole("button", { name: "Choose the other log" }).click(),
    ]);
    await chooser.setFiles(file(name, text));
    await expect(page.getByRole("link", { name: `A is locks.txt, and B is ${name}` })).toBeVisible();
  };
  await compare("other.txt", "lock fopen fputs unlock fclose\n".repeat(40));
  const rules = page.getByRole("list", { name: "Rules that B does not keep" }).getByRole("link");
  await expect(rules).toHaveText([/59 of 60 in A, but 0 of 40 in B/]);
  await page.getByRole("list", { name: "Faults in B" }).getByRole("link").click();
  await expect(page.getByRole("heading", { level: 1 })).toContainText("unlock comes before fclose");

  await compare("third.txt", `${LOCKS}lock fopen fputs fsync fclose unlock\n`);
  await expect(chart(page)).toContainText(/fsync\s*only in B/);
  await expect(page.getByRole("list", { name: "Steps" })).toHaveText("“fsync” is only in B, in 1 of 61 traces");
});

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
  await page.getByRole("button", { name: "Forget them" }).click();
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
