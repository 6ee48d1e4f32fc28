// Stepping one search, and sharing it with pool workers once it is worth that.

import type { Remote } from "comlink";
import type { Search, Status } from "../../pkg/tracelore.js";
import type { helper } from "./helper";

export type RemoteHelper = Remote<typeof helper>;

const REPORT_MS = 200;
const MOST_QUEUED = 64;

/** Lets messages in. A timer would wait 4 ms, and far longer in a hidden tab. */
const letMessagesIn = (() => {
  const [{ port1, port2 }, waiting] = [new MessageChannel(), [] as (() => void)[]];
  port1.onmessage = () => waiting.shift()?.();
  return () =>
    new Promise<void>((resolve) => {
      waiting.push(resolve);
      port2.postMessage(null);
    });
})();

export class Runner {
  readonly finished: Promise<Status>;
  private isOver = false;
  private sharedPlan: string | undefined;
  private failure: unknown;
  private wake = () => {};

  constructor(
    readonly search: Search,
    private readonly borrow: (job: (helper: RemoteHelper) => Promise<void>) => Promise<void>,
    report: (status: Status) => void,
  ) {
    this.finished = this.run(report);
  }

  stop() {
    this.search.stop();
    this.isOver = true;
    this.wake();
  }

  private async run(report: (status: Status) => void) {
    let nextReport = performance.now() + REPORT_MS;
    await letMessagesIn();
    while (!this.search.step()) {
      if (this.failure) throw this.failure;
      this.recruit();
      if (performance.now() > nextReport) {
        const status = this.search.status();
        report(status);
        // Each report makes the page sort the results anew.
        nextReport = performance.now() + REPORT_MS + status.found / 200;
      }
      await (this.search.isWaiting() ? new Promise<void>((resolve) => (this.wake = resolve)) : letMessagesIn());
    }
    this.isOver = true;
    return this.search.status();
  }

  private recruit() {
    const wanted = this.search.helpersWanted();
    const plan = wanted > 0 ? this.search.planName() : undefined;
    if (plan === undefined || plan === this.sharedPlan) return;
    this.sharedPlan = plan;
    const corpus = this.search.packedCorpus();
    for (let nth = 0; nth < wanted; nth++) {
      this.borrow((helper) => this.feed(helper, plan, corpus)).catch((error) => {
        this.failure = error;
        this.wake();
      });
    }
  }

  /** Keeps two calls under way, so that the helper never waits for this worker to finish a step. */
  private async feed(helper: RemoteHelper, plan: string, corpus: Uint32Array) {
    await helper.load(plan, corpus);
    let [queued, batch] = [0, 1];
    const lane = async () => {
      while (!this.isOver && this.search.planName() === plan) {
        const tasks: number[] = [];
        for (; queued <= batch; queued++) {
          const task = this.search.claim(plan);
          if (task === undefined) break;
          tasks.push(task);
        }
        if (queued === 0) return;
        const { found, finished } = await helper.advance(tasks);
        if (this.isOver) return;
        queued -= finished;
        batch = Math.min(MOST_QUEUED, 2 * finished);
        this.search.deliver(plan, found, finished);
        this.wake();
      }
    };
    await Promise.all([lane(), lane()]);
  }
}
