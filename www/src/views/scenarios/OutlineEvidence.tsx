// The events behind one step, branch or mark of a scenario or a trace.

import { useState } from "preact/hooks";
import type { Calls } from "../../engine/client";
import type { Handle, OutlineQuestion } from "../../engine/types";
import { LinkButton, TableLinks } from "../../ui/controls";
import { useAnswer } from "../../ui/hooks";
import { capitalised } from "../../ui/words";
import { CasePager, Causes, TraceLink } from "../results/CasePager";
import { Excerpt } from "../results/Excerpt";

interface Props {
  calls: Calls;
  question: OutlineQuestion;
  handle: Handle;
  /** The trace whose event to show first. */
  trace?: number;
  /** Whether its traces are the ones that the Traces view lists. */
  hasTraceLink: boolean;
  onClose: () => void;
}

export function OutlineEvidence({ calls, question, handle, trace, hasTraceLink, onClose }: Props) {
  const [moved, setMoved] = useState<number | undefined>(undefined);
  const shown = useAnswer([question, handle.set, trace, moved], async () => {
    const nth = moved ?? (trace && (await calls.outlineFirstIn(question, handle.set, trace))) ?? 0;
    return calls.outlineCase(question, handle.set, nth);
  }).value;
  const causes = useAnswer([question, handle.set], () => calls.outlineCauses(question, handle.set)).value;
  return (
    <aside class="evidence" aria-label="Evidence">
      <div class="spread heading">
        <h2>{capitalised(handle.what)}</h2>
        <LinkButton onClick={onClose}>Close</LinkButton>
      </div>
      <Causes causes={causes} />
      {shown && (
        <>
          <CasePager
            shown={shown.what && handle.what.startsWith(shown.what) ? { ...shown, what: undefined } : shown}
            total={handle.count}
            onMove={setMoved}
          />
          <Excerpt
            key={shown.nth}
            calls={calls}
            side={question}
            trace={shown.trace}
            rows={shown.rows}
            event={shown.event}
            offence="differs"
          />
          <div class="spread">
            {hasTraceLink ? <TraceLink trace={shown.trace} isOver /> : <span />}
            <TableLinks name="events" make={(csv) => calls.outlineTable(question, handle.set, csv)} />
          </div>
        </>
      )}
    </aside>
  );
}
