// Every view has an address in the fragment: `#/rules?id=3`, `#/learn/hot-and-cold`, `#/s/…`.

import { computed, signal } from "@preact/signals";

export const WITHOUT_LOG = ["learn", "play", "s", "embed"];

const hash = signal(location.hash);
addEventListener("hashchange", () => {
  hash.value = location.hash;
});

export const route = computed(() => {
  const [path = "", query = ""] = hash.value.replace(/^#\/?/, "").split("?");
  const [view = "", ...rest] = path.split("/");
  return { view: view || "rules", rest: rest.join("/"), params: new URLSearchParams(query) };
});

export function address(view: string, params: Record<string, string | number | undefined> = {}) {
  const query = new URLSearchParams(
    Object.entries(params).flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]])),
  );
  return `#/${view}${query.size > 0 ? `?${query}` : ""}`;
}

/** This address with some parameters changed. */
export const withParams = (params: Record<string, string | number | undefined>) =>
  address(route.value.view, { ...Object.fromEntries(route.value.params), ...params });

export function go(target: string, { replace = false } = {}) {
  if (target === location.hash) return;
  history[replace ? "replaceState" : "pushState"](null, "", target);
  hash.value = target;
}

export const numberParam = (name: string) => {
  const value = Number.parseInt(route.value.params.get(name) ?? "", 10);
  return value >= 0 ? value : undefined;
};

export const absolute = (target: string) => new URL(target, location.href).href;
