import { useState } from "preact/hooks";
import type { Exercise, Grade, Question, Verdict } from "../../engine/types";
import { tools } from "../../state/log";
import { explain } from "../../state/message";
import { theme } from "../../state/preferences";
import { LinkButton, Problem, TextField } from "../../ui/controls";
import { useResult, useRoom } from "../../ui/hooks";
import { Picture } from "../../ui/Picture";
import { Prose } from "./Prose";
import { LocalSandbox } from "./Sandbox";
import { describeSwitches, VERDICTS, VerdictBadge } from "./verdicts";

const FIELDS = { write: "Your trace", repair: "Your chart", count: "Your number", equivalent: "Your pattern" };

function Givens({ question, answer }: { question: Question; answer: string }) {
  const chart = question.ask === "repair" ? answer : question.chart;
  const switches =
    question.ask === "predict" ? question.switches : "trials" in question ? question.trials[0]?.switches : undefined;
  const isDrawn = !("traces" in question);
  const [ref, room] = useRoom<HTMLDivElement>();
  const svg = useResult([chart, theme.value, room], () =>
    isDrawn && room > 0 ? tools().moment({ chart, switches }, 0, 0, theme.value, room) : undefined,
  ).value?.svg;
  return (
    <div class="givens" ref={ref}>
      {svg && <Picture svg={svg} label="The exercise's chart" hasZoom={false} />}
      <dl>
        {"traces" in question && (
          <>
            <dt>Log</dt>
            <dd class="code lines">{question.traces}</dd>
          </>
        )}
        {question.ask === "predict" && (
          <>
            <dt>Trace</dt>
            <dd class="code">{question.trace}</dd>
            <dt>Read as</dt>
            <dd>{describeSwitches(question.switches)}</dd>
          </>
        )}
        {"trials" in question && <dt>Wanted</dt>}
        {"trials" in question &&
          question.trials.map(({ trace, switches: own, verdicts }, nth) => (
            <dd key={String(nth)}>
              {trace && <code>{trace}</code>}{" "}
              {verdicts.map((verdict, index) => [
                index > 0 && " or ",
                <VerdictBadge key={verdict} verdict={verdict} />,
              ])}{" "}
              <small>{describeSwitches(own)}</small>
            </dd>
          ))}
      </dl>
    </div>
  );
}

interface Props {
  exercise: Exercise;
  /** Offered after a wrong answer. */
  modelAnswer?: string;
  isSolved?: boolean;
  onSolved?: () => void;
}

export function ExerciseCard({ exercise, modelAnswer, isSolved, onSolved }: Props) {
  const { question } = exercise;
  const [answer, setAnswer] = useState(question.ask === "repair" ? question.chart : "");
  const [outcome, setOutcome] = useState<{ grade?: Grade; error?: string }>({});
  const { grade, error } = outcome;
  const submit = async (given: string) => {
    setAnswer(given);
    const graded = await tools()
      .grade(exercise, given)
      .then(
        (result) => ({ grade: result, error: undefined }),
        (problem) => ({ grade: undefined, error: explain(problem) }),
      );
    setOutcome(graded);
    if (graded.grade?.right) onSolved?.();
  };
  const onSubmit = (event: Event) => {
    event.preventDefault();
    submit(answer);
  };
  return (
    <div class="exercise">
      <h2>Exercise{isSolved && <span class="badge good">solved</span>}</h2>
      <Prose text={exercise.prompt} />
      <Givens question={question} answer={answer} />
      {question.ask === "predict" ? (
        <div class="row wrap">
          {(Object.keys(VERDICTS) as Verdict[]).map((verdict) => (
            <button key={verdict} type="button" aria-pressed={answer === verdict} onClick={() => submit(verdict)}>
              {VERDICTS[verdict]}
            </button>
          ))}
        </div>
      ) : (
        <form class="row grow bottom" onSubmit={onSubmit}>
          <TextField
            label={FIELDS[question.ask]}
            isCode
            value={answer}
            onInput={setAnswer}
            placeholder={question.ask === "write" ? "events, with spaces between" : undefined}
          />
          <button type="submit" class="primary">
            Check
          </button>
        </form>
      )}
      <Problem text={error} />
      <div aria-live="polite">
        {grade && (
          <p class={grade.right ? "good" : "warning"}>
            <strong>{grade.right ? "Right." : "Not quite."}</strong> {grade.explanation}{" "}
            {!grade.right && modelAnswer && question.ask !== "predict" && (
              <LinkButton onClick={() => setAnswer(modelAnswer)}>Fill in an answer</LinkButton>
            )}
          </p>
        )}
      </div>
      {grade?.counterexample && (
        <details>
          <summary>Step through the counterexample</summary>
          <LocalSandbox key={JSON.stringify(grade.counterexample)} initial={grade.counterexample} />
        </details>
      )}
    </div>
  );
}
