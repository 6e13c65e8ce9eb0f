import { ArrowDown, ArrowUp, Settings2, X } from "lucide-react";
import { type DragEvent, useState } from "react";
import type { Values } from "../analyses/ParameterForm";
import { ApiError, refresh } from "../api/client";
import { MenuItem } from "../design/Menu";
import { toast } from "../design/Toast";
import { Edge, Grip, type Width } from "./handles";
import { Part } from "./Part";
import { PartSettings } from "./PartDialogs";
import type { Item, Report } from "./reports";
import type { Edit } from "./useEditedReport";
import { argumentsOf } from "./usePartRun";

/** Keys that follow a part when it is moved or resized, so that it does not run again. */
function keysOf(items: Item[]) {
  const kinds = items.map(({ analysis, title, params }) => JSON.stringify([analysis, title || "", params ?? {}]));
  return kinds.map((kind, index) => kind + kinds.slice(0, index).filter((other) => other === kind).length);
}

interface PartsProps {
  report: Report;
  filters: Values;
  round: number;
  edit: Edit;
}

/** A report's grid. For those who may change the report, each move and resize is saved at once. */
export function Parts({ report, filters, round, edit }: PartsProps) {
  const { items, can_change: editable } = report;
  const [drag, setDrag] = useState<{ from: number; to: number }>();
  const [resizing, setResizing] = useState<{ index: number; width: Width }>();
  const [adjusting, setAdjusting] = useState<number>();
  const [said, setSaid] = useState("");
  const keys = keysOf(items);
  const adjusted = adjusting === undefined ? undefined : items[adjusting];

  function arrange(next: Item[]) {
    edit({ items: next }).catch((refusal: Error) => {
      const overtaken = refusal instanceof ApiError && refusal.status === 412;
      toast(overtaken ? "Someone else changed this report first. This is their version." : refusal.message);
      void refresh("report");
    });
  }
  function move(from: number, to: number) {
    const item = items[from];
    if (!item || !items[to] || from === to) return;
    arrange(items.toSpliced(from, 1).toSpliced(to, 0, item));
    setSaid(`${item.heading} is now part ${to + 1} of ${items.length}.`);
  }
  function dropTarget(index: number) {
    if (!drag) return {};
    return {
      "data-drop": drag.to === index && drag.from !== index && (index < drag.from ? "before" : "after"),
      onDragOver(event: DragEvent) {
        event.preventDefault();
        if (drag.to !== index) setDrag({ ...drag, to: index });
      },
      onDrop(event: DragEvent) {
        event.preventDefault();
        move(drag.from, index);
        setDrag(undefined);
      },
    };
  }
  const gripOf = (item: Item, index: number) => (
    <Grip
      heading={item.heading}
      onStep={(by) => move(index, index + by)}
      onDragStart={({ currentTarget: grip, dataTransfer }) => {
        dataTransfer.effectAllowed = "move";
        dataTransfer.setData("text/plain", item.heading);
        dataTransfer.setDragImage(grip.parentElement ?? grip, 16, 16);
        setDrag({ from: index, to: index });
      }}
      onDragEnd={() => setDrag(undefined)}
    />
  );
  const menuOf = (index: number) => (
    <>
      <MenuItem icon={Settings2} onClick={() => setAdjusting(index)}>
        Title, width and values…
      </MenuItem>
      {index > 0 && (
        <MenuItem icon={ArrowUp} onClick={() => move(index, index - 1)}>
          Move earlier
        </MenuItem>
      )}
      {index < items.length - 1 && (
        <MenuItem icon={ArrowDown} onClick={() => move(index, index + 1)}>
          Move later
        </MenuItem>
      )}
      <MenuItem icon={X} onClick={() => arrange(items.toSpliced(index, 1))}>
        Take off this report
      </MenuItem>
    </>
  );
  return (
    <>
      <ol className="parts" aria-label="Parts">
        {items.map((item, index) => (
          <li
            key={keys[index]}
            data-width={resizing?.index === index ? resizing.width : item.width}
            {...dropTarget(index)}
          >
            <Part
              item={item}
              params={argumentsOf(item, report, filters)}
              round={round}
              grip={editable && gripOf(item, index)}
            >
              {editable && menuOf(index)}
            </Part>
            {editable && (
              <Edge
                heading={item.heading}
                width={item.width}
                onPreview={(width) => setResizing(width && { index, width })}
                onResize={(width) => arrange(items.with(index, { ...item, width }))}
              />
            )}
          </li>
        ))}
      </ol>
      <p className="visually-hidden" aria-live="polite">
        {said}
      </p>
      {adjusted && (
        <PartSettings
          item={adjusted}
          onSave={(next, overwrite) =>
            edit({ items: items.map((item) => (item === adjusted ? next : item)) }, overwrite)
          }
          onClose={() => setAdjusting(undefined)}
        />
      )}
    </>
  );
}
