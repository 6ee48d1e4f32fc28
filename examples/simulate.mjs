// Writes the page's simulated examples: `node examples/simulate.mjs`.

import { writeFileSync } from "node:fs";
import { checkoutSpans } from "../benches/checkout.mjs";
import { siteAccess } from "../benches/simulate.mjs";

for (const [name, lines] of Object.entries({
  "shop-spans.jsonl": checkoutSpans(260),
  "site-access.log": siteAccess(600),
})) {
  writeFileSync(new URL(`../www/public/examples/${name}`, import.meta.url), [...lines].join(""));
}
