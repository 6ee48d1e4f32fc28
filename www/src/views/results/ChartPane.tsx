import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Chart, ChartFormat, Theme } from "../../engine/types";
import { tools } from "../../state/log";
import { message, showError } from "../../state/message";
import { theme } from "../../state/preferences";
import { editRule } from "../../state/rules";
import { onShow } from "../../state/sharing";
import { clipboard } from "../../ui/clipboard";
import { Menu, MenuItem, Problem, Select, Term } from "../../ui/controls";
import { download, toPng } from "../../ui/download";
import { useResult, useRoom } from "../../ui/hooks";
import { Picture } from "../../ui/Picture";

const SOURCES = [
  ["mermaid", "Mermaid", "mmd"],
  ["plantuml", "PlantUML", "puml"],
  ["mscgen", "MscGen", "msc"],
] as const;

function ExportMenu({ chart }: { chart: Chart }) {
  const [colours, setColours] = useState<Theme>("light");
  const stem = !chart.unit ? "rule" : chart.support === undefined ? "trace" : "scenario";
  const write = (format: ChartFormat) => tools().exportChart(chart, format, colours);
  const copyImage = async () => {
    await clipboard().write([new ClipboardItem({ "image/png": write("svg").then(toPng) })]);
    message.value = { text: "The picture is on the clipboard.", isError: false };
  };
  return (
    <Menu label="Export" side="up">
      <div class="padded">
        <Select
          label="Colours"
          value={colours}
          options={[
            ["light", "Light"],
            ["dark", "Dark"],
            ["print", "Print"],
          ]}
          onChange={setColours}
        />
      </div>
      <MenuItem onClick={() => download(`${stem}.svg`, () => write("svg"))}>
        SVG<small>Reopens when dropped here</small>
      </MenuItem>
      <MenuItem onClick={() => download(`${stem}.png`, () => write("svg").then(toPng))}>PNG</MenuItem>
      <MenuItem onClick={() => copyImage().catch(showError)}>Copy as image</MenuItem>
      {SOURCES.map(([format, name, ending]) => (
        <MenuItem key={format} onClick={() => download(`${stem}.${ending}`, () => write(format))}>
          {name}
        </MenuItem>
      ))}
    </Menu>
  );
}

/** Event names stand in quotes; those of the premise come before the first comma outside them. */
export function Sentence({ text }: { text: string }) {
  const parts = text.split(/“([^”]*)”/);
  const consequence = text.startsWith("When")
    ? parts.findIndex((part, nth) => nth % 2 === 0 && part.includes(",") && !part.endsWith("from "))
    : -1;
  const colour = (nth: number) => (consequence < 0 ? "" : nth < consequence ? "premise" : "consequence");
  return (
    <h1 class="sentence">
      {parts.map((part, nth) =>
        nth % 2 === 1 ? (
          <b key={String(nth)} class={colour(nth)}>
            {part}
          </b>
        ) : (
          part
        ),
      )}
    </h1>
  );
}

interface Props {
  chart: Chart;
  /** The step to bring into view. */
  step?: number;
  /** Shows the instances behind the counts. */
  onCounts?: () => void;
  others?: () => Promise<Chart[]>;
  canEdit?: boolean;
  /** Leaves out its title and sentence, where the view has a heading of its own. */
  isBare?: boolean;
  /** Makes its parts buttons, and is called with the one that is pressed. */
  onNode?: (node: number) => void;
  node?: number;
  /** Shown in place of the counts, and among the buttons. */
  counts?: ComponentChildren;
  tools?: ComponentChildren;
  children?: ComponentChildren;
}

export function ChartPane(props: Props) {
  const { chart, step, onCounts, others, canEdit = true, onNode, node, counts, children } = props;
  const [[ref, room], [isWide, setWide]] = [useRoom<HTMLDivElement>(), useState(false)];
  const { value: drawn, error } = useResult([chart, theme.value, room, isWide], () =>
    room > 0 ? tools().drawChart(chart, theme.value, Boolean(onNode), isWide ? undefined : room) : undefined,
  );
  useEffect(() => {
    if (!drawn) return;
    const offered = { shared: { charts: [chart] }, others };
    onShow.value = offered;
    return () => {
      if (onShow.peek() === offered) onShow.value = undefined;
    };
  }, [chart, others, drawn]);
  if (!drawn)
    return (
      <div class="chart-pane" ref={ref}>
        <Problem text={error} />
      </div>
    );
  return (
    <div class="chart-pane" ref={ref}>
      {chart.title && !props.isBare && <p class="title">{chart.title}</p>}
      {!props.isBare && <Sentence text={drawn.sentence} />}
      {counts && <p class="counts parts">{counts}</p>}
      {!counts && drawn.counts && (
        <p class="counts">
          {onCounts ? (
            <button type="button" class="link plain" onClick={onCounts}>
              {drawn.counts}
            </button>
          ) : (
            drawn.counts
          )}
          <Term>
            {chart.premiseSupport === undefined ? "support" : "support, the premise's support, and confidence"}
          </Term>
        </p>
      )}
      {chart.note && <p class="note">{chart.note}</p>}
      {children}
      <Picture svg={drawn.svg} label="Chart" step={step ?? chart.marks?.[0]?.step} onNode={onNode} node={node}>
        {(isWide || drawn.svg.includes(" data-narrow=")) && (
          <button type="button" aria-pressed={isWide} onClick={() => setWide(!isWide)}>
            Spread out
          </button>
        )}
        {props.tools}
        {canEdit && !chart.pathOf && !chart.unit && (
          <button type="button" onClick={() => editRule(chart)}>
            Edit rule
          </button>
        )}
        <ExportMenu chart={chart} />
      </Picture>
    </div>
  );
}
