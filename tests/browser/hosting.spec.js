import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect } from "@playwright/test";
import { serve } from "../../benches/browser.mjs";
import { chart, choose, file, LOCKS, open, test } from "./support.js";

test("the first chart costs under 700 kB, and nothing is ever asked of another origin", async ({
  page,
  context,
  site,
}) => {
  const urls = [];
  context.on("request", (request) => urls.push(request.url()));
  await page.route("**/*.wasm", (route) => route.abort());
  await page.goto(site);
  await expect(page.locator("svg text", { hasText: "placeOrder" })).toBeVisible();
  const needed = urls
    .filter((url) => /\/$|assets\/.*\.(js|css)$/.test(url))
    .map((url) => readFileSync(join("dist", url.slice(site.length) || "index.html")));
  expect(needed).toHaveLength(3);
  expect(needed.reduce((sum, bytes) => sum + gzipSync(bytes).length, 0)).toBeLessThan(700_000);

  await page.unrouteAll();
  await page.goto("about:blank");
  await open(page, site, LOCKS);
  for (const view of ["Paths", "Patterns", "Check", "Learn"])
    await page.getByRole("link", { name: view, exact: true }).click();
  expect(urls.filter((url) => !url.replace(/^blob:/, "").startsWith(new URL(site).origin))).toEqual([]);
});

const isControlled = (page) => page.waitForFunction(() => navigator.serviceWorker.controller !== null);

test("after one visit the page works with its server gone", async ({ page }) => {
  const { url, close } = await serve();
  await page.goto(url);
  await isControlled(page);
  close();
  await page.goto(`${url}?utm_source=mail&fbclid=1`);
  await expect(chart(page)).toContainText("placeOrder");
  await choose(page, file("locks.txt", LOCKS));
  await expect(chart(page)).toContainText("fputs");
});

test("a new version is picked up, and a tab that had not used the engine goes on working", async ({
  page,
  context,
}) => {
  const folder = mkdtempSync(join(tmpdir(), "tracelore-"));
  cpSync("dist", folder, { recursive: true });
  const { url, close } = await serve(folder);
  await page.goto(`${url}#/learn`);
  await isControlled(page);

  const edit = (name, change) => writeFileSync(join(folder, name), change(readFileSync(join(folder, name), "utf8")));
  cpSync(join(folder, "assets"), join(folder, "newer"), { recursive: true });
  rmSync(join(folder, "assets"), { recursive: true });
  edit("index.html", (text) => text.replaceAll("assets/", "newer/").replace("<title>", "<title>New "));
  edit("sw.js", (text) =>
    text.replaceAll("assets/", "newer/").replace(/(index\.html["'`],\s*"?revision"?:\s*["'`])/, "$1new"),
  );
  await page.evaluate(async () => {
    const changed = new Promise((resolve) => navigator.serviceWorker.addEventListener("controllerchange", resolve));
    await (await navigator.serviceWorker.ready).update();
    await changed;
  });
  const next = await context.newPage();
  await next.goto(url);
  await expect(next).toHaveTitle("New Tracelore");
  await choose(page, file("locks.txt", LOCKS));
  await expect(chart(page)).toContainText("fputs");
  close();
  rmSync(folder, { recursive: true });
});

test.describe(() => {
  test.use({ serviceWorkers: "block" });

  test("a failed fetch of the engine is tried again", async ({ page, site }) => {
    await page.route("**/*.wasm", (route) => route.abort());
    await page.goto(`${site}#/play`);
    await expect(page.getByRole("alert").first()).toContainText("engine could not be loaded");
    await page.unrouteAll();
    await page.getByLabel("Traces").fill("insertCard");
    await expect(page.getByRole("alert")).toHaveCount(0);
    await choose(page, file("locks.txt", LOCKS));
    await expect(chart(page)).toContainText("fputs");
  });
});
