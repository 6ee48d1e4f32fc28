// Installs Tracelore outside the checkout in all four ways, and uses each. The git installs take the last commit.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { root } from "../www/tools/toolchain.mjs";

const folder = mkdtempSync(join(tmpdir(), "tracelore-install-"));
after(() => rmSync(folder, { recursive: true }));
const repository = pathToFileURL(root).href.replace(/\/$/, "");
const log = "lock write unlock\n".repeat(20);
// What npm tells its own scripts would point the installs back at the checkout.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_local_prefix)|^NODE_TEST/.test(name)),
);
const run = (cwd, program, words, input) =>
  execFileSync(program, words, { cwd, env, input, encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 26 });

function installCrate(name, source) {
  run(folder, "cargo", [
    "install",
    "--debug",
    "--root",
    join(folder, name),
    "--target-dir",
    join(folder, "target"),
    ...source,
  ]);
  assert.equal(
    run(folder, join(folder, name, "bin", "tracelore"), ["rules", "-", "--output", "tsv"], log),
    "20\t20\t{lock}\twrite\tunlock\n",
  );
}

test("cargo install, from a package", () => {
  run(root, "cargo", ["package", "--workspace", "--locked", "--allow-dirty", "--no-verify", "--target-dir", folder]);
  const crates = readdirSync(join(folder, "package")).filter((name) => name.endsWith(".crate"));
  for (const crate of crates) run(folder, "tar", ["xzf", join("package", crate)]);
  const [main, unpack] = crates.sort().map((crate) => join(folder, crate.replace(".crate", "")));
  // Neither crate is in a registry, where the one would find the other.
  installCrate("packaged", [
    "--path",
    main,
    "--config",
    `patch.crates-io.tracelore-unpack.path=${JSON.stringify(unpack)}`,
  ]);
});

test("cargo install, from git", () => installCrate("cloned", ["--locked", "--git", repository, "tracelore"]));

test("the crate's example runs", () =>
  assert.match(run(root, "cargo", ["run", "-q", "--example", "guard"]), /^line 2: “close” is missing/));

const PROGRAM = `import { Workspace } from "tracelore";
const search = Workspace.fromBytes("log", new TextEncoder().encode(${JSON.stringify(log)})).search({ wanted: "overview" });
search.finish();
console.log(search.detail(0, 0)?.rule);
`;

async function installPackage(name, source) {
  const project = join(folder, name);
  mkdirSync(project);
  const files = {
    "package.json": '{"type":"module"}',
    "main.js": PROGRAM,
    "index.html": '<script type="module" src="./main.js"></script>',
  };
  // The second line must be refused, or the types are not really there.
  const typed = `${PROGRAM}// @ts-expect-error\nWorkspace.fromBytes("", new Uint8Array()).search({ wanted: "nonsense" });\n`;
  for (const [file, text] of Object.entries({ ...files, "typed.ts": typed })) writeFileSync(join(project, file), text);
  run(project, "npm", ["install", source]);
  assert.equal(run(project, "node", ["main.js"]), "{lock}, write, unlock\n");
  const tool = (program) => join(root, "node_modules", ".bin", program);
  run(project, tool("tsc"), ["--noEmit", "--strict", "--module", "nodenext", "--target", "esnext", "typed.ts"]);
  run(project, tool("vite"), ["build"]);
  assert.ok(readdirSync(join(project, "dist", "assets")).some((file) => file.endsWith(".wasm")));

  const server = spawn(join(project, "node_modules", ".bin", "tracelore-page"), ["--port", "0"]);
  try {
    const [url] = /http\S+/.exec(String(await once(server.stdout, "data")));
    assert.match(await (await fetch(url)).text(), /<title>Tracelore/);
  } finally {
    server.kill();
  }
}

test("npm install, from a package", () => {
  run(root, "npm", ["pack", "--pack-destination", folder]);
  return installPackage(
    "packed",
    join(
      folder,
      readdirSync(folder).find((name) => name.endsWith(".tgz")),
    ),
  );
});

test("npm install, from git", () => installPackage("from-git", `git+${repository}`));
