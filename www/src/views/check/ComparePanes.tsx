// Two logs: the rules of each that the other does not keep.

import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Engine } from "../../engine/client";
import type { AuditedRule, RuleQuestion, Side } from "../../engine/types";
import { nameOf, type OpenLog, read } from "../../state/log";
import { address, numberParam } from "../../state/route";
import { chooseFiles } from "../../ui/controls";
import { number } from "../../ui/words";
import { Inspector } from "../results/Inspector";

interface Difference {
  rule: AuditedRule;
  holdsIn: string;
  brokenIn: string;
  question: RuleQuestion;
}

let comparisons = 0;

export function ComparePanes({ open, tabs }: { open: OpenLog; tabs: ComponentChildren }) {
  const [compared, setCompared] = useState<
    { engine: Engine; differences: Difference[]; warnings: string[]; serial: number } | undefined
  >(undefined);
  useEffect(() => () => compared?.engine.end(), [compared]);

  const compare = async (files: File[]) => {
    // Both logs go into a worker of their own, so that stopping it leaves the open log alone.
    const engine = (await read(open, files))?.engine;
    if (!engine) return;
    const sides = await engine.calls.compare().catch((error) => {
      engine.end();
      throw error;
    });
    const names = [nameOf(open.files), nameOf(files)] as const;
    const brokenIn = (side: Side) =>
      sides[side].changed.map((rule, nth) => ({
        rule,
        holdsIn: names[side === 0 ? 1 : 0],
        brokenIn: names[side],
        question: { side, checkedRule: sides[side].changedPlaces[nth] ?? 0, check: sides[side].check },
      }));
    const warnings = sides.flatMap((side) => side.warnings);
    setCompared({ engine, differences: [...brokenIn(1), ...brokenIn(0)], warnings, serial: ++comparisons });
  };
  const nth = numberParam("difference") ?? 0;
  const shown = compared?.differences[nth];
  return (
    <>
      <section class="list scrolls" aria-label="Differences">
        <div class="stack padded head">
          {tabs}
          <button type="button" onClick={() => chooseFiles(compare, { multiple: true })}>
            Choose the other log
          </button>
          {compared?.warnings.map((warning) => (
            <p key={warning} class="warning">
              {warning}
            </p>
          ))}
        </div>
        <ul>
          {compared?.differences.map(({ rule: { saved, support, premiseSupport }, holdsIn, brokenIn }, index) => (
            <li key={String(index)}>
              <a
                class="result"
                href={address("check", { tab: "compare", difference: index })}
                aria-current={index === nth}
              >
                <span class="code clamp">{saved.rule}</span>
                <span class="reasons">
                  {number(saved.support ?? 0)} of {number(saved.premiseSupport ?? 0)} in {holdsIn}, but{" "}
                  {premiseSupport === 0 ? "never triggered" : `${number(support)} of ${number(premiseSupport)}`} in{" "}
                  {brokenIn}
                </span>
              </a>
            </li>
          ))}
        </ul>
      </section>
      {compared && shown ? (
        <Inspector
          key={`${compared.serial} ${nth}`}
          calls={compared.engine.calls}
          question={shown.question}
          above={<p class="quiet">In {shown.brokenIn}:</p>}
        />
      ) : (
        <div class="stage">
          <h1 class="empty">
            {compared
              ? "Each log keeps the other's rules."
              : "Compare this log with another, to see which rules hold in one and not in the other."}
          </h1>
        </div>
      )}
    </>
  );
}
