// Whatever is dropped, chosen or pasted: a log, or one of Tracelore's own files.

import { signal } from "@preact/signals";
import type { Chart, Shared } from "../engine/types";
import type { Example } from "./examples";
import { log, type Origin, opening, openLog, refused, rememberedSettings, tools } from "./log";
import { message, showError } from "./message";
import { address, go, route } from "./route";
import { stored } from "./stored";

/** The rule being typed in the Check view. */
export const typedRule = stored("typed-rule", "");
/** The chart that the typed rule came from. Its fragments count for as long as the text is unchanged. */
export const typedFrom = signal<Chart | undefined>(undefined);

export function editRule(chart: Chart) {
  typedRule.value = chart.rule ?? "";
  typedFrom.value = chart;
  go(address("check"));
}

export interface LoadedRules {
  name: string;
  text: string;
  /** The last finding that was called normal, and the rules before that. */
  change?: { what: string; before: LoadedRules };
}

/** The rules that logs are checked against. */
export const loadedRules = signal<LoadedRules | undefined>(undefined);
/** Charts from a file, which may be too long for an address. */
export const sharedFile = signal<Shared | undefined>(undefined);

async function show(origin: Origin) {
  if (!(await openLog(origin))) return;
  const { view } = route.peek();
  const isWeb = log.peek()?.summary.visits;
  if (view === "check") go(address("check", { tab: route.peek().params.get("tab") ?? undefined }), { replace: true });
  else
    go(address(view === "traces" ? view : isWeb ? "paths" : view === "patterns" ? view : "rules"), {
      replace: ["rules", "traces", "paths", "patterns"].includes(view),
    });
}

export async function openExample({ file, about }: Example, { quietly = false } = {}) {
  try {
    const response = await fetch(`examples/${file}`);
    if (!response.ok) throw new Error(`The example could not be loaded (${response.status}).`);
    const files = [new File([await response.blob()], file)];
    const origin = { files, settings: rememberedSettings(files) ?? {}, example: about };
    // The first example must not push aside a log that was dropped while it loaded.
    if (!quietly) await show(origin);
    else if (!log.peek() && !opening.peek()) await openLog(origin, { keepsMessage: true });
  } catch (error) {
    showError(error);
  }
}

/** Saved rules say how their log was read. Typed ones do not. */
export const hasReading = (rules: string | undefined) => rules?.includes('"tracelore"');

export async function loadRules(file: File) {
  const text = await file.text();
  loadedRules.value = { name: file.name, text };
  go(address("check", { tab: "file" }));
  const open = log.peek();
  if (open && hasReading(text)) await openLog({ ...open, like: text });
}

export async function loadSettings(file: File) {
  const [settings, origin] = [await tools().fromSettingsFile(await file.text()), refused.peek() ?? log.peek()];
  if (origin) await openLog({ ...origin, settings });
}

async function loadShared(file: File) {
  sharedFile.value = await tools().fromSharedFile(await file.text());
  go(address("s"));
}

async function kindOf(file: File) {
  const head = await file.slice(0, 20_000).text();
  if (/^\s*(<\?xml[^>]*>\s*)?<svg[^>]* data-tracelore="/.test(head)) return "charts";
  return /^\s*\{\s*"tracelore"\s*:\s*"(\w+)"/.exec(head)?.[1];
}

export async function takeFiles(all: File[]) {
  try {
    const kinds = all.length <= 10 ? await Promise.all(all.map(kindOf)) : [];
    const own = (kind: string) => all[kinds.indexOf(kind)];
    const [charts, rules, reading] = [own("charts"), own("rules"), own("reading")];
    const files = all.filter((_, nth) => kinds[nth] === undefined).sort((a, b) => (a.name < b.name ? -1 : 1));
    if (files.length > 0) {
      const [remembered, checking] = [rememberedSettings(files), loadedRules.peek()?.text];
      await show({
        files,
        settings: remembered ?? {},
        like: route.peek().view === "check" && hasReading(checking) ? checking : undefined,
      });
      if (remembered && log.peek()?.files === files)
        message.value = { text: "Your earlier reading choices for this file were applied.", isError: false };
    }
    if (reading) await loadSettings(reading);
    if (rules) await loadRules(rules);
    if (charts) await loadShared(charts);
    if (all.length === 0) message.value = { text: "There are no files in that.", isError: true };
  } catch (error) {
    showError(error);
  }
}

export const takeText = (text: string) => takeFiles([new File([text], "pasted text")]);

async function filesIn(entry: FileSystemEntry): Promise<File[]> {
  if (entry.isFile)
    return [await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject))];
  const [reader, files] = [(entry as FileSystemDirectoryEntry).createReader(), [] as File[]];
  // A folder gives its entries in batches, and an empty batch at the end.
  for (;;) {
    const entries = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (entries.length === 0) return files;
    for (const inner of entries.filter(({ name }) => !name.startsWith("."))) files.push(...(await filesIn(inner)));
  }
}

export async function takeDrop(data: DataTransfer) {
  const entries = [...data.items].map((item) => item.webkitGetAsEntry());
  if (!entries.some((entry) => entry?.isDirectory)) return takeFiles([...data.files]);
  await Promise.all(entries.map((entry) => (entry ? filesIn(entry) : []))).then(
    (files) => takeFiles(files.flat()),
    showError,
  );
}
