import { writeFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { findProgram } from "../../www/tools/toolchain.mjs";
import { LOCKS, send, test } from "../browser/support.js";
import { startWebKit } from "./driver.js";

test("the main flows work in WebKit", async ({ site }, info) => {
  const outputPath = (name) => info.outputPath(name);
  test.skip(!findProgram("WebKitWebDriver") || !findProgram("xvfb-run"), "It needs webkit2gtk-driver and xvfb.");
  const page = await startWebKit();
  try {
    await page.go(site);
    await page.click("2 traces differ");
    await page.shows("commit expected here");

    await page.run(send, ["paste", "ask answer\n".repeat(20), []]);
    await page.shows("20 traces by line");
    writeFileSync(outputPath("chosen.log"), "knock enter\n".repeat(30));
    await page.type("//input[@type='file']", outputPath("chosen.log"));
    await page.shows("30 traces by line");
    await page.run(send, ["drop", "", [["good.log", "lock fopen fputs fclose unlock\n".repeat(50)]]]);
    await page.shows("All 50 traces");
    await page.click("Check");
    await page.click("Rules file");
    await page.click("Use this log's rules");
    await page.shows("Passed: checked 50 traces");
    await page.run(send, ["drop", "", [["next.log", LOCKS]]]);
    await page.shows("fclose is missing after fputs.");
    await page.shows("In the file");

    await page.click("Paths");
    await page.shows("Where traces go");
    await page.click("Rules");
    await page.shows("1 trace differs");
    await page.click("Share");
    const link = () => page.run(() => document.querySelector("dialog input[readonly]")?.value ?? "");
    await expect.poll(link).toContain("#/s/");
    await page.go(await link());
    await page.reload();
    await page.resize(450, 900);
    await page.shows("missing in 1");
    const overflow = () =>
      page.run(() => document.querySelector(".canvas").scrollWidth - document.querySelector(".canvas").clientWidth);
    await expect.poll(overflow).toBe(0);
    writeFileSync(outputPath("link.png"), await page.screenshot());

    await page.go(`${site}#/play`);
    await page.shows("violated");
  } finally {
    await page.close();
  }
});
