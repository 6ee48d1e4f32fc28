// The benchmark's simulated inputs, by name. Each is written once for each size.

import { closeSync, existsSync, mkdirSync, openSync, readFileSync, renameSync, writeSync } from "node:fs";
import { join } from "node:path";
import { root } from "../www/tools/toolchain.mjs";
import { checkoutSpans } from "./checkout.mjs";
import { Random } from "./random.mjs";
import { clicks, orderRecords, protocols, shopSpans, siteAccess } from "./simulate.mjs";

/** @typedef {ReturnType<typeof orderRecords> extends Generator<infer Item> ? Item : never} OrderRecord */

/**
 * @param {(record: OrderRecord, nth: number) => string} write
 * @returns {(orders: number) => Iterable<string>}
 */
const ordersAs = (write, head = "", tail = "") =>
  function* (orders) {
    yield head;
    let nth = 0;
    for (const record of orderRecords(orders)) yield write(record, nth++);
    yield tail;
  };

/** @param {number} orders */
function* xes(orders) {
  yield '<?xml version="1.0" encoding="UTF-8"?>\n<log xes.version="1.0">\n';
  const open = /** @type {Map<number, string>} */ (new Map());
  for (const { order, step, time, clerk, amount } of orderRecords(orders)) {
    const attributes = [
      ["string", "concept:name", step],
      ["date", "time:timestamp", time],
      ["string", "org:resource", `clerk ${clerk}`],
      ["float", "amount", amount],
    ];
    const event = attributes.map(([type, key, value]) => `\t\t\t<${type} key="${key}" value="${value}"/>\n`).join("");
    open.set(order, `${open.get(order) ?? ""}\t\t<event>\n${event}\t\t</event>\n`);
    if (step !== "Close order") continue;
    yield `\t<trace>\n\t\t<string key="concept:name" value="${order}"/>\n${open.get(order)}\t</trace>\n`;
    open.delete(order);
  }
  yield "</log>\n";
}

/** @type {(record: OrderRecord, nth: number) => string} */
const span = ({ order, step, clerk }, nth) =>
  `"name":"${step}","traceId":"${order}","id":"${nth + 1}","timestamp":${nth},"localEndpoint":{"serviceName":"s${clerk % 4}"}`;

/** @type {Record<string, (size: number) => Iterable<string>>} */
const INPUTS = {
  protocols,
  clicks,
  xes,
  otlp: shopSpans,
  checkout: checkoutSpans,
  access: siteAccess,
  /** Cases with choices, loops and parallel steps, of which every fifth loses, repeats or swaps an event. */
  *process(cases) {
    const random = new Random(6);
    for (let nth = 0; nth < cases; nth++) {
      const checks = ["credit", "address", "stock", "fraud"].flatMap((name) => (random.chance(0.85) ? [name] : []));
      const events = ["receive", "register"];
      while (checks.length > 0) events.push(...checks.splice(random.below(checks.length), 1));
      do events.push("assess", random.pick(["ask", "call", "visit"]), "note");
      while (random.chance(0.5));
      events.push(...random.pick([["accept", "pay", "ship"], ["refuse"], ["offer", "wait", "expire"]]), "close");
      const at = random.below(events.length - 1);
      const [first = "", second = ""] = events.slice(at);
      if (random.chance(0.2)) events.splice(at, 2, ...random.pick([[second], [first, first, second], [second, first]]));
      yield `${events.join(" ")}\n`;
    }
  },
  loop: (events) => ["a b c d ".repeat(events / 4)],
  chains: (events) => [`${Array.from({ length: events / 30 }, (_, step) => `s${step}`).join(" ")}\n`.repeat(30)],
  *scatter(events) {
    const random = new Random(2);
    for (let event = 0; event < events; event++) yield `k${random.below(5000)} `;
  },
  csv: ordersAs(
    ({ order, step, time, clerk, amount }) => `${order},${step},${time},clerk ${clerk},${amount}\n`,
    "case,activity,time,resource,amount\n",
  ),
  jsonl: ordersAs((record) => `${JSON.stringify(record)}\n`),
  logfmt: ordersAs(({ order, step, time, amount }) => `time=${time} order=${order} step="${step}" amount=${amount}\n`),
  plain: ordersAs(
    ({ order, step, time, clerk, amount }) =>
      `${time} INFO [worker-${clerk % 8}] shop.Orders: ${step} for order ${order} by clerk${clerk} took ${amount} ms\n`,
  ),
  strace: ordersAs(
    ({ order, step, time }) =>
      `${order} ${time.slice(11, -1)} ${step.toLowerCase().replace(" ", "_")}(3, "text", 4) = 0 <0.000012>\n`,
  ),
  texada: ordersAs(({ step }, nth) => `${step}\n${nth % 7 === 6 ? "--\n" : ""}`),
  spmf: ordersAs(({ clerk }, nth) => `${clerk + 1} -1 ${nth % 7 === 6 ? "-2\n" : ""}`),
  zipkin: ordersAs((record, nth) => `${nth > 0 ? "," : ""}{${span(record, nth)}}\n`, "[", "]"),
  jaeger: ordersAs(
    ({ order, step }, nth) =>
      `${nth > 0 ? "," : ""}{"traceID":"${order}","spanID":"${nth + 1}","operationName":"${step}","startTime":${nth},"duration":1,"processID":"p"}\n`,
    '{"data":[{"processes":{"p":{"serviceName":"shop"}},"spans":[',
    "]}]}",
  ),
  chrome: ordersAs(
    ({ step, clerk }, nth) => `{"ph":"X","pid":1,"tid":${clerk},"ts":${nth},"dur":${clerk},"name":"${step}"},\n`,
    "[",
  ),
};

/**
 * @param {string} name
 * @param {() => Iterable<string>} make
 */
function cached(name, make) {
  const path = join(root, "target", "bench-inputs", name);
  if (existsSync(path)) return path;
  mkdirSync(join(path, ".."), { recursive: true });
  const file = openSync(`${path}.part`, "w");
  let pending = "";
  for (const piece of make()) {
    pending += piece;
    if (pending.length < 1 << 16) continue;
    writeSync(file, pending);
    pending = "";
  }
  writeSync(file, pending);
  closeSync(file);
  renameSync(`${path}.part`, path);
  return path;
}

/**
 * @param {string} name
 * @param {number} size
 */
export const simulated = (name, size) => cached(`${name}-${size}`, () => INPUTS[name]?.(size) ?? []);

/**
 * Ten times a file of trace lines. Each added trace loses one event, since plain copies would just be merged.
 * @param {string} name
 * @param {string} path
 */
export const tenfold = (name, path) =>
  cached(`${name}-tenfold`, function* () {
    const [traces, random] = [readFileSync(path, "utf8").trim().split("\n"), new Random(4)];
    for (let copy = 0; copy < 10; copy++) {
      for (const events of traces.map((trace) => trace.trim().split(" "))) {
        if (copy > 0 && events.length > 1) events.splice(random.below(events.length), 1);
        yield `${events.join(" ")}\n`;
      }
    }
  });
