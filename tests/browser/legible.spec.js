// Charts can be read as they open.

import { expect } from "@playwright/test";
import { toLink } from "../../www/package/node.mjs";
import { chart, choose, file, firstRule, LOCKS, open, press, saved, shared, test } from "./support.js";

const steps = (count, name) => Array.from({ length: count }, (_, nth) => name(nth)).join(", ");
const WIDE = {
  rule: `{->gateway:accept the order}, ${steps(13, (nth) => `service-${nth % 5}->service-${(nth + 2) % 5}:a rather long request, number ${nth}`.replace(",", ""))}`,
  support: 97,
  premiseSupport: 100,
  marks: [{ step: 12, text: "missing in 3" }],
};

/** The texts of the pictures on show that are under 12 px, or that leave the window sideways. */
const flaws = (page) =>
  page.evaluate(() => {
    const shown = [...document.querySelectorAll("svg text")].filter(
      (text) => text.checkVisibility({ visibilityProperty: true }) && text.getClientRects().length > 0,
    );
    const isFlawed = (text) => {
      const [{ left, right }, { a, b }] = [text.getBoundingClientRect(), text.getScreenCTM()];
      return (
        left < 0 || right > innerWidth || Number.parseFloat(getComputedStyle(text).fontSize) * Math.hypot(a, b) < 11.95
      );
    };
    return shown.length < 10 ? ["hardly any text"] : shown.filter(isFlawed).map((text) => text.textContent);
  });

test("on a phone no label is cut off or under 12 px: in a link, a frame and the example @main", async ({
  page,
  site,
}) => {
  await page.setViewportSize({ width: 390, height: 844 });
  for (const route of [`s/${toLink({ charts: [WIDE] })}`, `embed/${toLink({ charts: [WIDE] })}`, "rules"]) {
    await page.goto(`${site}#/${route}`);
    await expect(chart(page).getByText(/^missing in/)).toBeVisible();
    await press(page, "Fit");
    await expect.poll(() => flaws(page)).toEqual([]);
  }
  await press(page, "Spread out");
  await expect.poll(() => flaws(page)).not.toEqual([]);
});

test("nor in a report, at any width", async ({ page, site }) => {
  await page.goto(site);
  await page.getByRole("status").waitFor();
  await press(page, "Save");
  const report = await saved(page, () => page.getByRole("button", { name: "One HTML file" }).click());
  await page.goto("about:blank");
  await page.setContent(String(report));
  for (const width of [390, 700, 1280]) {
    await page.setViewportSize({ width, height: 844 });
    await expect.poll(() => flaws(page)).toEqual([]);
  }
});

test("in the offered frame the heads stay at the top, and the mark is in view", async ({ page, site }) => {
  await page.setViewportSize({ width: 760, height: 560 });
  await page.goto(`${site}#/embed/${toLink({ charts: [{ ...WIDE, title: "A title" }] })}`);
  await expect(chart(page).getByText("missing in 3")).toBeInViewport({ ratio: 1 });
  const top = async (locator) => (await locator.boundingBox()).y;
  await expect
    .poll(async () => Math.abs((await top(chart(page).locator('[data-part="heads"]'))) - (await top(chart(page)))))
    .toBeLessThan(3);
});

test("on a small laptop a real log opens with its mark in view, and the chart has half the width", async ({
  page,
  site,
}) => {
  await page.setViewportSize({ width: 1280, height: 800 });
  await page.goto(site);
  await choose(page, shared("samples/loghub/OpenStack_2k.log"));
  await expect(
    chart(page)
      .getByText(/^missing in/)
      .first(),
  ).toBeInViewport({ ratio: 1 });
  await firstRule(page);
  await expect(
    chart(page)
      .getByText(/^missing in/)
      .first(),
  ).toBeInViewport({ ratio: 1 });
  expect((await chart(page).boundingBox()).width).toBeGreaterThan(640);
});

test("a PNG of 3,000 steps keeps the size of its text", async ({ page, site }) => {
  await page.goto(site);
  const rule = `{start}, ${steps(3000, (nth) => `step ${nth}`)}`;
  await choose(page, file("charts.json", JSON.stringify({ tracelore: "charts", version: 1, charts: [{ rule }] })));
  await press(page, "Export");
  const png = await saved(page, () => press(page, "PNG"));
  expect(png.readUInt32BE(16) * png.readUInt32BE(20)).toBeGreaterThan(400 * 3000 * 30);
});

test("raw lines show the event's own record, laid out, and name each file", async ({ page, site }) => {
  const record = (nth) => ({ case: nth >> 1, event: ["ask", "answer"][nth % 2], nth });
  await open(page, site, JSON.stringify(Array.from({ length: 60 }, (_, nth) => record(nth))), "one-line.json");
  await chart(page).getByRole("button", { name: "answer", exact: true }).click();
  const raw = page.getByRole("region", { name: "Raw lines" });
  await expect(raw.locator(".chosen")).toHaveCount(1);
  expect(await raw.textContent()).toBe(`1${JSON.stringify(record(1), null, 2)}`);

  const table = (step) =>
    `case,time,event\n${Array.from({ length: 30 }, (_, nth) => `${nth},2026-03-01 10:${10 + nth}:0${step.length},${step}\n`).join("")}`;
  await choose(page, file("app.csv", table("ask")), file("app.csv", table("reply")));
  await chart(page).getByRole("button", { name: "reply", exact: true }).click();
  await expect(raw.locator(".file")).toHaveText(["app.csv (1)", "app.csv (2)"]);
  await expect(page.getByRole("region", { name: "The log" })).toContainText("app.csv (1), app.csv (2)");
});

test("a suspect opens at its odd event, however late that comes", async ({ page, site }) => {
  await open(
    page,
    site,
    `${LOCKS.replace("fputs unlock", "fputs fclose unlock").repeat(30)}${"lock fopen fputs fclose unlock ".repeat(60)}meteor\n`,
  );
  await page.getByRole("link", { name: "Suspects" }).click();
  await expect(page.getByRole("list", { name: "The trace" }).getByText("meteor")).toBeInViewport();
});
