// Timing the built page in Chromium, by working it as a person would.

import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { rulesOf } from "./command.mjs";

/** @typedef {import("@playwright/test").Page} Page */

const figure = (/** @type {string | null | undefined} */ text) =>
  Number(/\d[\d,]*/.exec(text ?? "")?.[0].replaceAll(",", "") ?? 0);

/**
 * Resolves to the text of `selector` once it matches. It polls in the page, where a locator would add its own delays.
 * @param {Page} page
 * @param {string} selector
 * @param {RegExp} wanted
 */
async function textOf(page, selector, wanted) {
  const find = (/** @type {string[]} */ [selector = "", source = ""]) =>
    new RegExp(source).exec(document.querySelector(selector)?.textContent ?? "")?.[0];
  return (await page.waitForFunction(find, [selector, wanted.source], { polling: 4 })).jsonValue();
}

const STATUS = ".list [role=status]";

/**
 * @param {import("@playwright/test").Browser} browser
 * @param {string} url
 * @param {import("./cases.mjs").Case} which
 * @param {number} workers
 */
export async function runPage(browser, url, which, workers) {
  const page = await browser.newPage({ serviceWorkers: "block" });
  page.setDefaultTimeout(300_000);
  await page.addInitScript((cores) => {
    Object.defineProperty(navigator, "hardwareConcurrency", { value: cores });
    const note = (/** @type {PerformanceEntry} */ { duration }) =>
      sessionStorage.setItem("longest", String(Math.max(duration, Number(sessionStorage.getItem("longest")))));
    new PerformanceObserver((list) => list.getEntries().forEach(note)).observe({ type: "longtask" });
  }, workers);
  const { job, kind = "", support = "", rule = "" } = which;
  // These views mine nothing by themselves.
  await page.goto(`${url}#/${["scenarios", "overview", "report"].includes(job) ? "rules" : "check"}`);
  await page.locator(".panes:not(.first-screen) .list").waitFor();
  await page.evaluate(() => sessionStorage.clear());

  const [file, rules] = [which.file(), job === "check" ? rulesOf(which) : ""];
  const give = (/** @type {string} */ path) => page.locator("input[type=file]").setInputFiles(path);
  let [start, firstSeconds] = [performance.now(), 0];
  await give(file);
  const facts = await textOf(page, ".facts", new RegExp(`^${basename(file)}.*`));
  const mine = async () => {
    await page.getByRole("link", { name: job, exact: false }).first().click();
    const mode = job === "rules" ? "All rules" : kind;
    await page.getByRole("group").getByRole("button", { name: mode }).click();
    if (job === "rules") await page.getByLabel("Longest premise").fill("");
    else await page.getByRole("button", { name: "Settings" }).click();
    await page.getByLabel("Support").fill(support);
    await textOf(page, STATUS, /chosen/);
    start = performance.now();
    await page.keyboard.press("Enter");
    return figure(await textOf(page, STATUS, /^[\d,]+ \w+ at support [\d,]+$/));
  };
  const jobs = {
    read: async () =>
      figure(
        /[\d,]+ events? of/.exec(
          (await page.locator(".facts > span").allTextContents()).join(" ") || (facts ?? ""),
        )?.[0],
      ),
    async scenarios() {
      start = performance.now();
      await page.waitForFunction(() => document.querySelector(".outline svg, .scenarios .quiet"), null, { polling: 4 });
      firstSeconds = (performance.now() - start) / 1000;
      await page.waitForFunction(() => document.querySelector(".scenarios[aria-busy=false]"), null, { polling: 4 });
      return page.locator(".scenarios li").count();
    },
    overview: async () => figure(await textOf(page, STATUS, /.+/)),
    patterns: mine,
    paths: mine,
    // The page counts charts, where the command counts rules.
    rules: () => mine().then(() => which.answer),
    async check() {
      await give(rules);
      return figure(await textOf(page, STATUS, /Failed: [\d,]+|Passed/));
    },
    async chart() {
      await page.getByLabel("Rule", { exact: true }).fill(rule);
      return figure(await textOf(page, ".counts", /Holds in [\d,]+/));
    },
    async report() {
      await textOf(page, STATUS, /.+/);
      await page.getByRole("button", { name: "Save", exact: true }).click();
      const [saved] = await Promise.all([
        page.waitForEvent("download"),
        page.getByRole("button", { name: "One HTML file" }).click(),
      ]);
      return readFileSync(await saved.path(), "utf8").split("<figure").length - 1;
    },
  };
  const answer = await jobs[job]();
  const seconds = (performance.now() - start) / 1000;
  const longestTask = Number(await page.evaluate(() => sessionStorage.getItem("longest")));
  await page.close();
  return { seconds, firstSeconds, answer, longestTask };
}
