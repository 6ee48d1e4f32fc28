// The left pane: what was searched for, how far that has come, and the results.

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Query, Row, Suspect } from "../../engine/types";
import type { OpenLog } from "../../state/log";
import { address, go, route } from "../../state/route";
import type { Progress, SearchState } from "../../state/searches";
import { LinkButton, Menu, MenuItem, Problem, Term, TextField } from "../../ui/controls";
import { download } from "../../ui/download";
import { VirtualList } from "../../ui/VirtualList";
import { count, number } from "../../ui/words";
import { chosenDetail } from "../scenarios/useScenarios";
import { ActiveSettings, Modes, QueryPanel } from "./QueryPanel";
import { ResultRow } from "./ResultRow";
import { SuspectList } from "./Suspects";

interface Props {
  open: OpenLog;
  state: SearchState;
  progress: Progress;
  total: number;
  first: Row | undefined;
  current: number | undefined;
  suspects: Suspect[] | undefined;
  /** For the overview: its scenarios, and its rows, which are few. */
  scenarios?: ComponentChildren;
  overview?: Row[];
}

function Saving({ open: { engine }, state: { slot, listing }, progress: { status } }: Props) {
  const table = (csv: boolean) =>
    download(`${slot}.${csv ? "csv" : "json"}`, () => engine.calls.table(slot, listing.value, csv));
  const report = (rawLines: boolean) =>
    download("report.html", () => engine.calls.report(slot, listing.value, rawLines));
  // Until this search has begun, the worker still has the one before.
  if (!status)
    return (
      <button type="button" disabled>
        Save
      </button>
    );
  return (
    <Menu label="Save">
      <MenuItem onClick={() => report(false)}>
        Report<small>One HTML file, without raw lines</small>
      </MenuItem>
      <MenuItem onClick={() => report(true)}>Report with raw lines</MenuItem>
      {slot === "rules" && (
        <MenuItem onClick={() => download("tracelore-rules.json", engine.calls.ruleFile)}>
          Rules file<small>For checking another log</small>
        </MenuItem>
      )}
      {slot === "rules" && (
        <MenuItem
          onClick={() => download("process-tree.ptml", () => engine.calls.processTree({ detail: chosenDetail() }))}
        >
          Process tree<small>PTML, for ProM and pm4py</small>
        </MenuItem>
      )}
      <MenuItem onClick={() => table(true)}>List as CSV</MenuItem>
      <MenuItem onClick={() => table(false)}>List as JSON</MenuItem>
    </Menu>
  );
}

function OverviewRules({
  rows,
  current,
  isFiltered,
}: {
  rows: Row[];
  isFiltered: boolean;
  current: number | undefined;
}) {
  const [showsAll, setShowsAll] = useState(isFiltered);
  const shown = rows.filter(({ id, isTold }) => showsAll || !isTold || id === current);
  const told = rows.length - shown.length;
  if (rows.length === 0) return null;
  return (
    <>
      <h2 class="group">{told > 0 && shown.length > 0 ? "Rules that add something" : "Rules"}</h2>
      <ul aria-label="rules">
        {shown.map((row) => (
          <li key={row.id}>
            <ResultRow row={row} href={address("rules", { id: row.id })} isCurrent={row.id === current} />
          </li>
        ))}
      </ul>
      {told > 0 && (
        <p class="padded">
          <LinkButton onClick={() => setShowsAll(true)}>Show {count(told, "rule")} that the scenarios tell</LinkButton>
        </p>
      )}
    </>
  );
}

function describe({ query, status }: Progress, total: number, first: Row | undefined): ComponentChildren {
  const support = status?.minSupport
    ? ` at support ${number(status.minSupport)}${query.minSupport ? "" : " (chosen for you)"}`
    : "";
  if (query.wanted === "rules")
    return (
      <>
        {count(total, "chart")}
        {support}
        {query.maxPremise ? `, premises up to ${query.maxPremise}` : ""}
        <Term>rule groups</Term>
      </>
    );
  if (query.wanted !== "overview")
    return `${count(total, { patterns: "pattern", paths: "path", pathRules: "rule" }[query.wanted ?? "patterns"])}${support}`;
  if (total === 0) return status?.partial ? "None so far" : "No rules";
  if (first && first.standing !== "strong" && status?.done) return `No strong rules; ${count(total, "hint")}`;
  return `A selection of ${count(total, "rule")}${query.focus ? ` around ${query.focus}` : ", most telling first"}`;
}

export function ResultList(props: Props) {
  const {
    open: { engine, summary },
    state,
    progress,
    total,
    first,
    current,
    suspects,
  } = props;
  const { slot, listing } = state;
  const [showsSettings, setShowsSettings] = useState(false);
  const { status, error, isHeld, query } = progress;
  const isRunning = !status?.done && !error && !isHeld;
  const showsSuspects = suspects && route.value.params.get("list") === "suspects";
  const onQuery = (next: Query) => {
    go(address(slot), { replace: true });
    setShowsSettings(showsSettings || (next.wanted === "rules" && query.wanted !== "rules"));
    state.start(next);
  };
  const panel = { state, progress, calls: engine.calls, onQuery };
  const among = slot === "paths" ? { traces: summary.traces, unit: summary.visits ? "visit" : "trace" } : undefined;
  return (
    <section class="list" aria-label="Results">
      <div class="stack padded head">
        <Modes {...panel} />
        <div class="row grow">
          <TextField
            label="Filter by event"
            placeholder="Filter by event"
            isBare
            value={listing.value.filter ?? ""}
            onInput={(filter) => {
              listing.value = { ...listing.value, filter };
            }}
          />
          <button type="button" aria-expanded={showsSettings} onClick={() => setShowsSettings(!showsSettings)}>
            Settings
          </button>
          <Saving {...props} />
        </div>
        {showsSettings ? <QueryPanel {...panel} /> : <ActiveSettings {...panel} />}
        <Problem text={error} />
        {(isHeld || status?.partial?.includes("stopped")) && (
          <button type="button" onClick={() => onQuery(query)}>
            Search again
          </button>
        )}
        {isRunning ? (
          <div class="row grow running">
            <progress aria-label="Mining" {...(status?.progress === undefined ? {} : { value: status.progress })} />
            <span class="quiet">{number(total)} so far</span>
            <button type="button" onClick={() => state.stop()}>
              Stop
            </button>
          </div>
        ) : (
          status && (
            <p class="spread quiet" role="status">
              <span>{showsSuspects ? "The oddest traces first" : describe(progress, total, first)}</span>
              {showsSuspects ? (
                <a href={address(slot)}>Back to rules</a>
              ) : (
                suspects && suspects.length > 0 && <a href={address(slot, { list: "suspects" })}>Suspects</a>
              )}
            </p>
          )
        )}
        {status?.partial && <p class="warning">Partial result. {status.partial}</p>}
      </div>
      {showsSuspects ? (
        <SuspectList calls={engine.calls} suspects={suspects} />
      ) : props.scenarios ? (
        <div class="overview">
          {props.scenarios}
          <OverviewRules
            key={Boolean(listing.value.filter)}
            isFiltered={Boolean(listing.value.filter)}
            rows={props.overview ?? []}
            current={current}
          />
        </div>
      ) : (
        <VirtualList
          key={progress.run}
          label={slot}
          total={total}
          rowHeight={80}
          version={[status, listing.value]}
          fetch={(offset, limit) =>
            status ? engine.calls.rows(slot, listing.value, offset, limit) : Promise.resolve([])
          }
        >
          {(row) => (
            <ResultRow row={row} href={address(slot, { id: row.id })} isCurrent={row.id === current} among={among} />
          )}
        </VirtualList>
      )}
    </section>
  );
}
