// The last comparison of two logs. Its outcome outlasts a reload; the evidence needs the logs, and so does not.

import { signal } from "@preact/signals";
import type { Engine } from "../engine/client";
import type { AuditSummary, Compared, FindingGroup, Side } from "../engine/types";
import { nameOf, type OpenLog, read } from "./log";
import { address, go } from "./route";
import { stored } from "./stored";

export const MOST_ROWS = 100;

export interface Comparison extends Compared {
  names: [string, string];
  /** Each log against the other's rules. */
  sides: Record<
    Side,
    Pick<AuditSummary, "changed" | "changedPlaces" | "warnings"> & { check: number; faults: FindingGroup[] }
  >;
  /** Tells it from the one before. */
  stamp: number;
}

export const comparison = stored<Comparison | undefined>("comparison", undefined, { isForThisTab: true });
/** The worker that holds both logs, so that stopping it leaves the open log alone. */
export const comparing = signal<Engine | undefined>(undefined);

export function forgetComparison() {
  comparing.peek()?.end();
  comparing.value = undefined;
  comparison.value = undefined;
}

export async function compare(open: OpenLog, files: File[]) {
  const engine = (await read(open, files))?.engine;
  if (!engine) return;
  try {
    const { chart, differences, sides } = await engine.calls.compare();
    const side = async (nth: Side) => {
      const { changed, changedPlaces, warnings, check, failingGroups } = sides[nth];
      const faults = await engine.calls.findingGroups(nth, 0, Math.min(failingGroups, MOST_ROWS + 1));
      return { changed, changedPlaces, warnings, check, faults };
    };
    const both = { 0: await side(0), 1: await side(1) };
    forgetComparison();
    comparing.value = engine;
    comparison.value = {
      chart,
      differences,
      sides: both,
      names: [nameOf(open.files), nameOf(files)],
      stamp: Date.now(),
    };
    go(address("check", { tab: "compare" }), { replace: true });
  } catch (error) {
    engine.end();
    throw error;
  }
}
