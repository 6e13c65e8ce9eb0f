import { ArrowUp, ChartColumn, Code2, Database, Lock, Paperclip, Scale, Square, X, Zap } from "lucide-react";
import { useState } from "react";
import { Button, IconButton } from "../design/Button";
import { Options } from "../design/Field";
import { DropTarget, FilePicker } from "../design/FilePicker";
import { Badge, ErrorNotice, Notice } from "../design/Notice";
import { useAction } from "../design/useAction";
import { holdsTables, UploadDialog } from "../uploads/UploadDialog";
import { useCompletions } from "./Completions";
import { OwnCode } from "./OwnCode";
import { useDraft, useSwitches } from "./preferences";
import type { Asker } from "./useAsk";

function SourcePicker({ asker: { sources, source, choose } }: { asker: Asker }) {
  if (!sources.data?.length) return null;
  return (
    <label className="source-picker" title={source?.private ? "Private: its values never reach the model" : undefined}>
      {source?.private ? <Lock aria-hidden /> : <Database aria-hidden />}
      <select aria-label="Source" value={source?.name ?? ""} onChange={(event) => choose(event.target.value)}>
        {!source && (
          <option value="" disabled>
            Choose a source
          </option>
        )}
        <Options values={sources.data.map(({ name }) => name)} />
      </select>
    </label>
  );
}

interface ComposerProps {
  asker: Asker;
  placeholder: string;
  /** Given while a run is active, when Stop takes the place of Ask. */
  onStop?: () => void;
  stopping?: boolean;
}

export function Composer({ asker, placeholder, onStop, stopping = false }: ComposerProps) {
  const { text: question, setText: setQuestion, clear } = useDraft(asker.conversationId ?? "new");
  const [files, setFiles] = useState<File[]>([]);
  const { options, toggleChart, toggleThorough } = useSwitches();
  const [writingCode, setWritingCode] = useState(false);
  const [dropped, setDropped] = useState<File[]>();
  const completions = useCompletions(asker.source?.name, question, setQuestion);
  const send = useAction({
    meta: { inlineError: true },
    mutationFn: (text: string) => asker.ask({ question: text.trim(), ...options }, files),
    onSuccess(_, text) {
      clear(text);
      setFiles([]);
    },
  });
  const addFiles = (added: File[]) =>
    setFiles([...new Map([...files, ...added].map((file) => [file.name, file])).values()]);

  return (
    <div className="stack tight">
      <ErrorNotice error={send.error} />
      {asker.removedSource && (
        <Notice tone="warning">
          The source of this conversation, {asker.removedSource}, was removed. Choose another to go on with its data.
        </Notice>
      )}
      <form
        className="card composer"
        onSubmit={(event) => {
          event.preventDefault();
          if (question.trim() && !onStop) send.mutate(question);
        }}
      >
        {files.length > 0 && (
          <ul className="row wrap" aria-label="Attachments">
            {files.map((file) => (
              <li key={file.name} className="attachment">
                <span className="clip">{file.name}</span>
                <IconButton
                  label={`Remove ${file.name}`}
                  icon={X}
                  onClick={() => setFiles(files.filter((f) => f !== file))}
                />
              </li>
            ))}
          </ul>
        )}
        <textarea
          aria-label="Question"
          placeholder={placeholder}
          value={question}
          rows={1}
          // biome-ignore lint/a11y/noAutofocus: asking is what the page is for. On a phone it would raise the keyboard.
          autoFocus={matchMedia("(pointer: fine)").matches}
          onChange={(event) => setQuestion(event.target.value)}
          {...completions.box}
        />
        {completions.list}
        <div className="composer-tools">
          <SourcePicker asker={asker} />
          <Button variant="quiet" icon={ChartColumn} aria-pressed={options.chart} onClick={toggleChart}>
            <span className="wide-only">Chart</span>
          </Button>
          <Button
            variant="quiet"
            icon={Scale}
            title="Try several plans and vote on their results. Slower."
            aria-pressed={options.effort === "thorough"}
            onClick={toggleThorough}
          >
            <span className="wide-only">Thorough</span>
          </Button>
          <span className="grow" />
          {completions.needsNoModel && (
            <Badge tone="good" title="Every word is a metric, a dimension, a value or a period">
              <Zap aria-hidden /> <span className="wide-only">No model needed</span>
            </Badge>
          )}
          <IconButton label="Write SQL or Python" icon={Code2} onClick={() => setWritingCode(true)} />
          <FilePicker label="Files to attach" multiple onFiles={addFiles}>
            {(open) => <IconButton label="Attach files" icon={Paperclip} onClick={open} />}
          </FilePicker>
          {onStop ? (
            <Button key="stop" icon={Square} busy={stopping} onClick={onStop}>
              Stop
            </Button>
          ) : (
            <Button type="submit" variant="primary" icon={ArrowUp} busy={send.isPending} disabled={!question.trim()}>
              Ask
            </Button>
          )}
        </div>
      </form>
      <DropTarget
        title="Drop files here"
        onFiles={(added) => (added.every(holdsTables) ? setDropped(added) : addFiles(added))}
      >
        Spreadsheets and data files can become tables. Other files are attached to your message.
      </DropTarget>
      {dropped && (
        <UploadDialog
          files={dropped}
          onClose={() => setDropped(undefined)}
          onAttach={() => {
            addFiles(dropped);
            setDropped(undefined);
          }}
        />
      )}
      {writingCode && <OwnCode asker={asker} onClose={() => setWritingCode(false)} />}
    </div>
  );
}
