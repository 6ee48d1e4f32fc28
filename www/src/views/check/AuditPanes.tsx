// The open log against a rules file.

import type { ComponentChildren } from "preact";
import { hasReading, loadedRules, loadRules } from "../../state/intake";
import { nameOf, type OpenLog } from "../../state/log";
import { message, showError } from "../../state/message";
import { address, go, numberParam } from "../../state/route";
import { chooseFiles, LinkButton, Problem, TableLinks } from "../../ui/controls";
import { download } from "../../ui/download";
import { useAnswer } from "../../ui/hooks";
import { VirtualList } from "../../ui/VirtualList";
import { count } from "../../ui/words";
import { FindingStage, GroupRow } from "./FindingStage";

export function AuditPanes({ open: { engine, files }, tabs }: { open: OpenLog; tabs: ComponentChildren }) {
  const [{ calls }, rules] = [engine, loadedRules.value];
  const { value, error } = useAnswer(
    rules?.text,
    () => rules && calls.check(rules.text).then((summary) => ({ ...summary, text: rules.text })),
  );
  const outcome = error || value?.text !== rules?.text ? undefined : value;
  const group = Math.min(numberParam("finding") ?? 0, (outcome?.groups ?? 0) - 1);
  const accept = async (what: string) => {
    if (!rules) return;
    loadedRules.value = { name: rules.name, text: await calls.acceptFinding(group), change: { what, before: rules } };
    go(address("check", { tab: "file", finding: group }), { replace: true });
  };
  const undo = () => {
    loadedRules.value = rules?.change?.before;
  };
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
          {rules?.change && (
            <p class="quiet">
              Now normal: {rules.change.what}. Save the rules to keep this. <LinkButton onClick={undo}>Undo</LinkButton>
            </p>
          )}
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
              <div class="row wrap">
                {outcome.findings > 0 && <TableLinks name="findings" make={calls.findingsTable} />}
                <LinkButton onClick={() => download("tracelore-junit.xml", calls.junit)}>JUnit</LinkButton>
              </div>
            </>
          )}
        </div>
        {outcome && (
          <VirtualList
            label="Findings"
            total={outcome.groups}
            rowHeight={84}
            version={outcome.check}
            fetch={(offset, limit) => calls.findingGroups(0, offset, limit)}
          >
            {(row, index) => (
              <GroupRow
                group={row}
                href={address("check", { tab: "file", finding: index })}
                isCurrent={index === group}
              />
            )}
          </VirtualList>
        )}
      </section>
      {outcome && group >= 0 ? (
        <FindingStage
          key={`${outcome.check} ${group}`}
          calls={calls}
          check={outcome.check}
          group={group}
          onAccept={hasReading(rules?.text) ? (what) => accept(what).catch(showError) : undefined}
        />
      ) : (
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
