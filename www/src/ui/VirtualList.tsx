import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { largeType } from "../state/preferences";
import { useAnswer, useOneStop, useSize } from "./hooks";

/** Browsers cap an element's height, so a longer list scrolls proportionally. The usual list libraries do not. */
const MOST_PIXELS = 8_000_000;
const PAGE = 20;

interface Props<T> {
  label: string;
  total: number;
  rowHeight: number;
  /** Changes whenever the rows may have. */
  version: unknown;
  fetch: (offset: number, limit: number) => Promise<T[]>;
  children: (row: T, index: number) => ComponentChildren;
}

/** Shows any number of rows of one height, fetching only those in view. */
export function VirtualList<T>({ label, total, rowHeight: plainHeight, version, fetch, children }: Props<T>) {
  const [ref, { height }] = useSize<HTMLDivElement>();
  const [scrolled, setScrolled] = useState(0);
  const rowHeight = plainHeight * (largeType.value ? 1.375 : 1);
  const [whole, shown] = [total * rowHeight, Math.min(total * rowHeight, MOST_PIXELS)];
  const top = whole > shown ? (scrolled * (whole - height)) / (shown - height) : scrolled;
  const offset = Math.max(0, (Math.floor(top / rowHeight / PAGE) - 1) * PAGE);
  const limit = (Math.ceil(height / rowHeight / PAGE) + 3) * PAGE;
  const { value } = useAnswer([version, offset, limit], async () => ({ offset, rows: await fetch(offset, limit) }));

  const asOneStop = useOneStop<HTMLUListElement>();
  return (
    <div class="virtual" ref={ref} onScroll={(event) => setScrolled(event.currentTarget.scrollTop)}>
      <ul aria-label={label} style={{ height: `${shown}px` }} {...asOneStop}>
        {value?.rows.slice(0, Math.max(0, total - value.offset)).map((row, nth) => {
          const index = value.offset + nth;
          return (
            <li
              key={index}
              aria-posinset={index + 1}
              aria-setsize={total}
              style={{ height: `${rowHeight}px`, top: `${index * rowHeight - top + scrolled}px` }}
            >
              {children(row, index)}
            </li>
          );
        })}
      </ul>
    </div>
  );
}
