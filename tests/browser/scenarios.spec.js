import { expect } from "@playwright/test";
import { chart, choose, file, open, saved, shared, test } from "./support.js";

const BRANCHES = `${"ask look answer\n".repeat(880)}${"ask fetch answer\n".repeat(115)}${"ask refuse answer\n".repeat(5)}`;
const part = (page, name) => chart(page).getByRole("button", { name, exact: true });

test("the example opens on a scenario whose marks, branches and steps open their traces @main", async ({
  page,
  site,
}) => {
  await page.goto(site);
  await expect(page.getByRole("list", { name: "Scenarios" }).getByRole("link")).toHaveCount(3);
  const evidence = page.getByRole("complementary");
  await part(page, "missing in 2").click();
  await expect(evidence).toContainText("commit expected here");
  await expect(evidence.getByRole("region", { name: "Raw lines" })).toContainText("traceId");
  await part(page, "[37 traces]").click();
  await expect(evidence).toContainText("1 of 37");
  await part(page, "release").press("Enter");
  await expect(evidence.getByRole("heading", { level: 2 })).toHaveText("“release”: 37 traces");
  await page.goBack();
  await expect(evidence.getByRole("heading", { level: 2 })).toContainText("The branch with “charge” × 402");
  await evidence.getByRole("link", { name: "Draw this trace" }).click();
  await expect(chart(page).locator("[data-step][opacity]").last()).toContainText("sendReceipt");
});

test("calls fold and unfold, by keyboard too", async ({ page, site }) => {
  await page.goto(site);
  await part(page, "Fold reserve").press("Enter");
  await expect(chart(page)).not.toContainText("UPDATE");
  await expect(part(page, "Unfold reserve")).toBeFocused();
  await page.getByRole("button", { name: "Unfold all" }).click();
  await expect(chart(page)).toContainText("UPDATE");
});

test("the slider moves between the main flow and the rare branches", async ({ page, site }) => {
  await open(page, site, BRANCHES);
  await expect(part(page, "fetch")).toBeVisible();
  await expect(part(page, "refuse")).toHaveCount(0);
  await page.getByRole("slider", { name: "Detail" }).press("End");
  await expect(part(page, "refuse")).toBeVisible();
  await page.getByRole("slider", { name: "Detail" }).press("Home");
  await expect(part(page, "fetch")).toHaveCount(0);
  await expect(page.getByRole("button", { name: "120 traces differ" })).toBeVisible();
});

test("a rule's exceptions that are a branch lead to that branch, and are not amber", async ({ page, site }) => {
  await open(page, site, `${"ask look answer\n".repeat(88)}${"ask fetch answer\n".repeat(12)}`);
  await page.getByRole("button", { name: "that the scenarios tell" }).click();
  await page.getByRole("list", { name: "rules" }).getByRole("link", { name: "88 of 100" }).click();
  await expect(chart(page)).toContainText("goes on with “fetch” in 12");
  await expect(chart(page)).not.toContainText("missing");
  await expect(page.getByRole("link", { name: "Suspects" })).toHaveCount(0);
  await page.getByRole("link", { name: "See it in scenario 1" }).click();
  await expect(page.getByRole("complementary")).toContainText("The branch with “fetch”: 12 traces");
});

test("a scenario is shared, exported and reported whole", async ({ page, site, context }) => {
  await page.goto(site);
  await expect(part(page, "missing in 2")).toBeVisible();
  await page.getByRole("button", { name: "Export" }).click();
  expect(String(await saved(page, () => page.getByRole("button", { name: "Mermaid" }).click()))).toContain(
    "activate p1",
  );
  await page.getByRole("button", { name: "Save", exact: true }).click();
  expect(String(await saved(page, () => page.getByRole("button", { name: "One HTML file" }).click()))).toContain(
    "scenario-3",
  );
  await page.getByRole("button", { name: "Share" }).click();
  await expect(page.getByRole("region", { name: "What the link discloses" })).toContainText("frame: 37 traces");
  await expect(page.getByLabel("Link", { exact: true })).toHaveValue(/#\/s\/2\./);
  const other = await context.newPage();
  await other.goto(await page.getByLabel("Link", { exact: true }).inputValue());
  await expect(other.getByText("189 of 191 traces follow this; 2 differ")).toBeVisible();
  await expect(chart(other)).toContainText("charge × 503");
  const chooser = other.waitForEvent("filechooser");
  await other.getByRole("button", { name: "Check it on a log of your own" }).click();
  await (await chooser).setFiles("www/public/examples/shop-spans.jsonl");
  await expect(other.getByText("Holds in 189 of 191")).toBeVisible();
});

test("traces are listed by frequency, found by key, and follow a second log @main", async ({ page, site }) => {
  await open(page, site, BRANCHES);
  await page.getByRole("link", { name: "Traces", exact: true }).click();
  await expect(page.getByRole("list", { name: "Distinct traces" }).getByRole("link")).toContainText([
    "880",
    "115",
    "5",
  ]);
  await page.getByLabel("Find a trace").fill("997");
  await page.keyboard.press("Enter");
  await expect(part(page, "refuse")).toBeVisible();
  await page.getByRole("button", { name: "Over its scenario" }).click();
  await expect(chart(page)).toContainText("missing");
  await page.getByLabel("Find a trace").fill("nobody");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText("No trace has the key");
  await choose(page, file("second.log", "wake eat sleep\n"));
  await expect(part(page, "eat")).toBeVisible();
});

test("a leak under a second key opens its own raw lines", async ({ page, site }) => {
  await page.goto(site);
  await choose(page, "www/public/examples/leak.strace");
  await part(page, "missing in 3").click();
  await expect(page.getByRole("region", { name: "Raw lines" })).toContainText("/dev/null");
});

test("an export of one trace opens on its chart", async ({ page, site }) => {
  await page.goto(site);
  await choose(page, shared("samples/jaeger/crisp_18.json"));
  await expect(page.getByRole("button", { name: "1 trace follows" })).toBeVisible();
  await expect(chart(page).locator("[data-part=bar]").first()).toBeVisible();
});

test("a chosen part does not outlive its log, and the filter finds scenarios", async ({ page, site }) => {
  await open(page, site, `${BRANCHES}${"wake eat sleep\n".repeat(50)}`);
  await page.getByLabel("Filter by event").fill("EAT");
  await expect(page.getByRole("list", { name: "Scenarios" }).getByRole("link")).toHaveCount(1);
  await part(page, "wake").click();
  await expect(page.getByRole("complementary")).toContainText("50 traces");
  await page.reload();
  await expect(part(page, "placeOrder")).toBeVisible();
  await expect(page.getByRole("complementary")).toHaveCount(0);
});
