import { useId, useRef, useState } from "preact/hooks";
import type { Calls } from "../engine/client";
import { useAnswer } from "./hooks";

interface Props {
  label: string;
  value: string;
  calls: Calls;
  onChange: (value: string) => void;
  placeholder?: string;
}

/** A field for one event's name. */
export function EventField({ label, value, calls, onChange, placeholder }: Props) {
  const [id, [draft, setDraft]] = [useId(), useState<string | undefined>(undefined)];
  const names = useAnswer(draft, () => calls.complete(draft ?? "")).value;
  const commit = (name: string) => {
    setDraft(undefined);
    onChange(name.trim());
  };
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <input
        id={id}
        type="text"
        list={`${id}-names`}
        value={draft ?? value}
        placeholder={placeholder}
        onInput={(event) => setDraft(event.currentTarget.value)}
        onChange={(event) => commit(event.currentTarget.value)}
      />
      <datalist id={`${id}-names`}>
        {names?.map(({ name }) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </div>
  );
}

/** A field for rule text that offers the log's events for the word at the caret. Enter or Tab takes the marked one. */
export function RuleField({ label, value, calls, onChange, placeholder }: Props) {
  const [id, ref] = [useId(), useRef<HTMLTextAreaElement>(null)];
  const [caret, setCaret] = useState<number | undefined>(undefined);
  const [marked, setMarked] = useState(0);
  const word = /[^,{}]*$/.exec(value.slice(0, caret).slice(-300))?.[0].trimStart() ?? "";
  const found = useAnswer([word, caret === undefined], () =>
    caret === undefined ? undefined : calls.complete(word.replace(/^"/, "")),
  ).value;
  const offers = found?.filter(({ text }) => text !== word.trim()) ?? [];

  const take = (text: string) => {
    const start = (caret ?? 0) - word.length;
    ref.current?.setRangeText(text, start, caret ?? 0, "end");
    ref.current?.focus();
    onChange(ref.current?.value ?? value);
    setCaret(undefined);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const [offer, move] = [offers[marked], { ArrowDown: 1, ArrowUp: -1 }[event.key]];
    if (!offer) return;
    if (event.key === "Escape") setCaret(undefined);
    else if (move) setMarked((marked + move + offers.length) % offers.length);
    else if (event.key === "Enter" || (event.key === "Tab" && word !== "")) take(offer.text);
    else return;
    event.preventDefault();
  };
  const onInput = ({ currentTarget }: { currentTarget: HTMLTextAreaElement }) => {
    onChange(currentTarget.value);
    setCaret(
      /\}\s*$/.test(currentTarget.value.slice(0, currentTarget.selectionStart))
        ? undefined
        : currentTarget.selectionStart,
    );
    setMarked(0);
  };
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <textarea
        id={id}
        ref={ref}
        class="code"
        rows={6}
        spellcheck={false}
        value={value}
        placeholder={placeholder}
        onInput={onInput}
        onKeyDown={onKeyDown}
      />
      {offers.length > 0 && (
        <ul class="offers" aria-label="Events that fit">
          {offers.map(({ name, text }, nth) => (
            <li key={name}>
              <button type="button" class="code" aria-current={nth === marked} onClick={() => take(text)}>
                {name}
              </button>
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}
