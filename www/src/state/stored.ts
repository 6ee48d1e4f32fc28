import { effect, signal } from "@preact/signals";

/** A signal that outlives a reload. Where storage is refused, as in some frames, it just does not. */
export function stored<T>(name: string, initial: T) {
  const key = `tracelore.1.${name}`;
  const value = signal(initial);
  try {
    value.value = JSON.parse(localStorage.getItem(key) ?? "null") ?? initial;
  } catch {}
  const loaded = value.peek();
  let isChanged = false;
  effect(() => {
    isChanged ||= value.value !== loaded;
    const current = value.value;
    try {
      if (isChanged) localStorage.setItem(key, JSON.stringify(current));
    } catch {}
  });
  return value;
}
