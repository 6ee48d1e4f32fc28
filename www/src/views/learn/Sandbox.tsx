// The playground itself: an editable chart beside editable traces.

import { useState } from "preact/hooks";
import type { Played, Playground, PlayStep } from "../../engine/types";
import { tools } from "../../state/log";
import { Problem, Segments, TextField } from "../../ui/controls";
import { useResult, useRoom } from "../../ui/hooks";
import { Picture } from "../../ui/Picture";
import { Stepper, useMoment } from "./Stepper";
import { SWITCHES, VerdictBadge } from "./verdicts";

interface Props {
  state: Playground;
  onChange: (state: Playground) => void;
}

function StepEditor({ steps, onChart }: { steps: PlayStep[]; onChart: (chart: string) => void }) {
  const change = async (nth: number, to: Partial<PlayStep>) =>
    onChart(await tools().chartText(steps.map((step, index) => (index === nth ? { ...step, ...to } : step))));
  return (
    <ul class="steps" aria-label="The chart's events">
      {steps.map(({ name, premise, cold }, nth) => (
        <li key={String(nth)}>
          <span class={`code ${premise || cold ? "premise" : "consequence"}`}>{name}</span>
          <button
            type="button"
            aria-label={`${name} is ${premise ? "premise" : "consequence"}; change that`}
            onClick={() => change(nth, { premise: !premise })}
          >
            {premise ? "premise" : "consequence"}
          </button>
          {!premise && (
            <button
              type="button"
              aria-label={`${name} is ${cold ? "cold" : "hot"}; change that`}
              onClick={() => change(nth, { cold: !cold })}
            >
              {cold ? "cold" : "hot"}
            </button>
          )}
        </li>
      ))}
    </ul>
  );
}

/** Each trace's verdict, beside the verdict that each switch would give if it alone were flipped. */
function Verdicts({
  played,
  state,
  chosen,
  onChoose,
}: {
  played: Played;
  state: Playground;
  chosen: number;
  onChoose: (trace: number) => void;
}) {
  const flips = SWITCHES.map(([name, , off, on], nth) => ({ name, nth, words: state.switches?.[name] ? off : on }));
  const shown = flips.filter(({ name }) => !state.switches?.mined || name === "mined");
  return (
    <div class="scrolls">
      <table class="verdicts">
        <caption>{played.overall}</caption>
        <thead>
          <tr>
            <th>Trace</th>
            <th>Verdict</th>
            {shown.map(({ name, words }) => (
              <th key={name}>if {words}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {played.traces.map(({ events, verdict, reason, flipped }, trace) => (
            <tr key={String(trace)} class={trace === chosen ? "chosen" : undefined}>
              <td>
                <button
                  type="button"
                  class="link code"
                  aria-pressed={trace === chosen}
                  title={reason}
                  onClick={() => onChoose(trace)}
                >
                  <span class="clamp">{events.join(" ")}</span>
                </button>
              </td>
              <td>
                <VerdictBadge verdict={verdict} />
              </td>
              {shown.map(({ name, nth }) => {
                const other = flipped[nth];
                return (
                  <td key={name}>
                    {other && other !== verdict ? (
                      <VerdictBadge verdict={other} />
                    ) : (
                      <span class="quiet">{other ? "same" : "n/a"}</span>
                    )}
                  </td>
                );
              })}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function Sandbox({ state, onChange }: Props) {
  const { chart = "", traces = "", switches = {} } = state;
  const { value: played, error } = useResult(state, () => tools().play(state));
  const [picked, setPicked] = useState(0);
  const chosen = Math.min(picked, Math.max(0, (played?.traces.length ?? 1) - 1));
  const events = played?.traces[chosen]?.events ?? [];
  const [pane, room] = useRoom<HTMLDivElement>();
  const { moment, time, setTime } = useMoment(state, chosen, events.length, room);

  const lines = traces.split("\n").filter((line) => line.trim());
  const setTraces = (next: string[], trace: number) => {
    onChange({ ...state, traces: next.join("\n") });
    setPicked(trace);
  };
  /** A trace that ends in a line break is finished, so the next click begins another. */
  const append = async (name: string) => {
    const isNew = lines.length === 0 || traces.endsWith("\n");
    const names = await Promise.all([...(isNew ? [] : events), name].map((event) => tools().eventText(event)));
    const line = names.some((text) => /[\s"]/.test(text)) ? `${names.join(", ")},` : names.join(" ");
    setTraces(isNew ? [...lines, line] : lines.with(chosen, line), isNew ? lines.length : chosen);
  };
  return (
    <div class="sandbox">
      <div class="row wrap switches">
        {SWITCHES.map(([name, label, off, on]) => (
          <Segments
            key={name}
            label={label}
            disabled={switches.mined && name !== "mined"}
            value={switches[name] ? on : off}
            options={[
              [off, off],
              [on, on],
            ]}
            onChange={(value) => onChange({ ...state, switches: { ...switches, [name]: value === on } })}
          />
        ))}
      </div>
      <div class="stack" ref={pane}>
        <TextField
          label="Chart: {premise}, hot, cold?"
          rows={2}
          isCode
          value={chart}
          onInput={(text) => onChange({ ...state, chart: text })}
        />
        <Problem text={error} />
        {moment && <Picture svg={moment.svg} label="The chart and its cut" hasZoom={false} />}
        {played && (
          <>
            <p>{played.sentence}</p>
            <details>
              <summary>Change the chart by clicking</summary>
              <StepEditor steps={played.steps} onChart={(text) => onChange({ ...state, chart: text })} />
            </details>
            <details>
              <summary>As the paper's regular expression</summary>
              <code>{played.expression}</code>
              <p class="quiet">One instance of the pattern. “[-a,b]*” is any run of events other than a and b.</p>
            </details>
          </>
        )}
      </div>
      <div class="stack">
        <TextField
          label="Traces, one on each line"
          rows={Math.min(6, Math.max(2, lines.length + 1))}
          isCode
          value={traces}
          onInput={(text) => onChange({ ...state, traces: text })}
        />
        {played && (
          <>
            <div class="row wrap">
              <span class="quiet">Add</span>
              {[...new Set([...played.steps.map(({ name }) => name), "other"])].map((name) => (
                <button key={name} type="button" class="chip code" onClick={() => append(name)}>
                  {name}
                </button>
              ))}
              <button type="button" class="chip" onClick={() => setTraces([...lines, ""], chosen)}>
                new trace
              </button>
            </div>
            <Verdicts played={played} state={state} chosen={chosen} onChoose={setPicked} />
          </>
        )}
        {moment && events.length > 0 && <Stepper events={events} moment={moment} time={time} setTime={setTime} />}
      </div>
    </div>
  );
}

/** A sandbox that keeps its own state. */
export function LocalSandbox({ initial }: { initial: Playground }) {
  const [state, setState] = useState(initial);
  return <Sandbox state={state} onChange={setState} />;
}
