import { effect, signal } from "@preact/signals";

interface Keeping {
  /** Whether it lasts only as long as the tab. */
  isForThisTab?: boolean;
  /** Whether all tabs add to it, so that each must follow the others. */
  isShared?: boolean;
}

/** A signal that outlives a reload. Where storage is refused or full, as in some frames, it just does not. */
export function stored<T>(name: string, initial: T, { isForThisTab, isShared }: Keeping = {}) {
  const [key, value] = [`tracelore.1.${name}`, signal(initial)];
  const storage = () => (isForThisTab ? sessionStorage : localStorage);
  let saved = initial;
  const load = () => {
    try {
      saved = JSON.parse(storage().getItem(key) ?? "null") ?? initial;
      value.value = saved;
    } catch {}
  };
  load();
  effect(() => {
    if (value.value === saved) return;
    saved = value.value;
    try {
      // What cannot be stored must not leave its forerunner in its place.
      storage().removeItem(key);
      storage().setItem(key, JSON.stringify(saved ?? null));
    } catch {}
  });
  if (isShared) addEventListener("storage", (event) => event.key === key && load());
  return value;
}

const MOST_EARLIER = 10;

/** Something that a person types. Whatever takes its place keeps it among the earlier ones. */
export function draft<T>(name: string, initial: T) {
  const [current, earlier] = [stored(name, initial), stored<T[]>(`earlier-${name}`, [], { isShared: true })];
  const isSame = (one: T, other: T) => JSON.stringify(one) === JSON.stringify(other);
  const replace = (next: T) => {
    const all = [current.peek(), ...earlier.peek().filter((old) => !isSame(old, current.peek()))];
    earlier.value = all.filter((old) => !isSame(old, next) && !isSame(old, initial)).slice(0, MOST_EARLIER);
    current.value = next;
  };
  return { current, earlier, replace };
}

export type Draft<T> = ReturnType<typeof draft<T>>;
