// A simulated shop whose requests branch, retry, fan out and now and then go wrong, as OpenTelemetry spans.

import { Random } from "./random.mjs";

/**
 * @typedef {object} Call
 * @property {string} service
 * @property {string} name
 * @property {number} ms its own usual work
 * @property {(Call | Call[])[]} [within] in order; a list runs at the same time
 * @property {number} [status]
 * @property {boolean} [isDetached] its caller does not wait for it
 * @property {Record<string, string>} [fields]
 */

/** @type {(service: string, name: string, ms: number, more?: Partial<Call>) => Call} */
const call = (service, name, ms, more) => ({ service, name, ms, ...more });

/** @type {(random: Random, nth: number) => Call} */
function order(random, nth) {
  const items = Array.from({ length: random.pick([1, 2, 2, 3, 3, 4]) });
  const busy = Array.from({ length: random.chance(0.14) ? random.pick([1, 1, 2]) : 0 });
  const isDeclined = random.chance(0.13);
  const paid = [
    call("bank", "charge", 40, { status: 200 }),
    // The planted fault: now and then an order is paid for, and its stock is never booked.
    ...(nth % 71 === 57 ? [] : [call("stock", "commit", 8)]),
    call("mail", "sendReceipt", 120, { isDetached: true }),
  ];
  const declined = [call("bank", "charge", 35, { status: 402 }), call("stock", "release", 6)];
  const within = [
    items.map(() => call("stock", "reserve", 9, { within: [call("db", "UPDATE", 2)] })),
    ...busy.map(() => call("bank", "charge", 8, { status: 503 })),
    ...(isDeclined ? declined : paid),
  ];
  return call("shop", "placeOrder", 4, { within });
}

/** @type {(random: Random, nth: number) => Call} */
function request(random, nth) {
  const kind = random.next();
  if (kind < 0.2) {
    const isCached = random.chance(0.7);
    const within = isCached ? [] : [call("db", "SELECT", 6)];
    const product = call("catalog", "getProduct", 3, { within, fields: { cache: isCached ? "hit" : "miss" } });
    return call("shop", "viewProduct", 2, { within: [[product, call("reviews", "listReviews", 11)]] });
  }
  if (kind < 0.3) {
    const isWrong = random.chance(0.2);
    const check = call("accounts", "verifyPassword", 60, { status: isWrong ? 401 : 200 });
    return call("shop", "logIn", 2, { within: isWrong ? [check] : [check, call("accounts", "issueToken", 3)] });
  }
  return order(random, nth);
}

/**
 * One request on each line.
 * @param {number} requests
 */
export function* checkoutSpans(requests) {
  const random = new Random(7);
  for (let nth = 1; nth <= requests; nth++) {
    /** @type {Record<string, object[]>} */
    const services = {};
    const traceId = Array.from({ length: 32 }, () => random.below(16).toString(16)).join("");
    const nanoseconds = (/** @type {number} */ ms) => `${1767225600000000 + Math.round(ms * 1000)}000`;
    let ids = 0;
    /** @type {(call: Call, parent: string, start: number) => number} Returns when its caller goes on. */
    const add = ({ service, name, ms, within = [], status, isDetached, fields }, parentSpanId, start) => {
      const [spanId, own] = [(++ids).toString(16).padStart(16, "0"), ms * (0.7 + 0.6 * random.next())];
      let end = start + own / 2;
      for (const calls of within) end = Math.max(...[calls].flat().map((inner) => add(inner, spanId, end))) + 0.1;
      end += own / 2;
      const pairs = Object.entries({ ...fields, ...(status && { "http.status_code": String(status) }) });
      const attributes = pairs.map(([key, stringValue]) => ({ key, value: { stringValue } }));
      const times = { startTimeUnixNano: nanoseconds(start), endTimeUnixNano: nanoseconds(end) };
      const span = { traceId, spanId, parentSpanId, name, ...times, ...(pairs.length > 0 && { attributes }) };
      services[service] = [...(services[service] ?? []), span];
      return isDetached ? start : end;
    };
    add(request(random, nth), "", nth * 1000);
    const resourceSpans = Object.entries(services).map(([name, spans]) => ({
      resource: { attributes: [{ key: "service.name", value: { stringValue: name } }] },
      scopeSpans: [{ spans }],
    }));
    yield `${JSON.stringify({ resourceSpans })}\n`;
  }
}
