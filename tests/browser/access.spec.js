// Every view, for accessibility and at a phone's width.

import { readFileSync } from "node:fs";
import AxeBuilder from "@axe-core/playwright";
import { expect } from "@playwright/test";
import { test } from "./support.js";

const link = (name) => readFileSync(`tests/fixtures/v1/${name}.link`, "utf8").trim();

/** Each view's address, and something that shows when it is ready. */
const VIEWS = {
  rules: ".outline [data-node]",
  "rules?scenario=0&set=0": ".raw div",
  "rules?id=0": ".raw div",
  "traces?trace=57": ".outline [data-node]",
  "traces?trace=57&over=1": ".detail",
  "rules?list=suspects": ".suspects li",
  patterns: ".raw div",
  paths: "[data-node]",
  "paths?id=0": ".raw div",
  check: "textarea",
  "check?tab=file": ".empty",
  "check?tab=compare": ".empty",
  read: ".preview td",
  learn: ".lessons",
  "learn/hot-and-cold": ".givens svg",
  "learn/how-the-miners-work": ".lab svg",
  play: ".attempts td",
  [`s/${link("chart")}`]: "svg",
  [`s/${link("exercise")}`]: "svg",
  [`embed/${link("chart")}`]: "svg",
};

async function expectUsable(page, view) {
  const { violations } = await new AxeBuilder({ page }).analyze();
  const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
  expect
    .soft(
      serious.map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 200)}`),
      view,
    )
    .toEqual([]);
  expect
    .soft(await page.evaluate(() => document.documentElement.scrollWidth - innerWidth), view)
    .toBeLessThanOrEqual(0);
}

for (const [colorScheme, width] of [
  ["light", 1440],
  ["dark", 390],
]) {
  test(`every view passes axe and fits, ${colorScheme} at ${width} px`, async ({ page, site }) => {
    test.slow();
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 850 });
    for (const [view, ready] of Object.entries(VIEWS)) {
      await page.goto(`${site}#/${view}`);
      await page.locator(ready).first().waitFor();
      await expectUsable(page, view);
    }
    await page.goto(`${site}#/rules`);
    await page.getByRole("button", { name: "Settings" }).click();
    await expectUsable(page, "settings");
    await page.getByRole("button", { name: "Share" }).click();
    await page.getByRole("textbox", { name: "Link", exact: true }).waitFor();
    await expectUsable(page, "share");
  });
}
