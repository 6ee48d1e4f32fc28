// Running the engine's long computations in steps, so that the worker still answers and they can be stopped.

import type { Task } from "../../pkg/tracelore.js";

/** Quicker work is not worth telling about. */
const NOTICEABLE_MS = 400;

/** Lets messages in. A timer would wait 4 ms, and far longer in a hidden tab. */
export const letMessagesIn = (() => {
  const [{ port1, port2 }, waiting] = [new MessageChannel(), [] as (() => void)[]];
  port1.onmessage = () => waiting.shift()?.();
  return () =>
    new Promise<void>((resolve) => {
      waiting.push(resolve);
      port2.postMessage(null);
    });
})();

export class Tasks {
  private readonly running = new Map<AbortController, string | undefined>();

  /** `report` is told what noticeable work is under way, whenever that changes. */
  constructor(private readonly report: (doing: string | undefined) => void) {}

  /** `T` is what the engine's documentation says that the task gives. */
  async run<T>(doing: string, task: Task, control = new AbortController(), quietMs = NOTICEABLE_MS): Promise<T> {
    const noticeable = performance.now() + quietMs;
    this.running.set(control, undefined);
    try {
      while (!control.signal.aborted) {
        const outcome = task.step();
        if (outcome !== undefined) {
          task.free();
          return outcome as T;
        }
        if (performance.now() > noticeable && !this.running.get(control)) {
          this.running.set(control, doing);
          this.report(doing);
        }
        await letMessagesIn();
      }
      task.free();
      throw new Error(`${doing} was stopped.`);
    } finally {
      const wasTold = this.running.get(control);
      this.running.delete(control);
      if (wasTold) this.report([...this.running.values()].find(Boolean));
    }
  }

  stopAll() {
    for (const control of this.running.keys()) control.abort();
  }
}
