// Playwright drives only its own build of WebKit, so the system's is driven by WebDriver's plain HTTP.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { expect } from "@playwright/test";

const ELEMENT = "element-6066-11e4-a52e-4f735466cecf";

async function freePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

export async function startWebKit() {
  const port = await freePort();
  const driver = spawn("xvfb-run", ["-a", "-s", "-screen 0 1400x1000x24", "WebKitWebDriver", `--port=${port}`], {
    detached: true,
    stdio: "ignore",
  });
  const call = async (path, body, method = body ? "POST" : "GET") => {
    const response = await fetch(`http://127.0.0.1:${port}${path}`, { method, body: body && JSON.stringify(body) });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`${path}: ${value.error} ${value.message}`);
    return value;
  };
  await expect(() => call("/status")).toPass();
  const { sessionId } = await call("/session", { capabilities: {} });
  const ask = (path, ...rest) => call(`/session/${sessionId}${path}`, ...rest);
  const onElement = (xpath, path, body) =>
    expect(async () => {
      const found = await ask("/element", { using: "xpath", value: xpath });
      await ask(`/element/${found[ELEMENT]}/${path}`, body);
    }).toPass({ timeout: 20_000 });
  const run = (script, ...args) => ask("/execute/sync", { script: `return (${script})(...arguments)`, args });
  return {
    run,
    go: (url) => ask("/url", { url }),
    reload: () => ask("/refresh", {}),
    resize: (width, height) => ask("/window/rect", { width, height }),
    screenshot: async () => Buffer.from(await ask("/screenshot"), "base64"),
    click: (name) =>
      onElement(
        `//*[self::a or self::button or @role="button"][normalize-space()="${name}" or @aria-label="${name}"]`,
        "click",
        {},
      ),
    type: (xpath, text) => onElement(xpath, "value", { text }),
    shows: (text) => expect.poll(() => run(() => document.body.textContent)).toContain(text),
    async close() {
      await ask("", undefined, "DELETE").catch(() => {});
      process.kill(-driver.pid);
    },
  };
}
