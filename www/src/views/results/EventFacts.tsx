import type { EventDetail } from "../../engine/types";

/** An event's time, duration, outcome and fields, as far as it has them. */
export function EventFacts({ detail }: { detail: EventDetail }) {
  const { time, sincePrevious, duration, outcome, parent, fields, notKept } = detail;
  const known = [
    { name: "Time", value: time && `${time}${sincePrevious ? ` (${sincePrevious} after the event before)` : ""}` },
    { name: "Duration", value: duration },
    { name: "Outcome", value: outcome.map(({ name, value }) => `${name} ${value}`).join(", ") },
    { name: "Within", value: parent },
  ];
  const unkept = { name: "Only in the file", value: notKept.join(", ") };
  const facts = [...known, ...fields, unkept].filter(({ value }) => value);
  if (facts.length === 0) return null;
  return (
    <>
      <h3>The event at line {detail.line}</h3>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard */}
      <section class="event-facts" aria-label="The event" tabIndex={0}>
        <dl>
          {facts.map(({ name, value }, nth) => (
            <div key={String(nth)}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ))}
        </dl>
      </section>
    </>
  );
}
