import { signal } from "@preact/signals";
import type { Chart, Shared } from "../engine/types";
import { stored } from "./stored";

/** What the Share button would share: the chart on show, and a way to get the others in its list. */
export const onShow = signal<{ shared: Shared; others?: () => Promise<Chart[]> } | undefined>(undefined);
/** What the open Share dialog is about. */
export const beingShared = signal<typeof onShow.value>(undefined);
/** By rule, the title and note that were typed for it. */
export const captions = stored<Record<string, { title: string; note: string }>>("captions", {}, { isForThisTab: true });
