// The open log against a rules file.

import type { ComponentChildren } from "preact";
import { loadedRules, loadRules } from "../../state/intake";
import { nameOf, type OpenLog } from "../../state/log";
import { message, showError } from "../../state/message";
import { address, numberParam } from "../../state/route";
import { chooseFiles, Problem, TableLinks } from "../../ui/controls";
import { download } from "../../ui/download";
import { useAnswer } from "../../ui/hooks";
import { VirtualList } from "../../ui/VirtualList";
import { count } from "../../ui/words";
import { Inspector } from "../results/Inspector";
import { TraceStage } from "../results/Suspects";

export function AuditPanes({ open: { engine, files }, tabs }: { open: OpenLog; tabs: ComponentChildren }) {
  const [{ calls }, rules, nth] = [engine, loadedRules.value, numberParam("finding") ?? 0];
  const { value, error } = useAnswer(rules, () => rules && calls.check(rules.text));
  const outcome = error ? undefined : value;
  const version = outcome?.check;
  const found = useAnswer(
    [version, nth],
    () => outcome && calls.findings(nth, 1).then(([finding]) => ({ finding, version })),
  ).value;
  const finding = found?.version === version ? found?.finding : undefined;
  const broken =
    outcome && finding?.rule !== undefined ? { checkedRule: finding.rule, check: outcome.check } : undefined;
  const keep = async () => {
    loadedRules.value = { name: `learnt from ${nameOf(files)}`, text: await calls.overviewFile() };
    message.value = {
      text: "The rules are kept. Now drop or open another log to check it against them.",
      isError: false,
    };
  };
  const notes = outcome ? outcome.findings - outcome.failing : 0;
  return (
    <>
      <section class="list" aria-label="Findings">
        <div class="stack padded head">
          {tabs}
          <div class="row wrap">
            <button type="button" onClick={() => chooseFiles(async ([file]) => file && loadRules(file))}>
              Open a rules file
            </button>
            <button type="button" onClick={() => keep().catch(showError)}>
              Use this log's rules
            </button>
            {rules && (
              <button type="button" onClick={() => download("tracelore-rules.json", async () => rules.text)}>
                Save them
              </button>
            )}
          </div>
          <Problem text={error} />
          {outcome && (
            <>
              <p class={outcome.verdict === "passed" ? "good" : "warning"} role="status">
                {outcome.conclusion} {notes > 0 && `${count(notes, "note")}. `}Rules: {rules?.name}.
              </p>
              {outcome.warnings.map((warning) => (
                <p key={warning} class="warning">
                  {warning}
                </p>
              ))}
              {outcome.findings > 0 && <TableLinks name="findings" make={calls.findingsTable} />}
            </>
          )}
        </div>
        {outcome && (
          <VirtualList
            label="Findings"
            total={outcome.findings}
            rowHeight={76}
            version={version}
            fetch={calls.findings}
          >
            {({ traceName, line, what, fails }, index) => (
              <a class="result" href={address("check", { tab: "file", finding: index })} aria-current={index === nth}>
                <span class="spread">
                  <strong class="lead">{traceName}</strong>
                  <span class={`badge ${fails ? "" : "hint"}`}>{fails ? `line ${line}` : "note"}</span>
                </span>
                <span class="reasons clamp">{what}</span>
              </a>
            )}
          </VirtualList>
        )}
      </section>
      {finding && broken && <Inspector calls={calls} question={broken} trace={finding.trace} />}
      {finding && outcome && !broken && (
        <TraceStage calls={calls} trace={finding.trace} event={finding.event} title={finding.what} />
      )}
      {!(finding && outcome) && (
        <div class="stage">
          <h1 class="empty">
            {outcome?.findings === 0
              ? outcome.conclusion
              : "Check this log against rules saved from another, or against a text file with one typed rule on each line."}
          </h1>
        </div>
      )}
    </>
  );
}
