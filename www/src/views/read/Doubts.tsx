// What makes a reading unsure, with the other readings one click away.

import type { Alternative } from "../../engine/types";
import { changeReading, type OpenLog } from "../../state/log";

export function Doubts({ open }: { open: OpenLog }) {
  const { notices, doubts, alternatives } = open.summary;
  if (doubts === 0) return null;
  const choice = ({ title, settings }: Alternative) => (
    <button key={title} type="button" onClick={() => changeReading(open, settings)}>
      {title}
    </button>
  );
  return (
    <div class="warning doubts" role="status">
      <p>
        <strong>This reading is unsure.</strong> {notices.slice(0, doubts).join(" ")}
      </p>
      {alternatives.length > 0 && <div class="row wrap">Try instead: {alternatives.map(choice)}</div>}
    </div>
  );
}
