import { useMutation } from "@tanstack/react-query";
import { ImageDown } from "lucide-react";
import { type ReactNode, type RefObject, useEffect, useEffectEvent, useRef, useState } from "react";
import type { Item, View } from "vega";
import { Menu, MenuItem } from "../design/Menu";
import { ErrorNotice } from "../design/Notice";
import { useDark } from "../design/theme";
import { saveBlob } from "../values/save";
import "./chart.css";

interface Tip {
  x: number;
  y: number;
  value: unknown;
}

function useWidth(ref: RefObject<HTMLElement | null>) {
  const [width, setWidth] = useState(0);
  useEffect(() => {
    // Steps of 8 pixels keep a window resize from redrawing at every frame.
    const observer = new ResizeObserver(([entry]) => setWidth(Math.floor((entry?.contentRect.width ?? 0) / 8) * 8));
    if (ref.current) observer.observe(ref.current);
    return () => observer.disconnect();
  }, [ref]);
  return width;
}

function Tooltip({ x, y, value }: Tip) {
  const entries = typeof value === "object" && value ? Object.entries(value) : [["Value", value] as const];
  const side = x > window.innerWidth / 2 ? { right: window.innerWidth - x + 12 } : { left: x + 12 };
  return (
    <div className="chart-tip" role="tooltip" style={{ top: y + 12, ...side }}>
      {entries.map(([name, text]) => (
        <div key={name}>
          <span className="muted">{name}</span>
          {String(text)}
        </div>
      ))}
    </div>
  );
}

async function imageOf(view: View, format: "png" | "svg") {
  if (format === "svg") return new Blob([await view.toSVG()], { type: "image/svg+xml" });
  const canvas = await view.toCanvas(2);
  return new Promise<Blob>((resolve, reject) =>
    canvas.toBlob((blob) => (blob ? resolve(blob) : reject(new Error("The chart is too large for a PNG.")))),
  );
}

export interface ChartProps {
  spec: object;
  name: string;
  /** What the chart leaves out. */
  note?: string;
  /** Called with the x of a point that is clicked. A time is in milliseconds. */
  onPoint?: (x: unknown) => void;
  /** Stands under the bar. */
  panel?: ReactNode;
  /** They go in the bar, before the export menu. */
  children?: ReactNode;
}

/** Draws a Vega-Lite spec. */
export function Chart({ spec, name, note, onPoint, panel, children }: ChartProps) {
  const container = useRef<HTMLElement>(null);
  const [view, setView] = useState<View>();
  const [tip, setTip] = useState<Tip>();
  const [error, setError] = useState<Error>();
  const width = useWidth(container);
  const dark = useDark();
  const save = useMutation({
    mutationFn: async (format: "png" | "svg") => view && saveBlob(`${name}.${format}`, await imageOf(view, format)),
  });

  const clicked = useEffectEvent((item?: Item | null) => {
    if (item?.mark.marktype !== "symbol" || !onPoint) return;
    setTip(undefined);
    onPoint(item.datum.x);
  });

  useEffect(() => {
    if (width === 0) return;
    let drawn: View | undefined;
    let current = true;
    // Vega measures text, so the font must be there first.
    Promise.all([import("./draw"), document.fonts.ready])
      .then(async ([{ draw }]) => {
        if (!current || !container.current) return;
        const { view, show } = draw(container.current, spec, {
          width,
          dark,
          tooltip: (_handler, event, _item, value) =>
            setTip(value ? { x: event.clientX, y: event.clientY, value } : undefined),
        });
        drawn = view.addEventListener("click", (_event, item) => clicked(item));
        await show();
        setView(view);
        setError(undefined);
      })
      .catch((cause: Error) => setError(new Error(`The chart could not be drawn: ${cause.message}`)));
    return () => {
      current = false;
      drawn?.finalize();
    };
  }, [spec, width, dark]);

  return (
    <div>
      <ErrorNotice error={error} />
      <figure
        ref={container}
        className="chart"
        aria-label={`Chart of ${name}`}
        onPointerLeave={() => setTip(undefined)}
      />
      {note && <p className="chart-note muted small">{note}</p>}
      <div className="card-bar">
        {children}
        <span className="grow" />
        <Menu label="Export" icon={ImageDown} showLabel>
          <MenuItem onClick={() => save.mutate("png")}>PNG image</MenuItem>
          <MenuItem onClick={() => save.mutate("svg")}>SVG image</MenuItem>
        </Menu>
      </div>
      {panel}
      {tip && <Tooltip {...tip} />}
    </div>
  );
}
