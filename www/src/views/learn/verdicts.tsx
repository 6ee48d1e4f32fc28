import type { Switches, Verdict } from "../../engine/types";

export const VERDICTS: Record<Verdict, string> = {
  satisfied: "satisfied",
  violated: "violated",
  leftCold: "left at a cold step",
  unfinished: "unfinished",
  neverTriggered: "never triggered",
};

const SIGNS: Record<Verdict, string> = {
  satisfied: "✓",
  violated: "✗",
  leftCold: "↩",
  unfinished: "…",
  neverTriggered: "–",
};

/** In the order of a played trace's `flipped` verdicts, each with its words for off and on. */
export const SWITCHES: [name: keyof Switches, label: string, off: string, on: string][] = [
  ["existential", "Mode", "universal", "existential"],
  ["weak", "Out-of-turn events", "strict", "weak"],
  ["partial", "Order", "total", "partial"],
  ["mined", "Semantics", "LSC", "mined rule"],
];

export function describeSwitches(switches: Switches = {}) {
  return switches.mined ? "mined rule" : SWITCHES.map(([name, , off, on]) => (switches[name] ? on : off)).join(" · ");
}

export function VerdictBadge({ verdict }: { verdict: Verdict }) {
  return (
    <span class={`verdict ${verdict}`}>
      <span aria-hidden="true">{SIGNS[verdict]}</span> {VERDICTS[verdict]}
    </span>
  );
}
