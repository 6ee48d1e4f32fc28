import type { Row } from "../../engine/types";
import { count, number } from "../../ui/words";

const MOST_PIPS = 12;

interface Props {
  row: Row;
  href: string;
  isCurrent: boolean;
  /** For a path: all traces, and what they are called. */
  among?: { traces: number; unit: string };
}

export function ResultRow({ row, href, isCurrent, among }: Props) {
  const { events, marks, premise, length, support, premiseSupport, standing } = row;
  const isRule = premiseSupport !== undefined;
  const rest = isRule ? events.filter((_, step) => !marks.includes(step)) : events.slice(1);
  const more = length > events.length ? `, +${number(length - events.length)}` : "";
  const broken = isRule && !among ? premiseSupport - support - row.excused : 0;
  const unruled = among ? `in ${number(support)} of ${count(among.traces, among.unit)}` : count(support, "time");
  return (
    <a class="result" href={href} aria-current={isCurrent} title={events.join(", ") + more}>
      <span class={`lead code ${isRule ? "premise" : ""}`}>{isRule ? premise.join(" … ") : events[0]}</span>
      <span class="rest">
        {rest.length > 0 ? (isRule ? rest.join(", ") : `→ ${rest.join(" → ")}`) + more : "\u00a0"}
      </span>
      <span class="figures">
        <span class="pips" aria-hidden="true">
          {events.slice(0, MOST_PIPS).map((_, step) => (
            <i key={String(step)} class={marks.includes(step) ? "premise" : isRule ? "consequence" : undefined} />
          ))}
          {length > MOST_PIPS && <small>{number(length)}</small>}
        </span>
        <span>{isRule ? `${number(support)} of ${number(premiseSupport)}` : unruled}</span>
        {standing && standing !== "strong" ? (
          <span class="badge hint">{standing === "few" ? "hint: few cases" : "hint: may be chance"}</span>
        ) : (
          broken > 0 && <span class="badge">{number(broken)} broken</span>
        )}
      </span>
    </a>
  );
}
