import { Fragment } from "preact";
import { useState } from "preact/hooks";
import type { Calls } from "../../engine/client";
import type { ExcerptRow, RawLine, Whose } from "../../engine/types";
import { Problem } from "../../ui/controls";
import { useAnswer, useOneStop } from "../../ui/hooks";
import { count } from "../../ui/words";
import { EventFacts } from "./EventFacts";

const MOST_UNFOLDED = 50;

const reveal = (line: HTMLElement | null) => line?.parentElement?.scrollTo(0, line.offsetTop - 40);

interface Props {
  calls: Calls;
  side?: Whose;
  trace: number;
  rows: ExcerptRow[];
  /** The event whose raw lines are shown first. */
  event: number;
  /** What is said of the event that is out of place. */
  offence?: string;
}

/** Part of a trace above its raw lines. Folds open on a click, and any event shows its own fields and lines. */
export function Excerpt({ calls, side = 0, trace, rows: given, event, offence = "breaks the rule" }: Props) {
  const [rows, setRows] = useState(given);
  const [chosen, setChosen] = useState(event);
  const raw = useAnswer([trace, chosen], () => calls.rawLines(side, trace, chosen));
  const detail = useAnswer([trace, chosen], () => calls.event(side, trace, chosen)).value;
  const asOneStop = useOneStop<HTMLOListElement>();

  const unfold = async (fold: ExcerptRow) => {
    const shown = Math.min(fold.count, MOST_UNFOLDED);
    // The fold before the match opens from its end, which is the part nearest to the match.
    const fromEnd = fold === rows[0];
    const opened = await calls.traceRows(side, trace, fromEnd ? fold.event + fold.count - shown : fold.event, shown);
    const rest =
      fold.count > shown
        ? [{ ...fold, event: fromEnd ? fold.event : fold.event + shown, count: fold.count - shown }]
        : [];
    setRows(rows.flatMap((row) => (row !== fold ? [row] : fromEnd ? [...rest, ...opened] : [...opened, ...rest])));
  };
  const foldWords = (row: ExcerptRow, nth: number) =>
    count(row.count, nth === 0 ? "earlier event" : nth === rows.length - 1 ? "later event" : "unrelated event");
  const centre = (element: HTMLElement | null) => {
    const list = element?.parentElement;
    if (element && list && rows === given && chosen === event)
      list.scrollTop = element.offsetTop - list.clientHeight / 2;
  };
  return (
    <>
      <ol class="excerpt" aria-label="The trace" {...asOneStop}>
        {rows.map((row, nth) => (
          <li
            key={`${row.role} ${row.event}`}
            class={row.role}
            ref={row.event === event && row.role !== "folded" ? centre : undefined}
          >
            {row.role === "expected" && (
              <p>
                <b class="code">{row.label}</b> expected here
              </p>
            )}
            {row.role === "folded" && (
              <button type="button" onClick={() => unfold(row)}>
                <span class="line">⋯</span>
                {foldWords(row, nth)}
              </button>
            )}
            {row.role !== "expected" && row.role !== "folded" && (
              <button type="button" aria-current={row.event === chosen} onClick={() => setChosen(row.event)}>
                <span class="line">{row.line}</span>
                <span>
                  <span class="code label">{row.label}</span> <span class="quiet">{row.ends}</span>
                  {row.role === "offending" && <b> {offence}</b>}
                  {(row.time || row.duration || row.outcome) && (
                    <span class="facts-of-row">
                      {[row.time, row.duration, row.outcome].filter(Boolean).join(" · ")}
                    </span>
                  )}
                </span>
              </button>
            )}
          </li>
        ))}
      </ol>
      {detail && <EventFacts detail={detail} />}
      <RawLines lines={raw.value} error={raw.error} />
    </>
  );
}

export function RawLines({ lines = [], error }: { lines?: RawLine[]; error?: string }) {
  const own = lines.find(({ isOwn }) => isOwn);
  // A record that is laid out fills the box by itself.
  const shown = own?.laidOut ? [own] : lines;
  const hasSeveralFiles = shown.some(({ file }) => file !== own?.file);
  return (
    <>
      <div class="spread">
        <h3>In the file</h3>
        <span class="quiet">{own?.file}</span>
      </div>
      <Problem text={error} />
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard */}
      <section class="raw" aria-label="Raw lines" tabIndex={0}>
        {shown.map((raw, nth) => (
          <Fragment key={`${raw.file} ${raw.line} ${String(nth)}`}>
            {hasSeveralFiles && raw.file !== shown[nth - 1]?.file && <div class="file">{raw.file}</div>}
            <div class={raw.isOwn ? "chosen" : undefined} ref={raw === own ? reveal : undefined}>
              <span class="line">{raw.line}</span>
              <span>{raw.laidOut ?? raw.text}</span>
            </div>
          </Fragment>
        ))}
      </section>
    </>
  );
}
