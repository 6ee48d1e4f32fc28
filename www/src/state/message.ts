import { signal } from "@preact/signals";
import { Gone } from "../engine/client";

/** The one message above the view. */
export const message = signal<{ text: string; isError: boolean } | undefined>(undefined);

export const describe = (error: unknown) => (error instanceof Error ? error.message : String(error));

export function showError(error: unknown) {
  if (!(error instanceof Gone)) message.value = { text: describe(error), isError: true };
}
