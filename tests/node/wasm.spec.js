// The wasm module against the native command.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "@playwright/test";
import { clicks, protocols } from "../../benches/simulate.mjs";
import { exportChart, Workspace } from "../../www/package/node.mjs";

const native = (words, input) =>
  execFileSync("target/debug/tracelore", words, { input, encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28 });
const example = (name) => readFileSync(`www/public/examples/${name}`);

const LOGS = {
  protocols: Buffer.from([...protocols(120)].join("")),
  clicks: Buffer.from([...clicks(200)].join("")),
  ...Object.fromEntries(
    ["shop-spans.jsonl", "transactions.csv", "site-access.log", "table-1.txt"].map((name) => [name, example(name)]),
  ),
};

const JOBS = [
  [["rules"], {}],
  [
    ["rules", "--all", "--max-premise", "2", "--min-support", "30%"],
    { wanted: "rules", maxPremise: 2, minSupport: "30%" },
  ],
  [
    ["patterns", "--kind", "closed", "--min-support", "30%"],
    { wanted: "patterns", target: "closed", minSupport: "30%" },
  ],
  [["patterns", "--kind", "generators"], { wanted: "patterns", target: "generators" }],
  [["paths", "--kind", "closed", "--max-length", "3"], { wanted: "paths", target: "closed", maxLength: 3 }],
];

for (const [name, bytes] of Object.entries(LOGS)) {
  test(`native and wasm give identical output on ${name}`, () => {
    const workspace = Workspace.fromBytes("standard input", bytes);
    expect(JSON.parse(JSON.stringify(workspace.summary()))).toEqual(
      JSON.parse(native(["read", "-", "--output", "json"], bytes)),
    );
    const outputs = JOBS.map(([words, query]) => {
      const search = workspace.search(query);
      search.finish();
      const rows = search.drainTsv();
      expect(rows, words.join(" ")).toBe(native([...words, "-", "--output", "tsv"], bytes));
      return rows;
    });
    expect(outputs.join("").length).toBeGreaterThan(100);
    const overview = workspace.search({});
    overview.finish();
    expect(overview.ruleFile()).toBe(native(["rules", "-", "--output", "json"], bytes));
  });
}

test("native and wasm draw the same picture", () => {
  const rule = "a->b:one, {b->c:two}, Store.save";
  for (const format of ["svg", "mermaid", "plantuml", "mscgen"])
    expect(exportChart({ rule }, format)).toBe(native(["chart", rule, "--output", format]));
});
