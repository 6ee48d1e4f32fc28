// Two logs: the rules of each that the other does not keep.

import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Engine } from "../../engine/client";
import type { AuditedRule } from "../../engine/types";
import { nameOf, type OpenLog, read } from "../../state/log";
import { address, numberParam } from "../../state/route";
import { chooseFiles } from "../../ui/controls";
import { number } from "../../ui/words";
import { Inspector } from "../results/Inspector";

interface Difference {
  rule: AuditedRule;
  holdsIn: string;
  brokenIn: string;
  /** The worker of the log that breaks it. */
  engine: Engine;
}

export function ComparePanes({ open, tabs }: { open: OpenLog; tabs: ComponentChildren }) {
  const [compared, setCompared] = useState<{ engine: Engine; differences: Difference[] } | undefined>(undefined);
  useEffect(() => () => compared?.engine.end(), [compared]);

  const compare = async (files: File[]) => {
    const like = await open.engine.calls.overviewFile();
    const other = await read({ files, settings: {}, like });
    if (!other) return;
    const side = async (rules: string, engine: Engine, holdsIn: File[], brokenIn: File[]) =>
      (await engine.calls.check(rules)).changed.map((rule) => ({
        rule,
        engine,
        holdsIn: nameOf(holdsIn),
        brokenIn: nameOf(brokenIn),
      }));
    const ours = await side(like, other.engine, open.files, files);
    const theirs = await side(await other.engine.calls.overviewFile(), open.engine, files, open.files);
    setCompared({ engine: other.engine, differences: [...ours, ...theirs] });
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
      {shown ? (
        <Inspector
          key={nth}
          calls={shown.engine.calls}
          question={{ rule: shown.rule.saved.rule, isPath: false }}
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
