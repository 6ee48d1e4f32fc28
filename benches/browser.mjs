// Serving the built page and starting browsers that keep to this machine, for the tests and the benchmark.

import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import sirv from "sirv";
import { root } from "../www/tools/toolchain.mjs";

export const CHROMIUM_FLAGS = [
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

export const FIREFOX_PREFERENCES = {
  // Every address but loopback goes to a closed port here, which ends all background connections.
  "network.proxy.type": 1,
  "network.proxy.http": "127.0.0.1",
  "network.proxy.http_port": 9,
  "network.proxy.ssl": "127.0.0.1",
  "network.proxy.ssl_port": 9,
  "network.proxy.failover_direct": false,
  "network.proxy.allow_bypass": false,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "network.dns.disablePrefetch": true,
  "network.trr.mode": 5,
};

/** Serves a folder under a sub-path and with no special headers, as a static host would. */
export async function serve(folder = join(root, "dist")) {
  const [base, files] = ["/some/where", sirv(folder, { dev: true })];
  const server = createServer((request, response) => {
    if (!request.url?.startsWith(`${base}/`)) return response.writeHead(404).end();
    request.url = request.url.slice(base.length);
    return files(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  return { url: `http://127.0.0.1:${port}${base}/`, close: () => server.close().closeAllConnections() };
}
