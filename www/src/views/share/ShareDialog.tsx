import { useState } from "preact/hooks";
import type { Chart, Shared } from "../../engine/types";
import { tools } from "../../state/log";
import { explain, showError } from "../../state/message";
import { absolute } from "../../state/route";
import { beingShared, captions } from "../../state/sharing";
import { clipboard } from "../../ui/clipboard";
import { Check, Dialog, LinkButton, Problem, TextField } from "../../ui/controls";
import { download } from "../../ui/download";
import { useResult } from "../../ui/hooks";
import { number } from "../../ui/words";

/** The words beside a scenario's branches, however deep. */
const notesOf = (part: unknown): string[] =>
  Object.entries(typeof part === "object" && part ? part : {}).flatMap(([name, inner]) =>
    name === "note" && inner ? [String(inner)] : notesOf(inner),
  );

function Disclosure({ shared: { charts, playground, exercise } }: { shared: Shared }) {
  const facts = ({
    scenario,
    support,
    premiseSupport,
    marks = [],
    remarks = [],
    details = [],
    traceBy,
    title,
    note,
  }: Chart) =>
    [
      scenario && "its frames, as drawn",
      support !== undefined && `counts: ${[support, premiseSupport ?? []].flat().map(number).join(" of ")}`,
      ...notesOf(scenario).map((words) => `frame: ${words}`),
      details.some(({ time }) => time) && `times: ${details.flatMap(({ time }) => time ?? []).join(", ")}`,
      ...details.map(({ failure }, step) => failure && `step ${step + 1} gives ${failure}`),
      details.some(({ folded }) => folded) && "how many steps are folded away",
      ...[...marks, ...remarks].map(({ step, text }) => `step ${step + 1}: ${text}`),
      traceBy && `trace key: ${traceBy}`,
      title && `title: ${title}`,
      note && `note: ${note}`,
    ].filter(Boolean);
  return (
    <section aria-label="What the link discloses">
      <h3>Anyone with the link sees exactly this</h3>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard */}
      <ul class="disclosure" tabIndex={0}>
        {charts?.map((chart) => (
          <li key={chart.rule}>
            <code>{chart.rule}</code>
            <small>{facts(chart).join(" · ")}</small>
          </li>
        ))}
        {playground && (
          <li>
            <code>{playground.chart}</code>
            <code>{playground.traces}</code>
            <small>and the switches</small>
          </li>
        )}
        {exercise && (
          <li>
            {exercise.prompt}
            <code>{exercise.question.chart}</code>
            <small>and the traces and verdicts of the exercise</small>
          </li>
        )}
      </ul>
      <p class="quiet">Nothing else from any log. It is all in the link itself, and no server stores it.</p>
    </section>
  );
}

export function ShareDialog({ shared: given, others }: NonNullable<typeof beingShared.value>) {
  const [first] = given.charts ?? [];
  const words = captions.value[first?.rule ?? ""] ?? { title: first?.title ?? "", note: first?.note ?? "" };
  const setWords = (next: typeof words) => {
    captions.value = { ...captions.value, [first?.rule ?? ""]: next };
  };
  const [offered, setOffered] = useState<Chart[] | undefined>(undefined);
  const [added, setAdded] = useState<Chart[]>([]);
  const [copied, setCopied] = useState<{ url?: string; error?: string }>({});
  const shared = first ? { charts: [{ ...first, ...words }, ...added] } : given;
  const { value: link, error, isCurrent } = useResult(shared, () => tools().toLink(shared));
  const url = link ? absolute(`#/s/${link.payload}`) : "";
  const frame =
    link &&
    `<iframe src="${absolute(`#/embed/${link.payload}`)}" title="Sequence chart" width="760" height="560"></iframe>`;
  const copy = async () => {
    // The link on show may still be that of the words before.
    const own = isCurrent ? url : absolute(`#/s/${(await tools().toLink(shared)).payload}`);
    await clipboard().writeText(own);
    setCopied({ url: own });
  };
  const offer = async () => setOffered((await others?.())?.filter(({ rule }) => rule !== first?.rule));
  return (
    <Dialog
      title="Share"
      onClose={() => {
        beingShared.value = undefined;
      }}
    >
      {first && (
        <>
          <TextField label="Title (optional)" value={words.title} onInput={(title) => setWords({ ...words, title })} />
          <TextField
            label="Note (optional)"
            rows={2}
            value={words.note}
            onInput={(note) => setWords({ ...words, note })}
          />
        </>
      )}
      {others && !offered && <LinkButton onClick={() => offer().catch(showError)}>Add more from the list</LinkButton>}
      {offered && (
        <div class="disclosure">
          {offered.map((chart) => (
            <Check
              key={chart.rule}
              checked={added.includes(chart)}
              onChange={(isAdded) =>
                setAdded(offered.filter((other) => (other === chart ? isAdded : added.includes(other))))
              }
            >
              <span class="code clamp">{chart.rule}</span>
            </Check>
          ))}
        </div>
      )}
      <Problem text={error} />
      {link?.isSafe && (
        <>
          <div class="row grow bottom">
            <TextField label="Link" isCode value={url} />
            <button
              type="button"
              class="primary"
              onClick={() =>
                copy().catch((cause) => setCopied({ error: `${explain(cause)} Select the link, and copy it by hand.` }))
              }
            >
              {isCurrent && copied.url === url ? "Copied" : "Copy"}
            </button>
          </div>
          <Problem text={copied.error} />
          {first && <TextField label="To embed the chart in a page" isCode value={frame ?? ""} />}
        </>
      )}
      {link?.isSafe === false && (
        <div class="stack">
          <p class="warning">
            This is too long for a link that mail and chat would pass on whole. Send it as a file, which opens when it
            is dropped on this page.
          </p>
          <button
            type="button"
            class="primary"
            onClick={() => download("tracelore-charts.json", () => tools().toSharedFile(shared))}
          >
            Save as a file
          </button>
        </div>
      )}
      <Disclosure shared={shared} />
    </Dialog>
  );
}
