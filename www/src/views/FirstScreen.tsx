// The opening example as the build mined it. It stands in until the engine has arrived and drawn the same.

import { effect, signal } from "@preact/signals";
import mined from "../../pkg/first-screen.json";
import type { Drawn, ScenarioList, Summary } from "../engine/types";
import { log, nameOf, opening } from "../state/log";
import { message } from "../state/message";
import { theme } from "../state/preferences";
import { address, route } from "../state/route";
import { onShow } from "../state/sharing";
import { Picture } from "../ui/Picture";
import { Sentence } from "./results/ChartPane";
import { ScenarioRows } from "./scenarios/ScenarioRows";

export const first = mined as unknown as {
  summary: Summary;
  list: ScenarioList;
  light: Drawn;
  dark: Drawn;
  narrow: Record<"light" | "dark", string>;
};

const isPast = signal(false);
effect(() => {
  const name = opening.value?.name ?? (log.value && nameOf(log.value.files));
  const isOtherLog = name !== undefined && name !== first.summary.files[0];
  if (onShow.value || isOtherLog || route.value.view !== "rules" || (message.value && log.value)) isPast.value = true;
});

export const isAtFirstScreen = () => !isPast.value;

export function FirstScreen() {
  const colours = theme.value === "dark" ? "dark" : "light";
  const drawn = { ...first[colours], ...(innerWidth < 800 && { svg: first.narrow[colours] }) };
  return (
    <div class="panes first-screen">
      <section class="list" aria-label="The example's scenarios">
        <div class="padded head quiet">Starting…</div>
        <div class="overview">
          <ScenarioRows
            list={first.list}
            isBusy={false}
            current={0}
            href={(scenario) => address("rules", { scenario })}
          />
        </div>
      </section>
      <div class="stage outline">
        <Sentence text={drawn.sentence} />
        <p class="counts">{drawn.counts}</p>
        <Picture svg={drawn.svg} label="The example's chart" hasZoom={false} />
      </div>
    </div>
  );
}
