import { GripVertical } from "lucide-react";
import { type ComponentProps, type KeyboardEvent, type PointerEvent, useRef } from "react";
import { IconButton } from "../design/Button";
import type { Item } from "./reports";

export type Width = Item["width"];

export const widths: Width[] = [4, 6, 8, 12];
export const widthNames = { 4: "A third", 6: "Half", 8: "Two thirds", 12: "Full width" };

/** Calls `step` with -1 or 1 for an arrow key. */
function onArrow(steps: Record<string, number>, step: (by: number) => void) {
  return (event: KeyboardEvent) => {
    const by = steps[event.key];
    if (!by) return;
    event.preventDefault();
    step(by);
  };
}

type GripProps = { heading: string; onStep: (by: number) => void } & Pick<
  ComponentProps<"button">,
  "onDragStart" | "onDragEnd"
>;

export function Grip({ heading, onStep, ...dragging }: GripProps) {
  return (
    <IconButton
      className="grip"
      label={`Move ${heading}`}
      title="Drag it, or use the arrow keys"
      icon={GripVertical}
      draggable
      onKeyDown={onArrow({ ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }, onStep)}
      {...dragging}
    />
  );
}

interface EdgeProps {
  heading: string;
  width: Width;
  /** The width under the pointer during a drag, and undefined after it. */
  onPreview: (width?: Width) => void;
  onResize: (width: Width) => void;
}

/** A part's right edge. */
export function Edge({ heading, width, onPreview, onResize }: EdgeProps) {
  const drag = useRef<{ x: number; twelfth: number }>(undefined);
  function widthAt({ clientX }: PointerEvent) {
    const wanted = width + (drag.current ? (clientX - drag.current.x) / drag.current.twelfth : 0);
    return widths.reduce((best, next) => (Math.abs(next - wanted) < Math.abs(best - wanted) ? next : best));
  }
  function resize(next: Width | undefined) {
    if (next && next !== width) onResize(next);
  }
  return (
    <div
      className="edge"
      role="slider"
      tabIndex={0}
      title="Drag it, or use the arrow keys"
      aria-label={`Width of ${heading}`}
      aria-valuemin={4}
      aria-valuemax={12}
      aria-valuenow={width}
      aria-valuetext={widthNames[width]}
      onKeyDown={onArrow({ ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 }, (by) =>
        resize(widths[widths.indexOf(width) + by]),
      )}
      onPointerDown={({ currentTarget: edge, clientX, pointerId }) => {
        edge.setPointerCapture(pointerId);
        drag.current = { x: clientX, twelfth: (edge.parentElement?.offsetWidth ?? width) / width };
      }}
      onPointerMove={(event) => drag.current && onPreview(widthAt(event))}
      onPointerUp={(event) => resize(widthAt(event))}
      onLostPointerCapture={() => {
        drag.current = undefined;
        onPreview(undefined);
      }}
    />
  );
}
