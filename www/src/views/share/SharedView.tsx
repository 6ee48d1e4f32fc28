// What a link, a shared file or an exported SVG opens on.

import { useState } from "preact/hooks";
import type { Chart, Playground } from "../../engine/types";
import { sharedFile, takeFiles } from "../../state/intake";
import { tools } from "../../state/log";
import { absolute } from "../../state/route";
import { editRule } from "../../state/rules";
import { chooseFiles, Problem, Segments } from "../../ui/controls";
import { useResult } from "../../ui/hooks";
import { ExerciseCard } from "../learn/ExerciseCard";
import { PlayPage } from "../learn/PlayView";
import { ChartPane } from "../results/ChartPane";

function Embedded({ chart, payload }: { chart: Chart; payload: string }) {
  const link = (
    <a href={absolute(`#/s/${payload}`)} target="_blank" rel="noreferrer">
      Open in Tracelore
    </a>
  );
  return <ChartPane chart={chart} canEdit={false} tools={link} />;
}

function Charts({ charts }: { charts: Chart[] }) {
  const [nth, setNth] = useState("0");
  const chart = charts[Number(nth)] ?? charts[0];
  if (!chart) return null;
  const check = (files: File[]) => {
    editRule(chart);
    return takeFiles(files, { key: chart.traceBy });
  };
  return (
    <div class="stage alone">
      {charts.length > 1 && (
        <Segments
          label="Shared charts"
          value={String(charts.indexOf(chart))}
          options={charts.slice(0, 100).map((_, index) => [String(index), String(index + 1)])}
          onChange={setNth}
        />
      )}
      <ChartPane chart={chart} />
      <p class="invite">
        Does it hold in your system?{" "}
        <button type="button" class="primary" onClick={() => chooseFiles(check, { multiple: true })}>
          Check it on a log of your own
        </button>{" "}
        <span class="quiet">The log stays in this browser.</span>
      </p>
    </div>
  );
}

function SharedPlayground({ initial }: { initial: Playground }) {
  const [state, setState] = useState(initial);
  return <PlayPage state={state} onChange={setState} />;
}

export function SharedView({ payload, isEmbedded }: { payload: string; isEmbedded?: boolean }) {
  const fromLink = useResult(payload, () => (payload ? tools().fromLink(payload) : undefined));
  const shared = payload ? fromLink.value : sharedFile.value;
  const error =
    fromLink.error ??
    (payload || shared
      ? undefined
      : "This link is incomplete: nothing follows “#/s/”. If it was a file, drop that here again.");
  if (error) {
    return (
      <article class="page">
        <h1>This could not be opened</h1>
        <Problem text={error} />
      </article>
    );
  }
  if (shared?.charts?.[0])
    return isEmbedded ? <Embedded chart={shared.charts[0]} payload={payload} /> : <Charts charts={shared.charts} />;
  if (shared?.playground) return <SharedPlayground initial={shared.playground} />;
  return shared?.exercise ? (
    <article class="page">
      <h1>An exercise for you</h1>
      <ExerciseCard exercise={shared.exercise} />
      <p class="quiet">
        New to these charts? There are <a href="#/learn">lessons</a>.
      </p>
    </article>
  ) : null;
}
