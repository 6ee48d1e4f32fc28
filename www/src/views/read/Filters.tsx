// Which traces are kept: a chip for each part of the filter, and the fields that add one.

import { useState } from "preact/hooks";
import type { ReadSettings } from "../../engine/types";
import { changeReading, type OpenLog } from "../../state/log";
import { Select, TextField } from "../../ui/controls";
import { count } from "../../ui/words";

const MOST_FIELDS = 300;

/** The change that takes a filter off, unless it came with a rules file. */
function removal({ where = [], since, until }: ReadSettings, filter: string): ReadSettings | undefined {
  if (since && filter === `since ${since}`) return { since: undefined };
  if (until && filter === `until ${until}`) return { until: undefined };
  const plain = (text: string) => text.replace(/[\s=]+/g, "");
  const others = where.filter((other) => plain(other) !== plain(filter));
  return others.length < where.length ? { where: others.length > 0 ? others : undefined } : undefined;
}

export function FilterChips({ open }: { open: OpenLog }) {
  const { filters, filteredTraces, visits } = open.summary;
  if (filters.length === 0) return null;
  const chip = (filter: string) => {
    const change = removal(open.settings, filter);
    return (
      <button
        key={filter}
        type="button"
        class="chip code"
        aria-label={change && `Remove the filter ${filter}`}
        title={change ? "Remove this filter" : "This filter is from the rules file"}
        disabled={!change}
        onClick={() => changeReading(open, change ?? {})}
      >
        {filter} {change && "×"}
      </button>
    );
  };
  return (
    <>
      {filters.map(chip)}
      <span>{count(filteredTraces, visits ? "visit" : "trace")} left out</span>
    </>
  );
}

export function Filters({ open, onChange }: { open: OpenLog; onChange: (change: ReadSettings) => void }) {
  const { settings, summary } = open;
  const fields = [...summary.fields, ...summary.values].slice(0, MOST_FIELDS);
  const [chosen, setChosen] = useState("");
  const [sign, setSign] = useState<"=" | "!=">("=");
  const [value, setValue] = useState("");
  const field = fields.includes(chosen) ? chosen : fields[0];
  if (!field && !summary.hasTimes) return null;
  const add = (event: Event) => {
    event.preventDefault();
    onChange({ where: [...new Set([...(settings.where ?? []), `${field}${sign}${value.trim()}`])] });
  };
  const time = (name: "since" | "until", label: string) => (
    <TextField
      label={label}
      isCode
      value={settings[name] ?? ""}
      placeholder="2026-01-31 14:00"
      onCommit={(text) => onChange({ [name]: text.trim() || undefined })}
    />
  );
  return (
    <section aria-label="Filter">
      <h2>Which traces to keep</h2>
      {field && (
        <form class="row wrap bottom" onSubmit={add}>
          <Select
            label="Traces with"
            value={sign}
            options={[
              ["=", "some event"],
              ["!=", "no event"],
            ]}
            onChange={setSign}
          />
          <Select label="whose field" value={field} options={fields.map((name) => [name, name])} onChange={setChosen} />
          <TextField label="has the value" isCode value={value} onInput={setValue} />
          <button type="submit" disabled={!value.trim()}>
            Add filter
          </button>
        </form>
      )}
      {summary.hasTimes && (
        <div class="row wrap bottom">
          {time("since", "Beginning no earlier than")}
          {time("until", "and no later than")}
        </div>
      )}
    </section>
  );
}
