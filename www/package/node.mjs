import { readFileSync } from "node:fs";
import { initSync } from "../pkg/tracelore.js";

initSync({ module: readFileSync(new URL("../pkg/tracelore_bg.wasm", import.meta.url)) });

export * from "./api.mjs";
