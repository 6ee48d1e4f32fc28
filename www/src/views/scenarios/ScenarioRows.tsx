import type { ScenarioList, ScenarioRow } from "../../engine/types";
import { count, number } from "../../ui/words";

function Entry({ row, href, isCurrent }: { row: ScenarioRow; href: string; isCurrent: boolean }) {
  const { events, steps, unit, cases, following, failing, trust, key } = row;
  const counted = (amount: number, verb: string) =>
    amount > 0 ? `${number(amount)} ${verb}${amount === 1 ? "s" : ""}` : [];
  const odd = [counted(failing, "fail"), counted(cases - following, "differ")].flat();
  return (
    <a class="result" href={href} aria-current={isCurrent} title={events.join(", ")}>
      <span class="lead code premise">{events[0]}</span>
      <span class="rest">{events.slice(1).join(", ") || "\u00a0"}</span>
      <span class="figures">
        <span>
          {count(cases, unit)}
          {key ? ` by ${key}` : `, ${count(steps, "step")}`}
        </span>
        {trust !== "strong" ? (
          <span class="badge hint">{trust === "few" ? "hint: few cases" : "hint: fits loosely"}</span>
        ) : (
          odd.length > 0 && <span class="badge">{odd.join(", ")}</span>
        )}
      </span>
    </a>
  );
}

interface Props {
  list: ScenarioList;
  /** Whether better ones may still come. */
  isBusy: boolean;
  current: number | undefined;
  href: (scenario: number) => string;
}

export function ScenarioRows({ list: { rows, remarks }, isBusy, current, href }: Props) {
  return (
    <div class="scenarios" aria-busy={isBusy}>
      <h2 class="group">Scenarios</h2>
      {remarks.map((remark) => (
        <p key={remark} class="quiet padded">
          {remark}
        </p>
      ))}
      <ol aria-label="Scenarios">
        {rows.map((row, nth) => (
          <li key={String(nth)}>
            <Entry row={row} href={href(nth)} isCurrent={nth === current} />
          </li>
        ))}
      </ol>
    </div>
  );
}
