/** Browsers have none for a page that came over plain http. */
export function clipboard() {
  if (!navigator.clipboard) throw new Error("This page came over plain http, where a browser lets no button copy.");
  return navigator.clipboard;
}
