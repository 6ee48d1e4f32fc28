import { useState } from "preact/hooks";
import type { KindRow, ReadSettings } from "../../engine/types";
import type { OpenLog } from "../../state/log";
import { Check, Select, TableLinks, TextField } from "../../ui/controls";
import { useAnswer } from "../../ui/hooks";
import { count, number } from "../../ui/words";

const PAGE = 50;
/** Calls that a language makes by itself, which bury the ones that a program means. */
const BOILERPLATE = String.raw`(^|[.:])(hashCode|toString|equals|getClass|__(hash|repr|str|eq|len)__)(\(.*\))?$`;

function withEntry(entries: Record<string, string> | undefined, name: string, value: string) {
  const { [name]: _, ...others } = entries ?? {};
  return value ? { ...others, [name]: value } : others;
}

export function Kinds({
  open: { engine, settings, summary },
  onChange,
}: {
  open: OpenLog;
  onChange: (change: ReadSettings) => void;
}) {
  const [filter, setFilter] = useState("");
  const [limit, setLimit] = useState(PAGE);
  const page = useAnswer([filter, limit], () => engine.calls.kinds(filter, 0, limit)).value;
  const { hide = [], ignore = [], rename, split } = settings;
  const hasBoilerplate = page?.rows.some(({ name, hidden }) => !hidden && new RegExp(BOILERPLATE).test(name));
  const splitters: [string, string][] = [...summary.fields, ...summary.values]
    .slice(0, 60)
    .map((field) => [field, field]);
  if (summary.settings.templates) splitters.unshift(["*", "its wordings"]);

  const row = ({ name, events, hidden }: KindRow) => (
    <tr key={name} class={hidden ? "hidden-kind" : undefined}>
      <td>
        <Check
          checked={!hidden}
          disabled={hidden && !hide.includes(name)}
          onChange={(shown) => onChange({ hide: shown ? hide.filter((other) => other !== name) : [...hide, name] })}
        >
          <span class="code">{name}</span>
        </Check>
      </td>
      <td class="figure">{number(events)}</td>
      <td>
        <TextField
          label={`New name for ${name}`}
          isBare
          value={rename?.[name] ?? ""}
          onCommit={(value) => onChange({ rename: withEntry(rename, name, value.trim()) })}
        />
      </td>
      <td>
        {splitters.length > 0 && (
          <Select
            label={`Split ${name} by`}
            isBare
            value=""
            options={[["", "–"], ...splitters]}
            onChange={(field) => onChange({ split: withEntry(split, name, field) })}
          />
        )}
      </td>
    </tr>
  );
  return (
    <section>
      <h2>Kinds of event</h2>
      <p class="quiet">Untick a kind to hide it. Give two kinds the same name to merge them.</p>
      <div class="row wrap bottom">
        <TextField label="Find a kind" value={filter} onInput={setFilter} />
        <TextField
          label="Hide all that match"
          isCode
          placeholder="a regular expression"
          value={ignore.join("|")}
          onCommit={(pattern) => onChange({ ignore: pattern ? [pattern] : [] })}
        />
        {hasBoilerplate && (
          <button type="button" onClick={() => onChange({ ignore: [...ignore, BOILERPLATE] })}>
            Hide hashCode, toString and the like
          </button>
        )}
        {Object.keys(split ?? {}).map((name) => (
          <button key={name} type="button" onClick={() => onChange({ split: withEntry(split, name, "") })}>
            Undo the split of {name}
          </button>
        ))}
      </div>
      <table class="kinds">
        <thead>
          <tr>
            <th>Kind</th>
            <th class="figure">Events</th>
            <th>Rename to</th>
            <th>Split by</th>
          </tr>
        </thead>
        <tbody>{page?.rows.map(row)}</tbody>
      </table>
      <p class="spread">
        {page && page.total > limit ? (
          <button type="button" onClick={() => setLimit(limit + 4 * PAGE)}>
            Show more of {count(page.total, "kind")}
          </button>
        ) : (
          <span />
        )}
        <TableLinks name="kinds" make={engine.calls.kindsTable} />
      </p>
    </section>
  );
}
