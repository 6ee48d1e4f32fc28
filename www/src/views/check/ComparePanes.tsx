// Two logs: one chart of what differs, the faults of each by the other's norms, and the rules that only one keeps.

import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Calls, Engine } from "../../engine/client";
import type { FindingGroup, Side } from "../../engine/types";
import { nameOf, type OpenLog, read } from "../../state/log";
import { address, go, numberParam } from "../../state/route";
import { chooseFiles } from "../../ui/controls";
import { count, number } from "../../ui/words";
import { ChartPane } from "../results/ChartPane";
import { Inspector } from "../results/Inspector";
import { FindingStage, GroupRow } from "./FindingStage";

const LETTERS = ["A", "B"] as const;
/** B first, which is mostly the newer log. */
const SIDES: Side[] = [1, 0];
const MOST_ROWS = 100;

type Comparison = Awaited<ReturnType<Calls["compare"]>> & {
  engine: Engine;
  names: readonly [string, string];
  /** By side. */
  faults: FindingGroup[][];
  serial: number;
};

let comparisons = 0;

const link = (chosen: Record<string, number>) => address("check", { tab: "compare", ...chosen });
const isChosen = (name: string, nth: number, side?: Side) => numberParam(name) === nth && numberParam("side") === side;

function Section({ title, rows }: { title: string; rows: ComponentChildren[] }) {
  if (rows.length === 0) return null;
  return (
    <>
      <h2 class="padded">{title}</h2>
      <ul aria-label={title}>
        {rows.slice(0, MOST_ROWS).map((row, nth) => (
          <li key={String(nth)}>{row}</li>
        ))}
      </ul>
      {rows.length > MOST_ROWS && <p class="quiet padded">The command lists {number(rows.length - MOST_ROWS)} more.</p>}
    </>
  );
}

function Differences({ comparison: { differences, sides, faults } }: { comparison: Comparison }) {
  const step = ({ what }: { what: string }, nth: number) => (
    <a class="result" href={link({ difference: nth })} aria-current={isChosen("difference", nth)}>
      <span class="reasons">{what}</span>
    </a>
  );
  const groups = (side: Side) =>
    (faults[side] ?? []).map((group, nth) => (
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

function Stage({
  comparison: { engine, chart, differences, sides, faults, names, serial },
}: {
  comparison: Comparison;
}) {
  const [side, finding, rule] = [
    numberParam("side") === 1 ? 1 : 0,
    numberParam("finding"),
    numberParam("rule"),
  ] as const;
  const { check, changedPlaces } = sides[side];
  const [key, checkedRule] = [`${serial} ${side} ${finding} ${rule}`, changedPlaces[rule ?? -1]];
  if (finding !== undefined && faults[side]?.[finding])
    return <FindingStage key={key} calls={engine.calls} side={side} check={check} group={finding} />;
  if (checkedRule !== undefined) {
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
      <ChartPane chart={chart} step={differences[numberParam("difference") ?? 0]?.step} canEdit={false} isBare />
    </div>
  );
}

export function ComparePanes({ open, tabs }: { open: OpenLog; tabs: ComponentChildren }) {
  const [comparison, setComparison] = useState<Comparison | undefined>(undefined);
  useEffect(() => () => comparison?.engine.end(), [comparison]);

  const compare = async (files: File[]) => {
    // Both logs go into a worker of their own, so that stopping it leaves the open log alone.
    const engine = (await read(open, files))?.engine;
    if (!engine) return;
    try {
      const found = await engine.calls.compare();
      const failing = (side: Side) => engine.calls.findingGroups(side, 0, found.sides[side].failingGroups);
      const [faults, names] = [
        await Promise.all([failing(0), failing(1)]),
        [nameOf(open.files), nameOf(files)] as const,
      ];
      setComparison({ ...found, engine, faults, names, serial: ++comparisons });
      go(link({}), { replace: true });
    } catch (error) {
      engine.end();
      throw error;
    }
  };
  return (
    <>
      <section class="list scrolls" aria-label="Differences">
        <div class="stack padded head">
          {tabs}
          <button type="button" onClick={() => chooseFiles(compare, { multiple: true })}>
            Choose the other log
          </button>
          {comparison && (
            <a href={link({})}>
              A is {comparison.names[0]}, and B is {comparison.names[1]}
            </a>
          )}
          {[...new Set(comparison?.sides.flatMap((side) => side.warnings))].map((warning) => (
            <p key={warning} class="warning">
              {warning}
            </p>
          ))}
        </div>
        {comparison && <Differences comparison={comparison} />}
      </section>
      {comparison ? (
        <Stage comparison={comparison} />
      ) : (
        <div class="stage">
          <h1 class="empty">Compare this log with another, to see what only one of them does and what changed.</h1>
        </div>
      )}
    </>
  );
}
