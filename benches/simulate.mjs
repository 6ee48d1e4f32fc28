// Simulated logs, as generators of text. The examples, the browser tests and the benchmark all draw on these.

import { Random } from "./random.mjs";

/** @typedef {[service: string, name: string, children?: Call[], isParallel?: boolean]} Call */

/**
 * @param {Random} random
 * @param {number} nth
 * @returns {Call}
 */
function shopRequest(random, nth) {
  const kind = random.next();
  if (kind < 0.2)
    return [
      "web",
      "GET /product",
      [
        ["catalog", "getProduct"],
        ["reviews", "listReviews"],
      ],
      true,
    ];
  if (kind < 0.3)
    return [
      "web",
      "POST /login",
      [
        ["accounts", "verifyPassword"],
        ["accounts", "issueToken"],
      ],
    ];
  if (kind < 0.37)
    return [
      "orders",
      "cancelOrder",
      [
        ["stock", "release"],
        ["payments", "refund"],
        ["mail", "sendNotice"],
      ],
    ];
  /** @type {Call[]} */
  const steps = [
    ["ledger", "begin"],
    ["stock", "reserve", [["stock", "checkLevel"]]],
    ["payments", "authorize"],
    ["ledger", "commit"],
  ];
  // The planted fault: now and then an order is confirmed and never charged.
  if (nth % 67 !== 57) steps.push(["payments", "capture"]);
  return ["orders", "placeOrder", [...steps, ["mail", "sendReceipt"]]];
}

/**
 * OpenTelemetry JSON, one request on each line.
 * @param {number} requests
 */
export function* shopSpans(requests) {
  const random = new Random(7);
  for (let nth = 1; nth <= requests; nth++) {
    /** @type {Record<string, object[]>} */
    const services = {};
    const traceId = Array.from({ length: 32 }, () => random.below(16).toString(16)).join("");
    let ids = 0;
    /** @type {(call: Call, parent: string, start: number) => number} */
    const add = ([service, name, children = [], isParallel], parentSpanId, start) => {
      const spanId = (++ids).toString(16).padStart(16, "0");
      let end = start + 2;
      for (const child of children)
        end = Math.max(end, add(child, spanId, isParallel ? start + random.below(2) : end) + 1);
      const times = {
        startTimeUnixNano: `${1767225600000 + start}000000`,
        endTimeUnixNano: `${1767225600000 + end}000000`,
      };
      services[service] = [...(services[service] ?? []), { traceId, spanId, parentSpanId, name, ...times }];
      return end;
    };
    add(shopRequest(random, nth), "", nth * 1000);
    const resourceSpans = Object.entries(services).map(([name, spans]) => ({
      resource: { attributes: [{ key: "service.name", value: { stringValue: name } }] },
      scopeSpans: [{ spans }],
    }));
    yield `${JSON.stringify({ resourceSpans })}\n`;
  }
}

/** @type {Record<string, string[]>} Where visitors go from each page; an empty name is leaving. */
const SITE = {
  "": ["/", "/", "/", "/blog/launch", "/docs"],
  "/": ["/products", "/products", "/pricing", "/docs", ""],
  "/blog/launch": ["/", "/products", "", ""],
  "/docs": ["/docs/install", "/docs/install", "/pricing", ""],
  "/docs/install": ["/docs/tutorial", "/docs/tutorial", ""],
  "/docs/tutorial": ["/signup", "/docs", ""],
  "/products": ["/products/kettle", "/products/kettle", "/products/teapot", ""],
  "/products/kettle": ["/cart", "/cart", "/products", ""],
  "/products/teapot": ["/cart", "/products", ""],
  "/pricing": ["/signup", ""],
  "/signup": ["/welcome", "/welcome", ""],
  "/cart": ["/checkout", "/checkout", "/products", ""],
  "/checkout": ["/thanks", "/thanks", "/thanks", ""],
};

/**
 * An access log in the common format, from addresses set aside for documentation.
 * @param {number} visits
 */
export function* siteAccess(visits) {
  const random = new Random(3);
  for (let visit = 0; visit < visits; visit++) {
    let time = Date.UTC(2026, 2, 2) + visit * 60_000;
    for (let page = random.pick(SITE[""] ?? []); page; page = random.pick(SITE[page] ?? [""])) {
      time += 1000 * (5 + random.below(40));
      const [, day, month, year, clock] = new Date(time).toUTCString().split(" ");
      for (const path of page === "/" ? [page, "/style.css"] : [page]) {
        yield `198.51.100.${1 + (visit % 250)} - - [${day}/${month}/${year}:${clock} +0000] "GET ${path} HTTP/1.1" 200 ${500 + random.below(9000)}\n`;
      }
    }
  }
}

/**
 * Trace lines: protocols of 3 to 20 steps, interleaved with each other and with noise. Every fortieth trace loses a step.
 * @param {number} traces
 */
export function* protocols(traces, seed = 1) {
  const random = new Random(seed);
  const lengths = { db: 3, auth: 5, file: 8, net: 12, job: 20 };
  for (let trace = 1; trace <= traces; trace++) {
    const queues = Object.entries(lengths).map(([name, length]) =>
      Array.from({ length: length * random.below(4) }, (_, step) => `${name}.step${step % length}`),
    );
    const open = () => queues.filter((queue) => queue.length > 0);
    if (trace % 40 === 0 && open().length > 0) random.pick(open()).splice(1, 1);
    const events = ["noise1"];
    while (open().length > 0)
      events.push(
        random.chance(0.25) ? `noise${Math.floor(12 ** random.next())}` : String(random.pick(open()).shift()),
      );
    yield `${events.join(" ")}\n`;
  }
}

/**
 * Trace lines like the second paper's: about 39 events over 45 kinds, made of noise and of pieces of popular paths.
 * @param {number} traces
 */
export function* clicks(traces) {
  const random = new Random(5);
  const popular = Array.from({ length: 60 }, () => Array.from({ length: 6 + random.below(9) }, () => random.below(45)));
  for (let trace = 0; trace < traces; trace++) {
    const [events, length] = [/** @type {number[]} */ ([]), 29 + random.below(21)];
    while (events.length < length) {
      for (const page of popular[Math.floor(60 * random.next() ** 2)] ?? [])
        events.push(random.chance(0.3) ? random.below(45) : page);
    }
    yield `${events.slice(0, length).join(" ")}\n`;
  }
}

const ORDER_STEPS = [
  "Receive order",
  "Check stock",
  "Take payment",
  "Pack goods",
  "Ship parcel",
  "Send invoice",
  "Close order",
];

/**
 * Orders that move through their steps twenty at a time, as records for any format to write.
 * @param {number} orders
 */
export function* orderRecords(orders) {
  const [random, open] = [new Random(9), /** @type {{ order: number, step: number }[]} */ ([])];
  for (
    let [begun, time] = [0, Date.UTC(2026, 0, 5)];
    begun < orders || open.length > 0;
    time += 1 + random.below(900)
  ) {
    if (open.length < 20 && begun < orders) open.push({ order: 100_000 + begun++, step: 0 });
    const nth = random.below(open.length);
    const { order, step } = /** @type {{ order: number, step: number }} */ (open[nth]);
    open.splice(nth, 1, ...(step + 1 < ORDER_STEPS.length ? [{ order, step: step + 1 }] : []));
    yield {
      order,
      step: String(ORDER_STEPS[step]),
      time: new Date(time).toISOString(),
      clerk: random.below(40),
      amount: random.below(100_000) / 100,
    };
  }
}
