// Reading choices, remembered by the shape of their log: the words that its first lines use most.

import type { ReadSettings } from "../engine/types";
import { stored } from "./stored";

const HEAD_BYTES = 32_000;
const WORDS = 40;
/** Two logs have one shape if they share this much of those words. */
const ALIKE = 0.75;
const MOST_REMEMBERED = 50;
export const PASTED = "pasted text";

type Shape = number[];

const choices = stored<{ shape: Shape; settings: ReadSettings }[]>("reading-by-shape", [], { isShared: true });
/** Release 0.1.0 went by files' names and sizes. Its choices name the fields and kinds of the first edition. */
const byName = stored<Record<string, ReadSettings>>("reading", {}).peek();

async function head(file: File) {
  const [first, second] = new Uint8Array(await file.slice(0, 2).arrayBuffer());
  const stream =
    first === 0x1f && second === 0x8b ? file.stream().pipeThrough(new DecompressionStream("gzip")) : file.stream();
  const [reader, decoder] = [stream.getReader(), new TextDecoder()];
  let text = "";
  while (text.length < HEAD_BYTES) {
    const { value } = await reader.read();
    if (!value) break;
    text += decoder.decode(value.subarray(0, HEAD_BYTES), { stream: true });
  }
  reader.cancel().catch(() => {});
  return text.slice(0, HEAD_BYTES).replaceAll("\0", "");
}

/** Sixteen bits of each word, from which the word cannot be read. */
const hashed = (word: string) => [...word].reduce((hash, letter) => (hash * 131 + letter.charCodeAt(0)) % 65_521, 0);

async function shapeOf([file]: File[]): Promise<Shape> {
  const text = (await (file && head(file))?.catch(() => "")) ?? "";
  // An archive's bytes say nothing, and its name is all there is to go by.
  const isBinary = text.split("\ufffd").length > text.length / 10;
  const words = (isBinary ? (file?.name ?? "") : text).match(/(?<![\p{L}\d])\p{L}[\p{L}_]*(?![\p{L}\d])/gu) ?? [];
  const counts = new Map<string, number>();
  for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
  const commonest = [...counts].sort((a, b) => b[1] - a[1]).slice(0, WORDS);
  // What comes once, such as a name, changes from export to export; but a header comes once too.
  const header = new Set(words.slice(0, WORDS / 2));
  return [...new Set(commonest.filter(([word, count]) => count > 1 || header.has(word)).map(([word]) => hashed(word)))];
}

const isAlike = (one: Shape, other: Shape) =>
  one.filter((word) => other.includes(word)).length >= ALIKE * Math.max(one.length, other.length, 1);

export async function rememberedSettings(files: File[]): Promise<ReadSettings | undefined> {
  if (choices.peek().length === 0 && Object.keys(byName).length === 0) return undefined;
  const shape = await shapeOf(files);
  const named = files.slice(0, 5).map(({ name, size }) => `${name}:${size}`);
  const old = files[0]?.name === PASTED ? undefined : byName[named.join("|")];
  const found =
    choices.peek().find((known) => isAlike(known.shape, shape))?.settings ?? (old && { ...old, edition: 1 });
  return JSON.stringify(found) === "{}" ? undefined : found;
}

export async function remember(files: File[], settings: ReadSettings) {
  const shape = await shapeOf(files);
  const others = choices.peek().filter((known) => !isAlike(known.shape, shape));
  choices.value = [{ shape, settings }, ...others].slice(0, MOST_REMEMBERED);
}
