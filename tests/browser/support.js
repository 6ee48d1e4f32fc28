import { existsSync, readFileSync } from "node:fs";
import { test as base, expect } from "@playwright/test";
import { serve } from "../../benches/browser.mjs";

/** Every test gets the built page under a sub-path, and fails on any uncaught error or breach of the content policy. */
export const test = base.extend({
  site: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const { url, close } = await serve();
      await use(url);
      close();
    },
    { scope: "worker" },
  ],
  page: async ({ page }, use) => {
    const problems = [];
    page.on("pageerror", (error) => problems.push(error.message));
    page.on("console", (message) => /Content.Security.Policy/i.test(message.text()) && problems.push(message.text()));
    await use(page);
    expect(problems).toEqual([]);
  },
});

export const LOCKS = `${"lock fopen fputs fclose unlock\n".repeat(30)}lock fopen fputs unlock\n${"lock fopen fputs fclose unlock\n".repeat(29)}`;

export const file = (name, text) => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) });
export const chart = (page) => page.getByRole("region", { name: "Chart", exact: true });
export const choose = (page, ...files) => page.locator("input[type=file]").first().setInputFiles(files);

/** Opens the page, and then a log in it. */
export async function open(page, site, text, name = "test.log") {
  await page.goto(site);
  await choose(page, file(name, text));
  await expect(page.getByRole("region", { name: "The log" })).toContainText(new RegExp(`^${name}`));
}

/** The text of the file that `act` saves. */
export async function saved(page, act) {
  const [download] = await Promise.all([page.waitForEvent("download"), act()]);
  return readFileSync(await download.path());
}

export function shared(path) {
  const isThere = existsSync(`../shared/${path}`);
  test.skip(!isThere && !process.env.TRACELORE_REQUIRE_SHARED, "It needs ../shared.");
  return `../shared/${path}`;
}

/** The overview opens on a scenario. This goes on to its first rule. */
export async function firstRule(page) {
  await page.getByRole("heading", { name: /^Rules/, level: 2 }).waitFor();
  await page.getByRole("region", { name: "Results" }).getByRole("status").waitFor();
  for (const more of await page.getByRole("button", { name: "that the scenarios tell" }).all()) await more.click();
  await page.getByRole("list", { name: "rules" }).getByRole("link").first().click();
  await page.getByRole("button", { name: "Edit rule" }).waitFor();
}

/** Runs in the page: a drop or a paste, as the browser tells of it. */
export const send = ([how, text, files]) => {
  const data = new DataTransfer();
  if (text) data.setData("text/plain", text);
  for (const [name, content] of files) data.items.add(new File([content], name));
  const event = new Event(how, { bubbles: true, cancelable: true });
  document.body.dispatchEvent(Object.assign(event, { dataTransfer: data, clipboardData: data }));
};
export const give = (page, how, { text, files = [] }) =>
  page.evaluate(send, [how, text, files.map(({ name, buffer }) => [name, String(buffer)])]);

export const bar = (page) => page.getByRole("region", { name: "The log" });
export const view = (page, name) => page.getByRole("navigation").getByRole("link", { name }).click();
export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

export async function pick(page, button, ...files) {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), press(page, button)]);
  await chooser.setFiles(files);
}

/** A table of 30 orders, which can also be told apart by `shift`. */
export const ORDERS = `case,shift,activity\n${Array.from({ length: 30 }, (_, order) => ["ask", "Order.hashCode", "pay"].map((step) => `${order},${order % 2},${step}\n`).join("")).join("")}`;
