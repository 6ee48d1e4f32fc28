import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Exercise, Playground, Question, Verdict } from "../../engine/types";
import { playground } from "../../state/learning";
import { tools } from "../../state/log";
import { beingShared, onShow } from "../../state/sharing";
import { Dialog, Earlier, Problem, Select, TextField } from "../../ui/controls";
import { useResult } from "../../ui/hooks";
import { Sandbox } from "./Sandbox";
import { VERDICTS } from "./verdicts";

const PROMPTS = {
  predict: "What is the verdict for this trace?",
  write: "Write a trace that gets this verdict.",
  repair: "Repair the chart, so that each trace gets the verdict beside it.",
};
type Ask = keyof typeof PROMPTS;

/** Makes an exercise of the playground as it stands. */
function ExerciseMaker({ state, onClose }: { state: Playground; onClose: () => void }) {
  const { chart = "", switches } = state;
  const lines = state.traces?.split("\n").filter((line) => line.trim()) ?? [];
  const [ask, setAsk] = useState<Ask>("predict");
  const [form, setForm] = useState({
    prompt: "",
    trace: lines[0] ?? "",
    verdict: "violated" as Verdict,
    faulty: chart,
  });
  const { value: played, error } = useResult(state, () => tools().play(state));
  const questions: Record<Ask, Question> = {
    predict: { ask: "predict", chart, trace: form.trace, switches },
    write: { ask: "write", chart, trials: [{ switches, verdicts: [form.verdict] }] },
    repair: {
      ask: "repair",
      chart: form.faulty,
      trials: played?.traces.map(({ verdict }, nth) => ({ trace: lines[nth], switches, verdicts: [verdict] })) ?? [],
    },
  };
  const exercise: Exercise = { prompt: form.prompt || PROMPTS[ask], question: questions[ask] };
  const share = () => {
    onClose();
    beingShared.value = { shared: { exercise } };
  };
  return (
    <Dialog title="Make an exercise" onClose={onClose}>
      <Select
        label="The student must"
        value={ask}
        options={[
          ["predict", "predict a verdict"],
          ["write", "write a trace"],
          ["repair", "repair a chart"],
        ]}
        onChange={setAsk}
      />
      {ask === "predict" && (
        <Select
          label="For the trace"
          value={form.trace}
          options={lines.map((line) => [line, line])}
          onChange={(trace) => setForm({ ...form, trace })}
        />
      )}
      {ask === "write" && (
        <Select
          label="That is"
          value={form.verdict}
          options={Object.entries(VERDICTS) as [Verdict, string][]}
          onChange={(verdict) => setForm({ ...form, verdict })}
        />
      )}
      {ask === "repair" && (
        <>
          <p class="quiet">
            The verdicts that your chart gives now are the goal. Break the chart here; the link does not hold the right
            one.
          </p>
          <TextField
            label="The faulty chart"
            isCode
            rows={2}
            value={form.faulty}
            onInput={(faulty) => setForm({ ...form, faulty })}
          />
        </>
      )}
      <TextField
        label="Wording"
        rows={2}
        value={form.prompt}
        placeholder={PROMPTS[ask]}
        onInput={(prompt) => setForm({ ...form, prompt })}
      />
      <Problem text={error} />
      <button
        type="button"
        class="primary"
        disabled={Boolean(error) || (ask !== "write" && lines.length === 0)}
        onClick={share}
      >
        Get the link
      </button>
    </Dialog>
  );
}

interface Props {
  state: Playground;
  onChange: (state: Playground) => void;
  earlier?: ComponentChildren;
}

export function PlayPage({ state, onChange, earlier }: Props) {
  const [isMaking, setMaking] = useState(false);
  useEffect(() => {
    onShow.value = { shared: { playground: state } };
    return () => {
      onShow.value = undefined;
    };
  }, [state]);
  return (
    <article class="page wide">
      <div class="spread wrap">
        <h1>Playground</h1>
        <div class="row wrap">
          <a href="#/learn">Lessons</a>
          {earlier}
          <button type="button" onClick={() => setMaking(true)}>
            Make an exercise
          </button>
        </div>
      </div>
      <Sandbox state={state} onChange={onChange} />
      {isMaking && <ExerciseMaker state={state} onClose={() => setMaking(false)} />}
    </article>
  );
}

export function PlayView() {
  return (
    <PlayPage
      state={playground.current.value}
      onChange={(state) => {
        playground.current.value = state;
      }}
      earlier={<Earlier label="Earlier playgrounds" draft={playground} text={({ chart = "" }) => chart} />}
    />
  );
}
