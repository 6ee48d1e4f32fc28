export type * from "../../pkg/tracelore.js";

/** Each view keeps its own search. */
export type Slot = "rules" | "patterns" | "paths";

/** A rule's text, and whether it is to be counted as a path. */
export interface RuleQuestion {
  rule: string;
  isPath: boolean;
}
