import { working } from "../engine/client";
import type { Summary } from "../engine/types";
import { FIRST_EXAMPLE } from "../state/examples";
import { log, nameOf, opening, stopReading } from "../state/log";
import { route } from "../state/route";
import { count, number } from "../ui/words";
import { first, isAtFirstScreen } from "./FirstScreen";
import { Doubts } from "./read/Doubts";
import { FilterChips } from "./read/Filters";

function Facts({ summary, example }: { summary: Summary; example: string | undefined }) {
  const flawed = summary.account.filter(({ fate }) => fate === "flawed").reduce((sum, entry) => sum + entry.count, 0);
  const losses = [
    [summary.skipped, "skipped"],
    [summary.hidden, "hidden"],
    [flawed, "flawed"],
  ] as const;
  const told = losses.filter(([amount]) => amount > 0).map(([amount, word]) => `${number(amount)} ${word}`);
  return (
    <>
      <strong>{nameOf(summary.files.map((name) => ({ name })))}</strong>
      <span>
        {count(summary.traces, summary.visits ? "visit" : "trace")} by <strong class="key">{summary.key}</strong>
      </span>
      <span>
        {count(summary.events, "event")} of {count(summary.labels, "kind")}
      </span>
      {log.value && <FilterChips open={log.value} />}
      {told.length > 0 ? (
        <a class="badge" href="#/read">
          {told.join(", ")}
        </a>
      ) : (
        <span>every line read</span>
      )}
      <a href="#/read">Change how it is read</a>
      <span class="aside">
        {example ? `Example: ${example.charAt(0).toLowerCase()}${example.slice(1)}` : "Your log stays in this browser"}
      </span>
    </>
  );
}

export function LogBar({ isShown }: { isShown: boolean }) {
  const open = log.value ?? (isAtFirstScreen() ? { summary: first.summary, example: FIRST_EXAMPLE.about } : undefined);
  const reading = open && !log.value ? undefined : opening.value;
  const work = working.value;
  if (!reading && !work && !(isShown && open)) return null;
  const notices =
    reading || route.value.view === "read" ? [] : (open?.summary.notices.slice(open.summary.doubts) ?? []);
  return (
    <section class="log-bar" aria-label="The log">
      <div class="facts">
        {reading ? (
          <>
            <strong>Reading {reading.name}</strong>
            <progress aria-label="Reading" value={reading.share} />
            <button type="button" onClick={stopReading}>
              Stop
            </button>
          </>
        ) : (
          open && <Facts summary={open.summary} example={open.example} />
        )}
      </div>
      {work && (
        <div class="facts">
          <strong>{work.doing}</strong>
          <progress aria-label={work.doing} />
          <button type="button" onClick={() => work.engine.calls.stopTasks().catch(() => {})}>
            Stop
          </button>
        </div>
      )}
      {!reading && isShown && log.value && <Doubts open={log.value} />}
      {notices.slice(0, 2).map((notice) => (
        <p key={notice} class="notice" title={notice}>
          {notice}
        </p>
      ))}
      {notices.length > 2 && <a href="#/read">{count(notices.length - 2, "more notice")}</a>}
    </section>
  );
}
