import type { Calls } from "../../engine/client";
import type { Suspect } from "../../engine/types";
import { address, numberParam } from "../../state/route";
import { TableLinks } from "../../ui/controls";
import { useAnswer, useOneStop } from "../../ui/hooks";
import { Excerpt } from "./Excerpt";

export function SuspectList({ calls, suspects }: { calls: Calls; suspects: Suspect[] }) {
  const asOneStop = useOneStop<HTMLOListElement>();
  return (
    <div class="suspects">
      <ol aria-label="Suspects" {...asOneStop}>
        {suspects.map(({ trace, name, reasons, breaks }) => (
          <li key={trace}>
            <a
              class="result"
              href={address("rules", { list: "suspects", trace, id: breaks?.[0], premise: breaks?.[1] })}
              aria-current={numberParam("trace") === trace}
            >
              <strong class="lead">{name}</strong>
              <span class="reasons">{reasons.join("; ")}</span>
            </a>
          </li>
        ))}
      </ol>
      <p class="padded">
        {suspects.length > 0 ? <TableLinks name="suspects" make={calls.suspectsTable} /> : "No trace stands out."}
      </p>
    </div>
  );
}

const AROUND = 15;

/** A stretch of one trace, for a suspect that breaks no rule. */
export function TraceStage({
  calls,
  trace,
  event,
  title,
}: {
  calls: Calls;
  trace: number;
  event: number;
  title: string;
}) {
  const { value } = useAnswer([trace, event], async () => ({
    trace,
    event,
    rows: await calls.traceRows(0, trace, Math.max(0, event - AROUND), 8 * AROUND),
  }));
  return (
    <div class="stage">
      <h1 class="sentence">{title}</h1>
      {value && <Excerpt key={`${value.trace} ${value.event}`} calls={calls} {...value} />}
    </div>
  );
}
