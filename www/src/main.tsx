import { render } from "preact";
import { App } from "./views/App";
import "./styles/base.css";
import "./styles/shell.css";
import "./styles/results.css";
import "./styles/pages.css";

render(<App />, document.getElementById("app") as HTMLElement);

// Later, so that storing the page for offline use does not hold up the first chart.
const OFFLINE_DELAY_MS = 1500;
if (import.meta.env.PROD)
  setTimeout(() => navigator.serviceWorker?.register("./sw.js").catch(() => {}), OFFLINE_DELAY_MS);
