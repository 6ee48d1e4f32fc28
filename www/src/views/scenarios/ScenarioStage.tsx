import { useCallback, useId } from "preact/hooks";
import type { Calls } from "../../engine/client";
import { USUAL_DETAIL } from "../../engine/types";
import { go, withParams } from "../../state/route";
import { OutlineStage } from "./OutlineStage";
import { chosenDetail, type Mined, MOST_DETAIL } from "./useScenarios";

const DETAILS = ["the main flow", "common branches", "usual branches", "rare branches", "the rarest branches"];

export function DetailSlider({ isBusy }: { isBusy: boolean }) {
  const [id, detail] = [useId(), chosenDetail()];
  const onInput = ({ currentTarget }: { currentTarget: HTMLInputElement }) => {
    const next = currentTarget.valueAsNumber;
    go(withParams({ detail: next === USUAL_DETAIL ? undefined : next, set: undefined, part: undefined }), {
      replace: true,
    });
  };
  return (
    <span class="detail">
      {isBusy && <progress aria-label="Refining the scenarios" />}
      <label for={id}>Detail</label>
      <input
        id={id}
        type="range"
        min={1}
        max={MOST_DETAIL}
        value={detail}
        aria-valuetext={DETAILS[detail - 1]}
        onInput={onInput}
      />
      <span aria-hidden="true">{DETAILS[detail - 1]}</span>
    </span>
  );
}

interface Props {
  calls: Calls;
  mined: Mined;
  scenario: number;
  isBusy: boolean;
}

export function ScenarioStage({ calls, mined: { query, rows }, scenario, isBusy }: Props) {
  const others = useCallback(
    () =>
      Promise.all(rows.map((_, nth) => calls.scenarioChart(query, nth))).then((charts) =>
        charts.flatMap((own) => own ?? []),
      ),
    [calls, query, rows],
  );
  const row = rows[scenario];
  const doubt =
    row && { strong: "", few: "A hint: it has few cases.", loose: "A hint: much does not fit it." }[row.trust];
  const aside = [row?.about && `${row.about}.`, doubt].filter(Boolean).join(" ");
  return (
    <OutlineStage
      calls={calls}
      question={{ query, scenario }}
      hasTraceLink={!row?.key}
      others={rows.length > 1 ? others : undefined}
      beside={
        <>
          {aside && <span>{aside}</span>}
          <DetailSlider isBusy={isBusy} />
        </>
      }
    />
  );
}
