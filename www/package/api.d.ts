export * from "../pkg/tracelore.js";
