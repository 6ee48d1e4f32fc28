import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Gone } from "../engine/client";
import { log } from "../state/log";
import { explain } from "../state/message";
import { largeType } from "../state/preferences";

export interface Answer<T> {
  /** The last answer. It stays while the next one about the same log is on its way, so nothing flickers. */
  value?: T;
  /** There is then no value. */
  error?: string;
  /** Whether these are for the question as it is now. */
  isCurrent?: boolean;
}

/** Asks again whenever `question`, which must hold everything that `ask` depends on, changes; or the open log does. */
export function useAnswer<T>(
  question: unknown,
  ask: () => Promise<T> | undefined,
  { needsLog = true } = {},
): Answer<T> {
  const [answer, setAnswer] = useState<Answer<T> & { key?: string; logId?: number }>({});
  const latest = useRef(ask);
  latest.current = ask;
  const logId = log.value?.id;
  const key = JSON.stringify([question, logId]);
  useEffect(() => {
    let isWanted = true;
    const asked = latest.current();
    if (!asked) setAnswer({ key, logId });
    asked?.then(
      (value) => isWanted && setAnswer({ value, key, logId }),
      (error) => isWanted && !(error instanceof Gone) && setAnswer({ error: explain(error), key, logId }),
    );
    return () => {
      isWanted = false;
    };
  }, [key]);
  return needsLog && answer.logId !== logId ? {} : { ...answer, isCurrent: answer.key === key };
}

/** The same for what is worked out from the question alone. */
export const useResult = <T>(question: unknown, ask: () => Promise<T> | undefined) =>
  useAnswer(question, ask, { needsLog: false });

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

/** Makes a long list one stop for Tab, which would otherwise never get past it. Arrow keys move within it. */
export function useOneStop<T extends HTMLElement>() {
  const ref = useRef<T>(null);
  const rows = () => [...(ref.current?.querySelectorAll<HTMLElement>("a, button") ?? [])];
  const stopAt = (stop: EventTarget | null | undefined) => {
    for (const row of rows()) row.tabIndex = row === stop ? 0 : -1;
  };
  useLayoutEffect(() =>
    stopAt(ref.current?.querySelector(":focus") ?? ref.current?.querySelector("[aria-current=true]") ?? rows()[0]),
  );
  const onKeyDown = (event: KeyboardEvent) => {
    const [all, move] = [rows(), { ArrowDown: 1, ArrowUp: -1 }[event.key]];
    const next = move && all[all.indexOf(event.target as HTMLElement) + move];
    if (!next) return;
    event.preventDefault();
    stopAt(next);
    next.focus();
    // A row that can be the chosen one is chosen in passing. A fold waits for Enter.
    if (next.hasAttribute("aria-current")) next.click();
  };
  return { ref, onKeyDown };
}

/** A picture's frame has a border, and may have a scroll bar. */
const FRAME = 20;

/** The width that a picture within the element has for itself, in steps; 0 until that is known. */
export function useRoom<T extends HTMLElement>() {
  const [ref, { width }] = useSize<T>();
  return [ref, Math.max(0, Math.floor((width - FRAME) / (largeType.value ? 1.3 : 1) / 10) * 10)] as const;
}
