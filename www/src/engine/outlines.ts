// The scenarios and single traces of the open log.

import type { Outline, ScenarioQuery, Scenarios, Workspace } from "../../pkg/tracelore.js";
import { Kept } from "./kept";
import type { Tasks } from "./tasks";
import { type OutlineQuestion, USUAL_DETAIL } from "./types";

/** The list shows that they are being refined. Only a very large log takes long enough to need a way to stop that. */
const USUAL_MS = 8000;

export class Outlines {
  /** Rules are held against the usual detail, so the slider does not displace that. */
  private readonly usual: Kept<ScenarioQuery, Scenarios>;
  private readonly others: Kept<ScenarioQuery, Scenarios>;
  private readonly outlines = new Kept((question: OutlineQuestion) => this.find(question));
  private readonly logs = new Kept((question: OutlineQuestion) =>
    this.ask(question, (own) => this.log().ofOutline(own)),
  );

  constructor(
    private readonly log: () => Workspace,
    tasks: Tasks,
  ) {
    const mine = (query: ScenarioQuery, control: AbortController) =>
      tasks.run<Scenarios>("Finding the scenarios", log().startScenarios(query), control, USUAL_MS);
    this.usual = new Kept(mine);
    this.others = new Kept(mine, 3);
  }

  /** A first look stands for the whole search where more would find the same. */
  async scenarios<T>({ detail = USUAL_DETAIL, quick = false }: ScenarioQuery, look: (found: Scenarios) => T) {
    const kept = detail === USUAL_DETAIL ? this.usual : this.others;
    const isEnough = quick || (await kept.ask({ detail, quick: true }, (found) => found.list().isSettled));
    return kept.ask({ detail, quick: isEnough }, look);
  }

  private async find(question: OutlineQuestion) {
    if ("trace" in question) return this.log().trace(question.trace);
    const outline = await this.scenarios(question.query, (found) => found.get(question.scenario));
    if (!outline) throw new Error(`There is no scenario ${question.scenario + 1}.`);
    return outline;
  }

  ask<T>(question: OutlineQuestion, look: (outline: Outline) => T): Promise<T> {
    return this.outlines.ask(question, look);
  }

  /** The log under the outline's own key. */
  under<T>(question: OutlineQuestion, look: (log: Workspace) => T): Promise<T> {
    return this.logs.ask(question, look);
  }

  forget() {
    for (const kept of [this.usual, this.others, this.outlines, this.logs]) kept.keepOnly(0);
  }
}
