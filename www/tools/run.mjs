// The tasks behind `npm start`, `npm test` and the rest. Each does all of its own set-up.

import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ensurePackages, ensureRust, ensureTestTools, findProgram, root, run } from "./toolchain.mjs";

const [task = "", ...rest] = process.argv.slice(2);
const pkg = join(root, "www", "pkg");

function sourceHash() {
  const sources = readdirSync(join(root, "src"), { recursive: true, encoding: "utf8" }).map((name) =>
    join("src", name),
  );
  const hash = createHash("sha256");
  for (const name of [...sources.sort(), "Cargo.toml", "Cargo.lock", ".cargo/config.toml"]) {
    if (statSync(join(root, name)).isFile()) hash.update(readFileSync(join(root, name)));
  }
  return hash.digest("hex");
}

function buildWasm() {
  const [stamp, hash] = [join(pkg, ".built-from"), sourceHash()];
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === hash) return;
  run(
    "wasm-pack",
    "build",
    "--release",
    "--target",
    "web",
    "--mode",
    "no-install",
    "--no-pack",
    "--out-dir",
    "www/pkg",
  );
  const wasm = "www/pkg/tracelore_bg.wasm";
  if (findProgram("wasm-opt")) run("wasm-opt", "-O2", "--strip-debug", wasm, "-o", wasm);
  // It would hide the module from `npm pack`.
  rmSync(join(pkg, ".gitignore"), { force: true });
  writeFileSync(stamp, hash);
}

function buildEngine() {
  buildWasm();
  run("node", "www/tools/first-screen.mjs");
}

function build() {
  buildEngine();
  run("npx", "vite", "build", "--config", "www/vite.config.ts", "--logLevel", "warn");
}

/** @type {Record<string, () => unknown>} */
const tasks = {
  build,
  async start() {
    build();
    await import("../package/serve.mjs");
  },
  dev() {
    buildEngine();
    run("npx", "vite", "--config", "www/vite.config.ts");
  },
  lint() {
    run("cargo", "fmt", "--all", "--check");
    run("cargo", "fmt", "--manifest-path", "fuzz/Cargo.toml", "--check");
    run("cargo", "clippy", "--locked", "--all-targets", "--", "-D", "warnings");
    run("cargo", "clippy", "--locked", "--lib", "--target", "wasm32-unknown-unknown", "--", "-D", "warnings");
    run("npx", "biome", "ci", "--error-on-warnings");
    buildEngine();
    run("npx", "tsc", "--project", "www");
  },
  test() {
    ensureTestTools();
    run("cargo", "test", "--locked");
    build();
    run("npx", "playwright", "test", "--config", "tests/playwright.config.js", ...rest);
  },
  install: () => run("node", "--test", "tests/install.mjs"),
  bench() {
    ensureTestTools();
    run("cargo", "build", "--locked", "--release", "--bin", "tracelore");
    build();
    run("node", "benches/run.mjs", ...rest);
  },
};

const chosen = tasks[task];
if (!chosen) {
  console.error(`Choose a task: ${Object.keys(tasks).join(", ")}`);
  process.exit(2);
}
ensurePackages();
ensureRust();
await chosen();
