import { signal } from "@preact/signals";
import { Gone } from "../engine/client";

/** The one message above the view. */
export const message = signal<
  { text: string; isError?: boolean; action?: { label: string; run: () => unknown } } | undefined
>(undefined);

export const explain = (error: unknown) => (error instanceof Error ? error.message : String(error));

export function showError(error: unknown) {
  if (!(error instanceof Gone)) message.value = { text: explain(error), isError: true };
}
