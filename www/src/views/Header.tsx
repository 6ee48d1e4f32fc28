import { useRef, useState } from "preact/hooks";
import { EXAMPLES } from "../state/examples";
import { openExample, takeFiles, takeText } from "../state/intake";
import { chosenTheme, largeType, showTerms } from "../state/preferences";
import { route } from "../state/route";
import { beingShared, onShow } from "../state/sharing";
import { Check, chooseFiles, Dialog, Menu, MenuItem, Select, TextField } from "../ui/controls";

const VIEWS = {
  rules: "Rules",
  traces: "Traces",
  paths: "Paths",
  patterns: "Patterns",
  check: "Check",
  learn: "Learn",
};

function PasteDialog({ onClose }: { onClose: () => void }) {
  const [text, setText] = useState("");
  const open = () => {
    onClose();
    takeText(text);
  };
  return (
    <Dialog title="Paste a log" onClose={onClose}>
      <TextField
        label="Any log, or one trace on each line"
        value={text}
        onInput={setText}
        rows={12}
        placeholder={"lock read unlock\nlock write unlock"}
        isCode
      />
      <button type="button" class="primary" disabled={!text.trim()} onClick={open}>
        Show its rules
      </button>
    </Dialog>
  );
}

export function Header() {
  const [input, [isPasting, setPasting]] = [useRef<HTMLInputElement>(null), useState(false)];
  const current = route.value.view === "play" ? "learn" : route.value.view;
  const onChosen = ({ currentTarget }: { currentTarget: HTMLInputElement }) => {
    const files = [...(currentTarget.files ?? [])];
    // So that choosing the same file again is a change.
    currentTarget.value = "";
    if (files.length > 0) takeFiles(files);
  };
  const takeFolder = (files: File[]) => takeFiles(files.filter((file) => !/\/\./.test(file.webkitRelativePath)));
  return (
    <header>
      <a class="brand" href="#/rules">
        Tracelore
      </a>
      <nav aria-label="Views">
        {Object.entries(VIEWS).map(([view, name]) => (
          <a key={view} href={`#/${view}`} aria-current={view === current ? "page" : undefined}>
            {name}
          </a>
        ))}
      </nav>
      <div class="row actions">
        <input
          ref={input}
          type="file"
          multiple
          class="unseen"
          tabIndex={-1}
          aria-label="Log files"
          onChange={onChosen}
        />
        <button type="button" onClick={() => input.current?.click()}>
          Open<span class="roomy"> or drop a log</span>
        </button>
        <Menu label="Examples">
          {EXAMPLES.map((example) => (
            <MenuItem key={example.file} onClick={() => openExample(example)}>
              {example.title}
              <small>{example.about}</small>
            </MenuItem>
          ))}
          <hr />
          <MenuItem onClick={() => setPasting(true)}>Paste a log…</MenuItem>
          <MenuItem onClick={() => chooseFiles(takeFolder, { webkitdirectory: true })}>Open a folder…</MenuItem>
        </Menu>
        <Menu label="Display">
          <div class="stack padded">
            <Select
              label="Theme"
              value={chosenTheme.value}
              options={[
                ["system", "As the system"],
                ["light", "Light"],
                ["dark", "Dark"],
              ]}
              onChange={(value) => {
                chosenTheme.value = value;
              }}
            />
            <Check
              checked={largeType.value}
              onChange={(value) => {
                largeType.value = value;
              }}
            >
              Large type, for projectors
            </Check>
            <Check
              checked={showTerms.value}
              onChange={(value) => {
                showTerms.value = value;
              }}
            >
              Show the papers' terms
            </Check>
          </div>
        </Menu>
        <button
          type="button"
          class="primary"
          disabled={!onShow.value}
          onClick={() => {
            beingShared.value = onShow.value;
          }}
        >
          Share
        </button>
      </div>
      {isPasting && <PasteDialog onClose={() => setPasting(false)} />}
    </header>
  );
}
