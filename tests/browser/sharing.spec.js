import { spawnSync } from "node:child_process";
import { expect } from "@playwright/test";
import { exportChart, toLink } from "../../www/package/node.mjs";
import { findProgram } from "../../www/tools/toolchain.mjs";
import { chart, choose, file, firstRule, LOCKS, open, saved, test } from "./support.js";

test("a link opens the same chart in a fresh profile @main", async ({ page, browser, site }) => {
  await open(page, site, LOCKS);
  await firstRule(page);
  const labels = await chart(page).locator("text").allTextContents();
  await page.getByRole("button", { name: "Share" }).click();
  const field = page.getByRole("textbox", { name: "Link", exact: true });
  await expect(field).toHaveValue(/#\/s\/1\./);
  const untitled = await field.inputValue();
  await page.getByLabel("Title").fill("<b>Locks</b>");
  await expect(field).not.toHaveValue(untitled);
  await expect(page.getByRole("region", { name: "What the link discloses" })).toContainText("counts: 59 of 60");
  const [link, reader] = [await field.inputValue(), await (await browser.newContext()).newPage()];
  await reader.goto(link);
  await expect(chart(reader).locator("text")).toHaveText(labels);
  await expect(reader.getByText("<b>Locks</b>")).toBeVisible();
  await expect(reader.getByRole("button", { name: "Check it on a log of your own" })).toBeVisible();
  await reader.goto(link.replace("#/s/", "#/embed/"));
  await expect(reader.getByRole("navigation")).toHaveCount(0);
  await expect(reader.getByRole("main")).toContainText("Holds in 59 of 60");
  await reader.goto(link.slice(0, -9));
  await expect(reader.getByRole("alert")).toContainText("damaged");
});

test("what is too long for a link is offered as a file, which reopens", async ({ page, site }) => {
  await open(
    page,
    site,
    `${Array.from({ length: 2000 }, (_, step) => `e${((step * 2654435761) % 2 ** 32).toString(36)}`).join(" ")}\n`.repeat(
      12,
    ),
  );
  await expect(chart(page)).toContainText("system");
  await page.getByRole("button", { name: "Share" }).click();
  const charts = await saved(page, () => page.getByRole("button", { name: "Save as a file" }).click());
  await page.goto(`${site}#/learn`);
  await page.reload();
  await choose(page, file("charts.json", charts));
  await expect(page.getByText("Holds in 12 of 12")).toBeVisible();
});

test("an exported SVG reopens, and PNG and the report are saved", async ({ page, site }) => {
  await open(page, site, LOCKS);
  await expect(chart(page)).toContainText("fputs");
  const save = async (menu, item) => {
    await page.getByRole("button", { name: menu, exact: true }).click();
    return saved(page, () => page.getByRole("button", { name: item }).click());
  };
  expect((await save("Export", "PNG")).subarray(1, 4).toString()).toBe("PNG");
  expect(String(await save("Save", "One HTML file"))).toContain("“fclose” is missing");
  await choose(page, file("picture.svg", await save("Export", "SVG")));
  await expect(page.getByRole("button", { name: "Check it on a log of your own" })).toBeVisible();
  await expect(chart(page)).toContainText("missing in 1");
});

const LABELS = [
  'a # b ; c : d " e',
  "<script>alert(1)</script> & \\",
  "two\nlines",
  "注文を確定する",
  "=1+1",
  "**bold** %% [[x]] $$x$$ end",
  "!include x",
];
const step = (label, more) => ({ step: { label, ...more } });
const [FIRST, SECOND, ...OTHERS] = LABELS;
const NOTE = "end; <i>else</i> %% #2;";
/** Every fragment, nested, around awkward text. */
const NASTY = {
  scenario: {
    body: [
      step(FIRST),
      step(SECOND, { from: "p;q", to: "<r>:", premise: true }),
      {
        alt: [
          {
            note: NOTE,
            body: [{ loop: { min: 1, round: { body: [{ par: OTHERS.map((label) => ({ body: [step(label)] })) }] } } }],
          },
          { body: [{ opt: { note: NOTE, body: [step("perhaps")] } }] },
          { body: [] },
        ],
      },
      { never: [{ label: "forbidden" }] },
      ...Array(4).fill(step("again")),
    ],
  },
  title: "<i>#1;</i>",
  marks: [{ step: 2, text: "missing in 2" }],
};
const SHOWN = LABELS.map((label) => label.replace("\n", "\\n")).concat(NOTE, "perhaps", "never", "forbidden");
const textsOf = (page, svg) =>
  page.evaluate(
    (markup) => new DOMParser().parseFromString(markup, "text/html").body.textContent.replace(/\s+/g, ""),
    svg,
  );
const expectAllIn = (text, labels) =>
  expect(labels.filter((label) => !text.includes(label.replace(/\s+/g, "")))).toEqual([]);

test("awkward labels stay text in the page", async ({ page, site }) => {
  await page.goto(`${site}#/s/${toLink({ charts: [NASTY] })}`);
  for (const label of SHOWN) await expect(chart(page)).toContainText(label);
  await expect(page.locator("main script, main i")).toHaveCount(0);
});

for (const actions of [false, true]) {
  test(`Mermaid draws every label of the export, with ${actions ? "boxes" : "arrows"}`, async ({ page }) => {
    await page.addScriptTag({ path: "node_modules/mermaid/dist/mermaid.min.js" });
    const svg = await page.evaluate(
      async (source) => (await mermaid.render("drawn", source)).svg,
      exportChart({ ...NASTY, actions }, "mermaid"),
    );
    expectAllIn(await textsOf(page, svg), [...SHOWN, "p;q", NASTY.title]);
  });

  for (const [tool, words] of Object.entries({
    plantuml: ["-tsvg", "-pipe", "-charset", "UTF-8"],
    mscgen: ["-T", "svg", "-o", "-"],
  })) {
    test(`${tool} draws every label of the export, with ${actions ? "boxes" : "arrows"}`, async ({ page }) => {
      test.skip(!findProgram(tool) && !process.env.CI, `${tool} is not installed.`);
      const { status, stdout } = spawnSync(tool, words, {
        input: exportChart({ ...NASTY, actions }, tool),
        encoding: "utf8",
      });
      expect(status).toBe(0);
      expectAllIn((await textsOf(page, stdout)).replaceAll("\u29f5", "\\"), [...SHOWN, "p;q", NASTY.title]);
    });
  }
}
