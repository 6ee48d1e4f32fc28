// Mines the opening example at build time, so that the page shows its chart before the engine has been fetched.

import { readFileSync, writeFileSync } from "node:fs";
import { drawChart, Workspace } from "../package/node.mjs";

const name = "shop-spans.jsonl";
const workspace = Workspace.fromBytes(name, readFileSync(new URL(`../public/examples/${name}`, import.meta.url)));
const scenarios = workspace.scenarios();
const chart = scenarios.get(0)?.draw().chart ?? {};
const screen = {
  summary: workspace.summary(),
  list: scenarios.list(),
  light: drawChart(chart, "light"),
  dark: drawChart(chart, "dark"),
  narrow: { light: drawChart(chart, "light", false, 340).svg, dark: drawChart(chart, "dark", false, 340).svg },
};
writeFileSync(new URL("../pkg/first-screen.json", import.meta.url), JSON.stringify(screen));
