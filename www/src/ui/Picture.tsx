import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { largeType } from "../state/preferences";
import { useSize } from "./hooks";

/** A picture shrinks to fit by itself only until its text, of 13 px, has 12. */
const LEAST_READABLE = 12 / 13;

interface Props {
  /** Markup from the engine, which escapes every text in it. */
  svg: string;
  label: string;
  /** Called with the number of a box that was chosen. */
  onNode?: (node: number) => void;
  /** The box that is marked as chosen. */
  node?: number;
  /** A step to bring into view. */
  step?: number;
  hasZoom?: boolean;
  children?: ComponentChildren;
}

/** An SVG that can be zoomed and panned, with its lifeline heads staying in view. */
export function Picture({ svg, label, onNode, node, step, hasZoom = true, children }: Props) {
  const [ref, { width }] = useSize<HTMLDivElement>();
  const [zoom, setZoom] = useState<number | "fit" | undefined>(undefined);
  const drag = useRef<{ x: number; y: number } | undefined>(undefined);
  const [, ownWidth = "1", ownHeight = "1"] = /width="(\d+)" height="(\d+)"/.exec(svg) ?? [];
  const largest = largeType.value ? 1.6 : 1.15;
  const fitting = Math.min(largest, (width - 2) / Number(ownWidth));
  const scale = typeof zoom === "number" ? zoom : Math.max(fitting, zoom === "fit" ? 0.05 : LEAST_READABLE);
  const zoomBy = (factor: number) => setZoom(Math.min(4, Math.max(0.1, scale * factor)));

  const pinHeads = () =>
    ref.current
      ?.querySelector('[data-part="heads"]')
      ?.setAttribute("transform", `translate(0 ${ref.current.scrollTop / scale})`);
  useLayoutEffect(() => {
    Object.assign(ref.current?.querySelector("svg")?.style ?? {}, {
      width: `${Number(ownWidth) * scale}px`,
      height: `${Number(ownHeight) * scale}px`,
    });
    for (const box of ref.current?.querySelectorAll(`[data-node][aria-current], [data-node="${node}"]`) ?? [])
      box.ariaCurrent = box.getAttribute("data-node") === String(node) ? "true" : null;
    pinHeads();
  });
  // When the picture is drawn anew, the keyboard stays where it was.
  const focused = ref.current?.querySelector("[data-node]:focus")?.getAttribute("data-node");
  useLayoutEffect(() => {
    ref.current?.querySelector<SVGElement>(`[data-node="${focused}"]`)?.focus({ preventScroll: true });
  }, [svg]);
  useLayoutEffect(() => {
    const [frame, row] = [ref.current, ref.current?.querySelector(`[data-step="${step}"]`)?.getBoundingClientRect()];
    const box = frame?.getBoundingClientRect();
    const heads = frame?.querySelector('[data-part="heads"]')?.getBoundingClientRect().height ?? 0;
    if (frame && box && row && (row.bottom > box.bottom || row.top < box.top + heads))
      frame.scrollTop += row.top - box.top - (box.height + heads) / 2;
  }, [step, svg, width]);

  const choose = (event: Event) => {
    const chosen = (event.target as Element).closest("[data-node]")?.getAttribute("data-node");
    if (!chosen) return;
    event.preventDefault();
    onNode?.(Number(chosen));
  };
  const pan = (event: PointerEvent) => {
    const [from, to] = [
      drag.current,
      event.buttons === 1 && event.pointerType === "mouse" ? { x: event.clientX, y: event.clientY } : undefined,
    ];
    if (from && to && (event.target as Element).closest("svg")) ref.current?.scrollBy(from.x - to.x, from.y - to.y);
    drag.current = to;
  };
  const onWheel = (event: WheelEvent) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoomBy(event.deltaY < 0 ? 1.1 : 1 / 1.1);
  };
  return (
    <div class="picture">
      <section
        class="canvas"
        ref={ref}
        aria-label={label}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard
        tabIndex={0}
        onScroll={pinHeads}
        onPointerMove={pan}
        onWheel={onWheel}
        onClick={choose}
        onKeyDown={(event) => ["Enter", " "].includes(event.key) && choose(event)}
        dangerouslySetInnerHTML={{ __html: svg }}
      />
      {hasZoom && (
        <div class="toolbar">
          <div class="row">
            <button type="button" aria-label="Zoom out" onClick={() => zoomBy(0.8)}>
              −
            </button>
            <button type="button" aria-label="Zoom in" onClick={() => zoomBy(1.25)}>
              +
            </button>
            <button type="button" onClick={() => setZoom("fit")}>
              Fit
            </button>
          </div>
          <div class="row">{children}</div>
        </div>
      )}
    </div>
  );
}
