import { expect } from "@playwright/test";
import { firstRule, LOCKS, open, test } from "./support.js";

test("a student completes a lesson, and the progress stays @main", async ({ page, site }) => {
  await page.goto(`${site}#/learn`);
  await page.getByRole("link", { name: "Strict and weak order" }).click();
  const [predict, write] = [0, 1].map((nth) => page.locator(".exercise").nth(nth));
  await predict.getByRole("button", { name: "satisfied", exact: true }).click();
  await expect(predict).toContainText("Not quite. It is unfinished.");
  await predict.getByText("Step through the counterexample").click();
  await expect(predict.getByLabel("Traces")).toHaveValue("request reply query");
  await predict.getByRole("button", { name: "unfinished", exact: true }).click();
  await write.getByLabel("Your trace").fill("lock write write unlock");
  await page.keyboard.press("Enter");
  await expect(page.getByText("Lesson complete.")).toBeVisible();
  await page.goto(`${site}#/learn`);
  await page.reload();
  await expect(page.getByRole("link", { name: "Strict and weak order" })).toContainText("done");
});

test("the playground judges as you type, steps, and is edited by clicks", async ({ page, site }) => {
  await page.goto(`${site}#/play`);
  await page.getByLabel("Chart:").fill("{a}, b, c");
  await page.getByLabel("Traces").fill("a b");
  const verdict = page.locator(".verdicts tbody td").nth(1);
  await expect(verdict).toContainText("unfinished");
  await page.getByText("Change the chart by clicking").click();
  await page.getByRole("button", { name: "c is hot" }).click();
  await expect(verdict).toContainText("left at a cold step");
  await page.locator(".chip", { hasText: /^c$/ }).click();
  await expect(verdict).toContainText("satisfied");
  await page.getByRole("button", { name: "Step", exact: true }).click();
  await expect(page.locator(".narration")).toHaveText("“a” completes the prechart, so the main chart is now owed.");
});

test("a teacher's exercise opens from its link @main", async ({ page, browser, site }) => {
  await page.goto(`${site}#/play`);
  await page.getByRole("button", { name: "Make an exercise" }).click();
  await page.getByLabel("The student must").selectOption("write a trace");
  await page.getByLabel("Wording").fill("Break the <machine>.");
  await page.getByRole("button", { name: "Get the link" }).click();
  const [link, student] = [
    await page.getByRole("textbox", { name: "Link", exact: true }).inputValue(),
    await (await browser.newContext()).newPage(),
  ];
  await student.goto(link);
  await expect(student.getByText("Break the <machine>.")).toBeVisible();
  await student.getByLabel("Your trace").fill("insertCard dispense");
  await student.getByRole("button", { name: "Check" }).click();
  await expect(student.getByText("Right.")).toBeVisible();
});

test("a mined rule opens in the playground with its violation", async ({ page, site }) => {
  await open(page, site, LOCKS);
  await firstRule(page);
  await expect(page.getByRole("complementary")).toContainText("fclose");
  await page.getByRole("button", { name: "Open in the playground" }).click();
  await expect(page.getByLabel("Chart:")).toHaveValue("{lock}, fopen, fputs, fclose, unlock");
  await expect(page.locator(".narration")).toContainText("violated. The premise has happened, but “fclose” is missing");
});
