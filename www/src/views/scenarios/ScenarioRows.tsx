import type { ScenarioList, ScenarioRow } from "../../engine/types";
import { count, number } from "../../ui/words";

const MOST_NAMED = 12;

/** The numbers of the scenarios that have a step with this text. */
export const matching = (rows: ScenarioRow[], filter = "") =>
  rows.flatMap(({ events }, nth) =>
    events.some((name) => name.toLowerCase().includes(filter.trim().toLowerCase())) ? [nth] : [],
  );

function Entry({ row, href, isCurrent }: { row: ScenarioRow; href: string; isCurrent: boolean }) {
  const events = row.events.slice(0, MOST_NAMED);
  const { steps, unit, cases, following, failing, trust, key } = row;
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
  filter?: string;
  current: number | undefined;
  href: (scenario: number) => string;
}

export function ScenarioRows({ list: { rows, remarks }, isBusy, filter, current, href }: Props) {
  const shown = matching(rows, filter);
  return (
    <div class="scenarios" aria-busy={isBusy}>
      <h2 class="group">Scenarios</h2>
      {remarks.map((remark) => (
        <p key={remark} class="quiet padded">
          {remark}
        </p>
      ))}
      <ol aria-label="Scenarios">
        {rows.map(
          (row, nth) =>
            shown.includes(nth) && (
              <li key={String(nth)}>
                <Entry row={row} href={href(nth)} isCurrent={nth === current} />
              </li>
            ),
        )}
      </ol>
    </div>
  );
}
