// Builds the wasm modules, unless those in `www/pkg` were built from the same source.

import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ask, root, run } from "./toolchain.mjs";

const pkg = join(root, "www", "pkg");
/** Version 108 writes a module that fails as it loads. */
const LEAST_WASM_OPT = 121;

/** @param {string} folder */
function sourceHash(folder) {
  const within = (/** @type {string} */ top) =>
    readdirSync(join(root, top), { recursive: true, encoding: "utf8" }).map((name) => join(top, name));
  const settings = ["Cargo.toml", "Cargo.lock", "build.rs", ".cargo/config.toml", "www/tools/engine.mjs"];
  const hash = createHash("sha256");
  for (const name of [...new Set([...within(folder), ...within("unpack"), ...settings])].sort()) {
    if (statSync(join(root, name)).isFile()) hash.update(readFileSync(join(root, name)));
  }
  return hash.digest("hex");
}

/**
 * Whether the module starts and reads a log, in a process of its own.
 * @param {string} wasm
 */
export function loads(wasm) {
  const program = `import { readFileSync } from "node:fs";
    import { initSync, Workspace } from "./www/pkg/tracelore.js";
    initSync({ module: readFileSync(process.argv[1]) });
    process.stdout.write(String(Workspace.fromBytes("log", Buffer.from("a b")).summary().events));`;
  return ask(process.execPath, "--input-type=module", "--eval", program, wasm) === "2";
}

/**
 * Shrinks the module in place, if a recent `wasm-opt` is at hand and its output works. Returns whether it did.
 * @param {string} wasm
 */
export function optimise(wasm) {
  const version = Number(/version (\d+)/.exec(ask("wasm-opt", "--version") ?? "")?.[1] ?? 0);
  if (version < LEAST_WASM_OPT) return false;
  const smaller = `${wasm}.optimised`;
  const works = ask("wasm-opt", "-O2", "--strip-debug", wasm, "-o", smaller) !== undefined && loads(smaller);
  if (works) renameSync(smaller, wasm);
  rmSync(smaller, { force: true });
  return works;
}

/**
 * Runs `build` unless `out` was built from the same source.
 * @param {string} source
 * @param {string} out
 * @param {(pack: (...words: string[]) => void) => void} build
 */
function unlessBuilt(source, out, build) {
  const [stamp, hash] = [join(out, ".built-from"), sourceHash(source)];
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === hash) return;
  rmSync(stamp, { force: true });
  build((...words) => {
    run("wasm-pack", "build", "--release", "--target", "web", "--mode", "no-install", "--no-pack", "-d", out, ...words);
    // It would hide the module from `npm pack`.
    rmSync(join(out, ".gitignore"), { force: true });
  });
  writeFileSync(stamp, hash);
}

export function buildWasm() {
  unlessBuilt("src", pkg, (pack) => {
    const wasm = join(pkg, "tracelore_bg.wasm");
    pack();
    if (optimise(wasm)) return;
    console.error(`The engine is not shrunk: that takes a working wasm-opt ${LEAST_WASM_OPT} or later.`);
    if (!loads(wasm)) throw new Error("The engine was built, but does not load.");
  });
  unlessBuilt("unpack", join(pkg, "unpack"), (pack) => pack("unpack", "--features", "decoders"));
}
