// A scenario or a trace in the middle, and at the side the events behind the part that was chosen.

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Calls } from "../../engine/client";
import type { Chart, Handle, OutlineQuestion } from "../../engine/types";
import { logStamp } from "../../state/log";
import { go, numberParam, withParams } from "../../state/route";
import { LinkButton, Problem } from "../../ui/controls";
import { useAnswer } from "../../ui/hooks";
import { ChartPane } from "../results/ChartPane";
import { OutlineEvidence } from "./OutlineEvidence";

interface Props {
  calls: Calls;
  question: OutlineQuestion;
  /** A trace to lay over the scenario. */
  over?: number;
  hasTraceLink?: boolean;
  others?: () => Promise<Chart[]>;
  /** Shown above the chart, and beside its counts. */
  above?: ComponentChildren;
  beside?: ComponentChildren;
}

export function OutlineStage({ calls, question: asked, over, hasTraceLink = false, others, above, beside }: Props) {
  const subject = JSON.stringify(asked);
  // Folds outlast a first look, which is replaced unasked.
  const drawn = "trace" in asked ? subject : asked.scenario;
  const [folds, setFolds] = useState({ drawn, all: false, toggled: [] as number[] });
  const { all, toggled } = folds.drawn === drawn ? folds : { all: false, toggled: [] };
  const { value, error } = useAnswer([asked, all, toggled, over], async () => ({
    question: asked,
    over,
    ...(await calls.drawOutline(asked, { all, toggled, over })),
  }));
  // A set's number means nothing in the chart that is about to be replaced.
  const handles = value && JSON.stringify(value.question) === subject ? [...value.handles, ...value.cases] : [];
  const isOfThisLog = (numberParam("of") ?? logStamp()) === logStamp();
  const candidates = handles.filter(({ set, fold }) => isOfThisLog && set === numberParam("set") && fold === undefined);
  const chosen = candidates.find(({ key }) => key === numberParam("part")) ?? candidates[0];
  const open = ({ set, key }: Handle) => go(withParams({ set, part: key, of: logStamp() }));
  const onNode = (key: number) => {
    const handle = value?.handles.find((own) => own.key === key);
    if (handle?.fold !== undefined) setFolds({ drawn, all, toggled: [...toggled, handle.fold] });
    else if (handle) open(handle);
  };
  const counts =
    value &&
    value.chart.support !== undefined &&
    value.cases
      .filter(({ count }) => count > 0)
      .map((handle) => (
        <span key={handle.set} class={handle.isOdd ? "odd" : undefined}>
          <LinkButton onClick={() => open(handle)}>{handle.what}</LinkButton>
        </span>
      ));
  const isFolded = value?.chart.details?.some(({ folded }) => folded);
  return (
    <>
      <div class="stage outline">
        {above}
        <Problem text={error} />
        {value && (
          <ChartPane
            chart={value.chart}
            step={chosen?.step}
            others={others}
            onNode={onNode}
            node={chosen && value.handles.includes(chosen) ? chosen.key : undefined}
            counts={
              <>
                {counts}
                {beside}
              </>
            }
            tools={
              (isFolded || all || toggled.length > 0) && (
                <button type="button" onClick={() => setFolds({ drawn, all: Boolean(isFolded) && !all, toggled: [] })}>
                  {isFolded && !all ? "Unfold all" : "Fold as at first"}
                </button>
              )
            }
          />
        )}
      </div>
      {value && chosen && (
        <OutlineEvidence
          key={`${subject} ${chosen.set} ${value.over}`}
          calls={calls}
          question={value.question}
          handle={chosen}
          trace={value.over}
          hasTraceLink={hasTraceLink}
          onClose={() => go(withParams({ set: undefined, part: undefined, of: undefined }))}
        />
      )}
    </>
  );
}
