// The last inspections, kept so that paging through their cases costs nothing.

import type { Inspection } from "../../pkg/tracelore.js";
import type { RuleQuestion } from "./types";

/** The one on screen, and the one that is about to replace it. */
const MOST_KEPT = 2;

export class Inspections {
  private readonly kept = new Map<string, { inspection: Promise<Inspection>; control: AbortController }>();

  constructor(private readonly inspect: (question: RuleQuestion, control: AbortController) => Promise<Inspection>) {}

  ask<T>(question: RuleQuestion, look: (inspection: Inspection) => T) {
    const key = JSON.stringify(question);
    const entry = this.kept.get(key) ?? this.start(key, question);
    this.kept.delete(key);
    this.kept.set(key, entry);
    this.keepOnly(MOST_KEPT);
    return entry.inspection.then(look);
  }

  private start(key: string, question: RuleQuestion) {
    const control = new AbortController();
    const inspection = this.inspect(question, control);
    inspection.catch(() => this.kept.get(key)?.control === control && this.kept.delete(key));
    return { inspection, control };
  }

  /** Stops or frees all but the newest. Those who asked earlier are answered first. */
  keepOnly(most: number) {
    for (const [key, { inspection, control }] of this.kept) {
      if (this.kept.size <= most) return;
      this.kept.delete(key);
      control.abort();
      inspection.then(
        (found) => found.free(),
        () => {},
      );
    }
  }
}
