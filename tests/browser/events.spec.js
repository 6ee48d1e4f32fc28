import { expect } from "@playwright/test";
import { chart, choose, file, firstRule, LOCKS, open, test } from "./support.js";

const row = (order, step, second) =>
  `${order},${step},2026-03-01 10:${String(order).padStart(2, "0")}:0${second},${40 + second},${order === 7 ? 503 : 200},${order % 3 ? "EU" : "US"},t${order % 2}\n`;
const rows = (order) => ["ask", "pay", "ship"].slice(0, order === 7 ? 2 : 3).map((step, nth) => row(order, step, nth));
const ORDERS = `case,activity,time,duration_ms,status,region,thread\n${Array.from({ length: 60 }, (_, order) => rows(order).join("")).join("")}`;

async function loadRules(page, text) {
  const [chooser] = await Promise.all([
    page.waitForEvent("filechooser"),
    page.getByRole("button", { name: "Open a rules file" }).click(),
  ]);
  await chooser.setFiles(file("rules.txt", text));
}

test("the evidence shows an event's time, duration, outcome and fields", async ({ page, site }) => {
  await open(page, site, ORDERS, "orders.csv");
  await firstRule(page);
  const event = page.getByRole("region", { name: "The event" });
  for (const fact of ["2026-03-01 10:07:01 (1 s after", "Duration41 ms", "status 503", "regionEU"])
    await expect(event).toContainText(fact);
  await page.getByRole("button", { name: /ask.*10:07:00 · 40 ms · 503/ }).click();
  await expect(event).toContainText("Duration40 ms");
});

test("a filter is a chip, and neither it nor another key starts a new reading", async ({ page, site }) => {
  await open(page, site, ORDERS, "orders.csv");
  const facts = page.getByRole("region", { name: "The log" });
  await page.getByRole("link", { name: "Change how it is read" }).click();
  let workers = 0;
  page.on("worker", () => workers++);
  await page.getByLabel("whose field").selectOption("region");
  await page.getByLabel("has the value").fill("us");
  await page.getByRole("button", { name: "Add filter" }).click();
  await expect(facts).toContainText("20 traces by case");
  await page.getByLabel("no earlier than").fill("10:30");
  await page.keyboard.press("Enter");
  await expect(facts).toContainText("50 traces left out");
  await page.getByRole("link", { name: "See the rules" }).click();
  await expect(page.getByText("All 10 traces follow")).toBeVisible();
  await facts.getByRole("button", { name: "Remove the filter region=us" }).click();
  await expect(page.getByText("All 30 traces follow")).toBeVisible();
  await facts.getByRole("button", { name: "Remove the filter since" }).click();
  await page.getByRole("link", { name: "Change how it is read" }).click();
  await page.getByLabel("Trace key").fill("thread+region");
  await page.keyboard.press("Enter");
  await expect(facts).toContainText("4 traces by thread+region");
  expect(workers).toBe(0);
});

test("messages name the page's controls, and a check passes only what it checked", async ({ page, site }) => {
  await page.goto(site);
  await choose(page, file("dates.csv", "case,activity,time\n1,a,01/02/2026\n1,b,02/01/2026\n"));
  await expect(page.getByRole("alert")).toContainText("Choose with “Dates such as 01/02/03”");

  await choose(page, file("locks.log", LOCKS));
  await expect(chart(page)).toContainText("fputs");
  await page.getByRole("link", { name: "Check" }).click();
  await page.getByLabel("Rule", { exact: true }).fill("{lokc}, unlock");
  await expect(page.getByText("Did you mean “lock”")).toBeVisible();
  await page.getByRole("button", { name: "Rules file" }).click();
  await loadRules(page, "{lokc}, unlock");
  await expect(page.getByRole("alert")).toContainText("can never trigger");
  await loadRules(page, "{lock}, unlock");
  await expect(page.getByRole("status")).toContainText("Passed");
  await choose(page, file("a.log", LOCKS), file("b.bin", "\0\x01\x02".repeat(99)));
  await expect(page.getByRole("status")).toContainText("Incomplete");
  await expect(page.getByText("Passed")).toHaveCount(0);
});

test("a long check can be stopped, and the log stays open", async ({ page, site }) => {
  await open(page, site, Array.from({ length: 100_000 }, (_, trace) => `a b c d e u${trace}\n`).join(""));
  await page.getByRole("link", { name: "Check" }).click();
  await page.getByRole("button", { name: "Rules file" }).click();
  await loadRules(page, "{a}, b, c, d, e\n".repeat(20_000));
  await page.getByRole("region", { name: "The log" }).getByRole("button", { name: "Stop" }).click();
  await expect(page.getByRole("alert")).toHaveText("Checking was stopped.");
  await page.getByRole("button", { name: "One rule" }).click();
  await page.getByLabel("Rule", { exact: true }).fill("{a}, b");
  await expect(page.getByText("Holds in 100,000 of 100,000")).toBeVisible();
});
