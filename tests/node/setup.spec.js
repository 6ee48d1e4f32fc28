// The build's own scripts, with stand-ins for the programs that they call.

import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "@playwright/test";

const script = (source, env = {}) =>
  execFileSync(process.execPath, ["--input-type=module", "--eval", source], {
    encoding: "utf8",
    env: { ...process.env, ...env },
  }).trim();

/** Optimises a copy of the engine with a `wasm-opt` of this version that runs `command`. */
function optimiseWith(version, command) {
  const [folder, wasm] = [test.info().outputPath(), test.info().outputPath("engine.wasm")];
  copyFileSync("www/pkg/tracelore_bg.wasm", wasm);
  const program = `#!/bin/sh\n[ "$1" = --version ] && exec echo "wasm-opt version ${version}"\ntouch "$3.ran"\n${command}\n`;
  writeFileSync(join(folder, "wasm-opt"), program, { mode: 0o755 });
  const source = `import { loads, optimise } from "./www/tools/engine.mjs";
    process.stdout.write([optimise(process.env.WASM), loads(process.env.WASM)].join(" "));`;
  const outcome = script(source, { WASM: wasm, PATH: folder + delimiter + process.env.PATH });
  return { outcome, hasRun: existsSync(`${wasm}.ran`) };
}

test("an old wasm-opt is not run", () =>
  expect(optimiseWith(108, 'cp "$3" "$5"')).toEqual({ outcome: "false true", hasRun: false }));

test("a module that does not load is not kept", () =>
  expect(optimiseWith(121, 'head -c 999 "$3" > "$5"')).toEqual({ outcome: "false true", hasRun: true }));

test("a module that loads is kept", () =>
  expect(optimiseWith(121, 'cp "$3" "$5"')).toEqual({ outcome: "true true", hasRun: true }));

test("on Windows a path with a space stays one word", () => {
  const source = `Object.defineProperty(process, "platform", { value: "win32" });
    const { run } = await import("./www/tools/toolchain.mjs");
    run("printf", "[%s]", "Ann Lee & Co");`;
  expect(script(source)).toBe("[Ann Lee & Co]");
});

test("the page is published only by a job that needs the checks", () => {
  const workflows = readdirSync(".github/workflows").map((name) => readFileSync(`.github/workflows/${name}`, "utf8"));
  const publishing = workflows
    .flatMap((text) => text.split(/^ {2}(?=\w+:$)/m))
    .filter((job) => /deploy-pages/.test(job));
  expect(publishing.map((job) => /needs: (\w+)/.exec(job)?.[1])).toEqual(["check"]);
});
