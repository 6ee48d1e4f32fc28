import { computed, effect, signal } from "@preact/signals";
import type { Theme } from "../engine/types";
import { stored } from "./stored";

export const chosenTheme = stored<"system" | "light" | "dark">("theme", "system");
export const largeType = stored("large-type", false);
/** Whether the papers' terms stand beside the plain words. */
export const showTerms = stored("terms", false);

function matches(query: string) {
  const media = matchMedia(query);
  const matching = signal(media.matches);
  media.addEventListener("change", () => {
    matching.value = media.matches;
  });
  return matching;
}

const [prefersDark, isPrinting] = [matches("(prefers-color-scheme: dark)"), matches("print")];

export const theme = computed<Theme>(() => {
  if (isPrinting.value) return "print";
  return chosenTheme.value === "system" ? (prefersDark.value ? "dark" : "light") : chosenTheme.value;
});

effect(() => {
  document.documentElement.dataset.theme = theme.value;
  document.documentElement.classList.toggle("large", largeType.value);
});
