import { render } from "preact";
import { loadModule } from "./engine/client";
import { App } from "./views/App";
import "./styles/base.css";
import "./styles/shell.css";
import "./styles/evidence.css";
import "./styles/results.css";
import "./styles/scenarios.css";
import "./styles/pages.css";

render(<App />, document.getElementById("app") as HTMLElement);

// An update removes this version's engine from the host and from the offline store, so every tab takes its copy early:
// at once if it is stored, and else when the first chart has been shown. Only then is the page stored for offline use.
const FIRST_CHART_MS = 1500;
const keepOffline = async () => {
  await loadModule().catch(() => {});
  if (import.meta.env.PROD) await navigator.serviceWorker?.register("./sw.js").catch(() => {});
};
setTimeout(keepOffline, navigator.serviceWorker?.controller ? 0 : FIRST_CHART_MS);
