// The worker that holds one log. The same script also serves as a pool worker.

import { expose, proxy, wrap } from "comlink";
import * as wasm from "../../pkg/tracelore.js";
import { helper } from "./helper";
import { type RemoteHelper, Runner } from "./runner";
import type { RuleQuestion, Slot } from "./types";

const PROGRESS_MS = 100;
const MOST_WORKERS = 8;

let workspace: wasm.Workspace | undefined;
let inspected: { key: string; inspection: wasm.Inspection } | undefined;
let checked: wasm.Checked | undefined;
let startHelper: (() => Promise<MessagePort>) | undefined;
const runners = new Map<Slot, Runner>();
const idleHelpers: RemoteHelper[] = [];

function needed<T>(value: T | undefined): T {
  if (value === undefined) throw new Error("That is no longer open.");
  return value;
}

const log = () => needed(workspace);
const searchOf = (slot: Slot) => needed(runners.get(slot)).search;

function inspect(question: RuleQuestion) {
  const key = JSON.stringify(question);
  if (inspected?.key !== key) {
    const inspection = log().inspect(question.rule, question.isPath);
    inspected?.inspection.free();
    inspected = { key, inspection };
  }
  return inspected.inspection;
}

async function borrow(job: (helper: RemoteHelper) => Promise<void>) {
  const borrowed = idleHelpers.pop() ?? wrap<{ helper: typeof helper }>(await needed(startHelper)()).helper;
  await job(borrowed as RemoteHelper);
  idleHelpers.push(borrowed as RemoteHelper);
}

const engine = {
  start(module: WebAssembly.Module, starter?: () => Promise<MessagePort>) {
    wasm.initSync({ module });
    startHelper = starter;
  },

  open(files: File[], settings: wasm.ReadSettings, like: string | undefined, report: (bytes: number) => void) {
    let [read, nextReport] = [0, performance.now() + PROGRESS_MS];
    workspace = wasm.Workspace.fromFiles(files, settings, like, (bytes) => {
      read += bytes;
      if (performance.now() < nextReport) return;
      nextReport = performance.now() + PROGRESS_MS;
      report(read);
    });
    return workspace.summary();
  },
  preview: (limit: number) => log().preview(limit),
  kinds: (filter: string, offset: number, limit: number) => log().kinds(filter, offset, limit),
  kindsTable: (csv: boolean) => log().kindsTable(csv),
  complete: (text: string) =>
    log()
      .complete(text, 8)
      .map((name) => ({ name, text: wasm.eventText(name) })),
  traceRows: (trace: number, first: number, limit: number) => log().traceRows(trace, first, limit),
  rawLines: (trace: number, event: number) => log().rawLines(trace, event),
  flow: (root: string[], direction: wasm.Direction, theme: wasm.Theme) => log().flow(root, direction, theme),

  /** Replaces the slot's search, and resolves when the new one is over. */
  search(slot: Slot, query: wasm.Query, workers: number, report: (status: wasm.Status) => void) {
    const [search, old] = [log().search(query, Math.min(workers, MOST_WORKERS)), runners.get(slot)];
    old?.stop();
    old?.finished.catch(() => {}).then(() => old.search.free());
    const runner = new Runner(search, borrow, report);
    runners.set(slot, runner);
    return runner.finished;
  },
  stop: (slot: Slot) => runners.get(slot)?.stop(),
  count: (slot: Slot, listing: wasm.Listing) => searchOf(slot).count(listing),
  rows: (slot: Slot, listing: wasm.Listing, offset: number, limit: number) =>
    searchOf(slot).rows(listing, offset, limit),
  detail: (slot: Slot, id: number, premise: number) => searchOf(slot).detail(id, premise),
  suspects: () => searchOf("rules").suspects(),
  suspectsTable: (csv: boolean) => searchOf("rules").suspectsTable(csv),
  table: (slot: Slot, listing: wasm.Listing, csv: boolean) => searchOf(slot).table(listing, csv),
  report: (slot: Slot, listing: wasm.Listing, rawLines: boolean) => searchOf(slot).report(listing, rawLines),
  ruleFile: () => searchOf("rules").ruleFile(),
  /** The rules file of the overview, whatever the Rules view is showing. */
  async overviewFile() {
    const runner = new Runner(log().search({}, 1), borrow, () => {});
    return runner.finished.then(() => runner.search.ruleFile()).finally(() => runner.search.free());
  },

  inspect: (question: RuleQuestion) => inspect(question).summary(),
  case: (question: RuleQuestion, set: wasm.CaseSet, nth: number) => inspect(question).case(set, nth),
  firstBrokenIn: (question: RuleQuestion, trace: number) => inspect(question).firstBrokenIn(trace),
  casesTable: (question: RuleQuestion, set: wasm.CaseSet, csv: boolean) => inspect(question).table(set, csv),
  playgroundOf: (question: RuleQuestion, set: wasm.CaseSet, nth: number) => inspect(question).playground(set, nth),

  check(rules: string) {
    const outcome = log().check(rules);
    checked?.free();
    checked = outcome;
    return checked.summary();
  },
  findings: (offset: number, limit: number) => needed(checked).findings(offset, limit),
  findingsTable: (csv: boolean) => needed(checked).table(csv),

  drawChart: wasm.drawChart,
  exportChart: wasm.exportChart,
  fromLink: wasm.fromLink,
  toSharedFile: wasm.toSharedFile,
  fromSharedFile: wasm.fromSharedFile,
  toSettingsFile: wasm.toSettingsFile,
  fromSettingsFile: wasm.fromSettingsFile,
  formatNames: wasm.formatNames,
  play: wasm.play,
  moment: wasm.moment,
  chartText: wasm.chartText,
  eventText: wasm.eventText,
  grade: wasm.grade,
  drawLab: wasm.drawLab,
  toLink(shared: wasm.Shared) {
    const payload = wasm.toLink(shared);
    return { payload, isSafe: payload.length <= wasm.safeLinkLength() };
  },
};

export type EngineApi = typeof engine;

expose({ ...engine, helper: proxy(helper) });
