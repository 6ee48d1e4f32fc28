#!/usr/bin/env node
// Serves the built page to this machine alone: `tracelore-page [--port N] [--host NAME]`.

import { createServer } from "node:http";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import sirv from "sirv";

const { values } = parseArgs({
  options: { port: { type: "string" }, host: { type: "string" } },
  allowPositionals: true,
});
const [asked, host] = [values.port ?? process.env.PORT, values.host ?? "127.0.0.1"];
const server = createServer(sirv(fileURLToPath(new URL("../../dist", import.meta.url)), { dev: true }));

server.on("error", (/** @type {NodeJS.ErrnoException} */ error) => {
  if (error.code === "EADDRINUSE" && asked === undefined) return server.listen(0, host);
  console.error(`Tracelore could not be served: ${error.message}`);
  process.exit(2);
});
server.on("listening", () => {
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  console.log(`Tracelore is at http://${host}:${port}/`);
});
server.listen(Number(asked ?? 4173), host);
