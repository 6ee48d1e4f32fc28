// Archives, workbooks and Parquet are unpacked by a second module, which is fetched only for them.

import { isContainer } from "../../pkg/tracelore.js";
import { initSync, unpack } from "../../pkg/unpack/tracelore_unpack.js";

export type LoadDecoders = () => Promise<WebAssembly.Module>;

export async function unpacked(files: File[], loadDecoders: LoadDecoders) {
  if (!files.some(isContainer)) return files;
  initSync({ module: await loadDecoders() });
  return unpack(files);
}
