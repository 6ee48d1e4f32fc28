import type { Claim, Scenario } from "../../pkg/tracelore.js";

export type * from "../../pkg/tracelore.js";

/** Each view keeps its own search. */
export type Slot = "rules" | "patterns" | "paths";

/** Which of a worker's logs. It has a second only to compare them. */
export type Side = 0 | 1;

/** What to hold against a log: a rule's text, a scenario, or a rule of the last check by its place there. */
export type RuleQuestion = { side?: Side } & (
  | { rule: string; claim: Claim }
  | { scenario: Scenario }
  | { checkedRule: number /** Tells one check from the next. */; check: number }
);
