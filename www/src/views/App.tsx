import { useEffect, useState } from "preact/hooks";
import { FIRST_EXAMPLE } from "../state/examples";
import { openExample, takeDrop, takePaste } from "../state/intake";
import { log, type OpenLog, refused } from "../state/log";
import { message } from "../state/message";
import { route, WITHOUT_LOG } from "../state/route";
import { beingShared } from "../state/sharing";
import { LinkButton } from "../ui/controls";
import { CheckView } from "./check/CheckView";
import { FirstScreen, isAtFirstScreen } from "./FirstScreen";
import { Header } from "./Header";
import { LogBar } from "./LogBar";
import { LearnView } from "./learn/LearnView";
import { PlayView } from "./learn/PlayView";
import { ReadView } from "./read/ReadView";
import { ResultsView } from "./results/ResultsView";
import { TracesView } from "./scenarios/TracesView";
import { ShareDialog } from "./share/ShareDialog";
import { SharedView } from "./share/SharedView";

/** The engine is fetched only once the first screen has had the network and the processor to itself. */
const FIRST_PAINT_MS = 400;

/** Takes files dropped anywhere, and text or files pasted outside a field. Returns whether files are being dragged. */
function useIntake() {
  const [isDragging, setDragging] = useState(false);
  useEffect(() => {
    const hasFiles = (event: DragEvent) => event.dataTransfer?.types.includes("Files") ?? false;
    document.ondragover = (event) => {
      if (hasFiles(event)) event.preventDefault();
      setDragging(hasFiles(event));
    };
    document.ondragleave = (event) => event.relatedTarget === null && setDragging(false);
    document.addEventListener("drop", (event) => {
      setDragging(false);
      if (!event.dataTransfer || !hasFiles(event)) return;
      event.preventDefault();
      takeDrop(event.dataTransfer);
    });
    document.addEventListener("paste", ({ target, clipboardData }) => {
      if (!clipboardData || (target instanceof Element && target.closest("input, textarea, dialog"))) return;
      takePaste(clipboardData);
    });
  }, []);
  return isDragging;
}

function LogView({ view, open }: { view: string; open: OpenLog }) {
  if (view === "check") return <CheckView key={open.id} open={open} />;
  if (view === "traces") return <TracesView key={open.id} open={open} />;
  const slot = view === "patterns" || view === "paths" ? view : "rules";
  return <ResultsView key={`${slot} ${open.id}`} slot={slot} open={open} />;
}

function Message() {
  const shown = message.value;
  if (!shown) return null;
  const dismiss = () => {
    message.value = undefined;
    refused.value = undefined;
  };
  return (
    <div class={`message ${shown.isError ? "error" : ""}`} role={shown.isError ? "alert" : "status"}>
      <span>
        {shown.text} {shown.action && <LinkButton onClick={shown.action.run}>{shown.action.label}</LinkButton>}
        {shown.isError && refused.value && !route.value.params.has("refused") && (
          <a href="#/read?refused=1">Choose how it is read</a>
        )}
      </span>
      <LinkButton onClick={dismiss}>Dismiss</LinkButton>
    </div>
  );
}

export function App() {
  const [{ view, rest }, open, isDragging] = [route.value, log.value, useIntake()];
  const needsLog = !WITHOUT_LOG.includes(view);
  useEffect(() => {
    if (!needsLog || log.peek()) return;
    const timer = setTimeout(
      () => openExample(FIRST_EXAMPLE, { quietly: true }),
      isAtFirstScreen() ? FIRST_PAINT_MS : 0,
    );
    return () => clearTimeout(timer);
  }, [needsLog]);

  // On a phone it is the window that scrolls.
  useEffect(() => {
    for (const scrolled of [window, document.querySelector("main")]) scrolled?.scrollTo(0, 0);
  }, [view, rest]);

  if (view === "embed") {
    return (
      <main class="embed">
        <SharedView payload={rest} isEmbedded />
      </main>
    );
  }
  return (
    <>
      <Header />
      <LogBar isShown={needsLog} />
      <Message />
      <main>
        {isAtFirstScreen() && <FirstScreen />}
        {view === "learn" && <LearnView name={rest} />}
        {view === "play" && <PlayView />}
        {view === "s" && <SharedView key={rest} payload={rest} />}
        {view === "read" && <ReadView />}
        {needsLog && view !== "read" && open && <LogView view={view} open={open} />}
        {needsLog && !open && !isAtFirstScreen() && <h1 class="empty">Drop a log here to see its rules.</h1>}
      </main>
      {beingShared.value && <ShareDialog {...beingShared.value} />}
      {isDragging && <div class="drop">Drop to open. It stays in this browser.</div>}
    </>
  );
}
