// Two logs: one chart of what differs, the faults of each by the other's norms, and the rules that only one keeps.

import type { ComponentChildren } from "preact";
import type { Side } from "../../engine/types";
import { type Comparison, compare, comparing, comparison, MOST_ROWS } from "../../state/comparison";
import type { OpenLog } from "../../state/log";
import { address, numberParam } from "../../state/route";
import { chooseFiles } from "../../ui/controls";
import { useOneStop } from "../../ui/hooks";
import { count, number } from "../../ui/words";
import { ChartPane } from "../results/ChartPane";
import { Inspector } from "../results/Inspector";
import { FindingStage, GroupRow } from "./FindingStage";

const LETTERS = ["A", "B"] as const;
/** B first, which is mostly the newer log. */
const SIDES: Side[] = [1, 0];

const link = (chosen: Record<string, number>) => address("check", { tab: "compare", ...chosen });
const isChosen = (name: string, nth: number, side?: Side) => numberParam(name) === nth && numberParam("side") === side;

function Section({ title, rows }: { title: string; rows: ComponentChildren[] }) {
  const asOneStop = useOneStop<HTMLUListElement>();
  if (rows.length === 0) return null;
  return (
    <>
      <h2 class="group">{title}</h2>
      <ul aria-label={title} {...asOneStop}>
        {rows.slice(0, MOST_ROWS).map((row, nth) => (
          <li key={String(nth)}>{row}</li>
        ))}
      </ul>
      {rows.length > MOST_ROWS && <p class="quiet padded">The command lists more.</p>}
    </>
  );
}

function Differences({ comparison: { differences, sides } }: { comparison: Comparison }) {
  const step = ({ what }: { what: string }, nth: number) => (
    <a class="result" href={link({ difference: nth })} aria-current={isChosen("difference", nth)}>
      <span class="reasons">{what}</span>
    </a>
  );
  const groups = (side: Side) =>
    sides[side].faults.map((group, nth) => (
      <GroupRow
        key={group.first}
        group={group}
        href={link({ side, finding: nth })}
        isCurrent={isChosen("finding", nth, side)}
      />
    ));
  const rules = (side: Side) =>
    sides[side].changed.map(({ saved, support, premiseSupport }, nth) => (
      <a key={saved.rule} class="result" href={link({ side, rule: nth })} aria-current={isChosen("rule", nth, side)}>
        <span class="code clamp">{saved.rule}</span>
        <span class="reasons">
          {number(saved.support ?? 0)} of {number(saved.premiseSupport ?? 0)} in {LETTERS[1 - side]}, but{" "}
          {premiseSupport === 0 ? "never triggered" : `${number(support)} of ${number(premiseSupport)}`} in{" "}
          {LETTERS[side]}
        </span>
      </a>
    ));
  return (
    <>
      <Section title="Steps" rows={differences.map(step)} />
      {SIDES.map((side) => (
        <Section
          key={side}
          title={`Faults in ${LETTERS[side]}, if ${LETTERS[1 - side]} is the good run`}
          rows={groups(side)}
        />
      ))}
      {SIDES.map((side) => (
        <Section key={side} title={`Rules that ${LETTERS[side]} does not keep`} rows={rules(side)} />
      ))}
    </>
  );
}

function Stage({ comparison: { chart, differences, sides, names, stamp } }: { comparison: Comparison }) {
  const side = numberParam("side") === 1 ? 1 : 0;
  const [finding, rule, engine] = [numberParam("finding"), numberParam("rule"), comparing.value];
  const { check, changedPlaces, faults } = sides[side];
  const [key, checkedRule] = [`${stamp} ${side} ${finding} ${rule}`, changedPlaces[rule ?? -1]];
  if (engine && finding !== undefined && faults[finding])
    return <FindingStage key={key} calls={engine.calls} side={side} check={check} group={finding} />;
  if (engine && checkedRule !== undefined) {
    const above = <p class="quiet">In {names[side]}:</p>;
    return <Inspector key={key} calls={engine.calls} question={{ side, checkedRule, check }} above={above} />;
  }
  return (
    <div class="stage">
      <h1 class="sentence">
        {differences.length > 0
          ? `A and B differ in ${count(new Set(differences.map(({ event }) => event)).size, "step")}.`
          : "A and B have the same steps. Over all traces, none differs in share, order or time beyond chance."}
      </h1>
      {!engine && <p class="quiet">No log outlasts a reload. To see the traces behind this, open both again.</p>}
      <ChartPane
        key={stamp}
        chart={chart}
        step={differences[numberParam("difference") ?? 0]?.step}
        canEdit={false}
        isBare
      />
    </div>
  );
}

export function ComparePanes({ open, tabs }: { open: OpenLog; tabs: ComponentChildren }) {
  const shown = comparison.value;
  return (
    <>
      <section class="list scrolls" aria-label="Differences">
        <div class="stack padded head">
          {tabs}
          <button type="button" onClick={() => chooseFiles((files) => compare(open, files), { multiple: true })}>
            Choose the other log
          </button>
          {shown && (
            <a href={link({})}>
              A is {shown.names[0]}, and B is {shown.names[1]}
            </a>
          )}
          {[...new Set(SIDES.flatMap((side) => shown?.sides[side].warnings ?? []))].map((warning) => (
            <p key={warning} class="warning">
              {warning}
            </p>
          ))}
        </div>
        {shown && (
          <div class="differences">
            <Differences comparison={shown} />
          </div>
        )}
      </section>
      {shown ? (
        <Stage comparison={shown} />
      ) : (
        <div class="stage">
          <h1 class="empty">Choose or drop another log, to see what only one of the two does and what changed.</h1>
        </div>
      )}
    </>
  );
}
