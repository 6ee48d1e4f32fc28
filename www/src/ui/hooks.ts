import { useEffect, useRef, useState } from "preact/hooks";
import { Gone } from "../engine/client";
import { log } from "../state/log";
import { explain } from "../state/message";

export interface Answer<T> {
  /** The last answer. It stays while the next is on its way, so nothing flickers. */
  value?: T;
  error?: string;
}

/** Asks again whenever `question`, which must hold everything that `ask` depends on, changes. */
export function useAnswer<T>(question: unknown, ask: () => Promise<T> | undefined): Answer<T> {
  const [answer, setAnswer] = useState<Answer<T>>({});
  const latest = useRef(ask);
  latest.current = ask;
  // Nothing that was asked of one log holds for the next.
  const key = JSON.stringify([question, log.value?.id]);
  useEffect(() => {
    let isWanted = true;
    const asked = latest.current();
    if (!asked) setAnswer({});
    asked?.then(
      (value) => isWanted && setAnswer({ value }),
      (error) =>
        isWanted && !(error instanceof Gone) && setAnswer((last) => ({ value: last.value, error: explain(error) })),
    );
    return () => {
      isWanted = false;
    };
  }, [key]);
  return answer;
}

/** The element's inner size, kept up to date. */
export function useSize<T extends HTMLElement>() {
  const ref = useRef<T>(null);
  const [size, setSize] = useState({ width: 0, height: 0 });
  useEffect(() => {
    const element = ref.current;
    if (!element) return;
    const observer = new ResizeObserver(() =>
      requestAnimationFrame(() => setSize({ width: element.clientWidth, height: element.clientHeight })),
    );
    setSize({ width: element.clientWidth, height: element.clientHeight });
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return [ref, size] as const;
}
