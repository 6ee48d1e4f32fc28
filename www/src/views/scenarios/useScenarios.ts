import type { Calls } from "../../engine/client";
import { type ScenarioList, type ScenarioQuery, USUAL_DETAIL } from "../../engine/types";
import { numberParam } from "../../state/route";
import { useAnswer } from "../../ui/hooks";

export const MOST_DETAIL = 5;

export interface Mined extends ScenarioList {
  /** What gave it, which names it to the worker. */
  query: ScenarioQuery;
}

export const chosenDetail = () => Math.min(MOST_DETAIL, numberParam("detail") || USUAL_DETAIL);

/** The scenarios at the address's detail: a first look, and then the final ones. The last stay until the next are in. */
export function useScenarios(calls: Calls, isWanted: boolean, attempt = 0) {
  const detail = chosenDetail();
  const ask = (query: ScenarioQuery) =>
    isWanted ? calls.scenarios(query).then((list): Mined => ({ ...list, query })) : undefined;
  const first = useAnswer([detail, isWanted, attempt], () => ask({ detail, quick: true }));
  const final = useAnswer([detail, isWanted, attempt], () => ask({ detail, quick: false }));
  const isFinal = final.value?.query.detail === detail;
  const hasFirst = first.value?.query.detail === detail;
  // A first look that more search cannot better is not drawn a second time.
  const isSame = hasFirst && first.value?.isSettled;
  const mined = isSame || (hasFirst && !isFinal) ? first.value : (final.value ?? first.value);
  return {
    mined,
    isFinal: Boolean(isSame || isFinal),
    error: isSame || isFinal ? undefined : (final.error ?? first.error),
  };
}
