// Nothing of the user's is lost.

import { expect } from "@playwright/test";
import { exportChart, toLink, toSharedFile } from "../../www/package/node.mjs";
import { bar, chart, choose, file, firstRule, give, LOCKS, ORDERS, open, press, test, view } from "./support.js";

test("what was typed is one step away after something takes its place", async ({ page, site }) => {
  await open(page, site, LOCKS);
  await page.goto(`${site}#/play`);
  await page.getByLabel("Chart: {premise}").fill("{mine}, too");
  await view(page, "Check");
  await page.getByLabel("Rule", { exact: true }).fill("{fputs}, unlock");
  await view(page, "Rules");
  await firstRule(page);
  await press(page, "Edit rule");
  await press(page, "Open in the playground");
  await expect(page.getByLabel("Chart: {premise}")).toHaveValue(/fopen/);
  await page.reload();
  await press(page, "Earlier playgrounds");
  await press(page, "{mine}, too");
  await expect(page.getByLabel("Chart: {premise}")).toHaveValue("{mine}, too");
  await view(page, "Check");
  await press(page, "Earlier rules");
  await press(page, "{fputs}, unlock");
  await expect(page.getByLabel("Rule", { exact: true })).toHaveValue("{fputs}, unlock");
});

test("a drop opens a log, a stray paste asks first, and a pasted link opens its chart @main", async ({
  page,
  site,
}) => {
  await page.goto(site);
  await give(page, "paste", { text: "ask answer\n".repeat(20) });
  await expect(bar(page)).toContainText("20 traces");
  await give(page, "drop", { files: [file("locks.log", LOCKS)] });
  await expect(bar(page)).toContainText("60 traces");
  await give(page, "paste", { text: "oops" });
  await expect(page.getByText("Open what you pasted in place of locks.log?")).toBeVisible();
  await expect(bar(page)).toContainText("locks.log");
  await press(page, "Open it");
  await expect(bar(page)).toContainText("1 trace");
  await give(page, "paste", { text: `https://example.org/#/s/${toLink({ charts: [{ rule: "{knock}, enter" }] })}\n` });
  await expect(chart(page)).toContainText("knock");
});

test("two tabs add to one progress, and a lesson opens at its top on a phone", async ({ page, site, context }) => {
  const other = await context.newPage();
  for (const tab of [page, other]) await tab.goto(`${site}#/learn`);
  const first = (tab) => tab.getByRole("listitem").first();
  const before = await first(page).textContent();
  const lesson = (await first(page).getByRole("link").getAttribute("href")).split("/").at(-1);
  await other.evaluate((name) => localStorage.setItem("tracelore.1.solved", JSON.stringify({ [name]: [0] })), lesson);
  await expect(first(page)).not.toHaveText(before);

  await page.setViewportSize({ width: 390, height: 700 });
  await first(page).getByRole("link").click();
  await page.getByRole("link", { name: /^Next: / }).click();
  await expect(page.getByRole("heading", { level: 1, name: /^2\./ })).toBeInViewport();
});

test("reading choices add up, outlast a mistake, and go with the log's shape", async ({ page, site }) => {
  await open(page, site, ORDERS, "orders.csv");
  await page.goto(`${site}#/read`);
  const start = page.getByLabel("A new trace begins");
  await start.fill("(ask");
  await start.press("Enter");
  await expect(page.getByRole("alert")).toBeVisible();
  await page.getByLabel("Trace key").focus();
  await expect(start).toHaveValue("(ask");

  await page.getByLabel("Trace key").fill("shift");
  await page.evaluate(() => {
    document.activeElement.blur();
    [...document.querySelectorAll("label")].find((label) => label.textContent.includes("Keep addresses")).click();
  });
  await expect(bar(page)).toContainText("2 traces by shift");
  await expect(page.getByLabel("Keep addresses")).toBeChecked();

  await choose(page, file("orders.csv", LOCKS.slice(0, ORDERS.length)));
  await expect(bar(page)).toContainText("by line");
  await choose(page, file("export (2).csv", `${ORDERS}30,0,ask\n`));
  await expect(bar(page)).toContainText("2 traces by shift");
  await press(page, "Forget them");
  await expect(bar(page)).toContainText("31 traces by case");
});

test("drops on Check keep the log; rules, a comparison and a title outlast a reload @main", async ({ page, site }) => {
  await page.goto(`${site}#/check?tab=file`);
  await expect(bar(page)).toContainText("shop-spans");
  await give(page, "drop", { files: [file("mine.txt", "# Locks\n{fopen}, fclose\n")] });
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(
    "Now drop or open a log, to check it against mine.txt.",
  );
  await page.reload();
  await expect(page.getByRole("heading", { level: 1 })).toContainText("mine.txt");
  await give(page, "drop", { files: [file("a.log", LOCKS)] });
  await expect(page.getByText("Failed: 1 fault")).toBeVisible();

  await press(page, "Two logs");
  await give(page, "drop", { files: [file("b.log", `${LOCKS}lock fsync unlock\n`)] });
  await expect(chart(page)).toContainText("only in B");
  await expect(bar(page)).toContainText("a.log");
  await view(page, "Traces");
  await page.goBack();
  await press(page, "Share");
  await page.getByLabel("Title").fill("Before and after");
  await page.reload();
  await expect(page.getByRole("link", { name: "A is a.log, and B is b.log" })).toBeVisible();
  await press(page, "Share");
  await expect(page.getByLabel("Title")).toHaveValue("Before and after");
});

test("a picture opens after a file of three charts, and after a reload", async ({ page, site }) => {
  await page.goto(site);
  await choose(
    page,
    file("three.json", toSharedFile({ charts: ["{a}, b", "{c}, d", "{e}, f"].map((rule) => ({ rule })) })),
  );
  await press(page, "3");
  await choose(page, file("one.svg", exportChart({ rule: "{knock}, enter" }, "svg")));
  await expect(chart(page)).toContainText("knock");
  await page.reload();
  await expect(chart(page)).toContainText("knock");
});
