import init from "../pkg/tracelore.js";

await init();

export * from "./api.mjs";
