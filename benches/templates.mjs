// Grouping accuracy on Loghub's labelled samples: node benches/templates.mjs COMMAND FOLDER
// FOLDER holds each SYSTEM_2k.log beside its SYSTEM_2k.log_structured.csv, at any depth, as a Loghub checkout does.

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";

const LABELS = "_structured.csv";
const [command, folder] = process.argv.slice(2);
if (!command || !folder) throw new Error("Give the command's path, and a folder of Loghub's samples.");

/**
 * For each line, all the lines that have its label, as one text.
 * @param {[number, string][]} labelled
 */
function groups(labelled) {
  /** @type {Map<string, number[]>} */
  const byLabel = new Map();
  for (const [line, label] of labelled.sort((a, b) => a[0] - b[0])) {
    const lines = byLabel.get(label) ?? [];
    lines.push(line);
    byLabel.set(label, lines);
  }
  const names = new Map([...byLabel].map(([label, lines]) => [label, lines.join()]));
  return new Map(labelled.map(([line, label]) => [line, names.get(label)]));
}

/** @param {string} text */
const rows = (text) => text.trimEnd().split(/\r?\n/);

const labelFiles = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(LABELS));
const scores = labelFiles.sort().map((name) => {
  const log = join(folder, name.slice(0, -LABELS.length));
  const words = ["read", log, "--trace-by", "file", "--output", "events"];
  const events = rows(execFileSync(command, words, { encoding: "utf8", stdio: ["ignore", "pipe", "ignore"] }));
  const ours = groups(events.map((row) => row.split("\t")).map((cells) => [Number(cells[0]), cells[4] ?? ""]));
  // The label is the last column but one, and the template after it may have commas.
  const labelled = rows(readFileSync(join(folder, name), "utf8")).slice(1);
  const theirs = groups(labelled.map((row, nth) => [nth + 1, /^.*,(E\d+),/.exec(row)?.[1] ?? ""]));
  const score = [...theirs].filter(([line, group]) => ours.get(line) === group).length / theirs.size;
  console.log(`${basename(log).padEnd(20)} ${score.toFixed(3)}`);
  return score;
});
console.log(`${"Mean".padEnd(20)} ${(scores.reduce((sum, score) => sum + score, 0) / scores.length).toFixed(3)}`);
