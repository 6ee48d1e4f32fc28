import { fileURLToPath } from "node:url";
import { defineConfig, type Plugin } from "vite";
import { VitePWA } from "vite-plugin-pwa";

const policy = [
  "default-src 'none'",
  "script-src 'self' 'wasm-unsafe-eval'",
  "style-src 'self'",
  "img-src 'self' blob:",
  "connect-src 'self'",
  "worker-src 'self' blob:",
  "base-uri 'none'",
  "form-action 'none'",
].join("; ");

// Static hosts send no headers of ours, so the policy goes in the page. The dev server needs inline styles.
const contentPolicy: Plugin = {
  name: "content-policy",
  apply: "build",
  transformIndexHtml: () => [
    { tag: "meta", attrs: { "http-equiv": "Content-Security-Policy", content: policy }, injectTo: "head-prepend" },
  ],
};

export default defineConfig({
  root: fileURLToPath(new URL(".", import.meta.url)),
  base: "./",
  worker: { format: "es" },
  build: { outDir: "../dist", emptyOutDir: true, assetsInlineLimit: 0, modulePreload: false },
  plugins: [
    contentPolicy,
    // An open tab holds all of its code in memory, workers included, so a new version may take over at once.
    VitePWA({
      injectRegister: false,
      manifest: false,
      workbox: {
        globPatterns: ["**/*"],
        // The decoders are fetched when a file first needs them, and kept from then on.
        globIgnores: ["**/tracelore_unpack*"],
        runtimeCaching: [{ urlPattern: /tracelore_unpack/, handler: "CacheFirst", options: { cacheName: "decoders" } }],
        maximumFileSizeToCacheInBytes: 8 << 20,
        skipWaiting: true,
        clientsClaim: true,
        inlineWorkboxRuntime: true,
        navigateFallback: null,
        // Links gain queries such as `?utm_source=…` on their way, and the page reads none.
        ignoreURLParametersMatching: [/.*/],
      },
    }),
  ],
});
