import { loader, parse, type TooltipHandler, View } from "vega";
import { expressionInterpreter } from "vega-interpreter";
import { type Config, compile, type TopLevelSpec } from "vega-lite";

const lightTheme = {
  surface: "#ffffff",
  text: "#1e1d1a",
  muted: "#635f57",
  line: "#ebe8e2",
  series: [
    "#17867b",
    "#d9822b",
    "#4a72c4",
    "#c4506a",
    "#8a63bf",
    "#7d9b32",
    "#3aa6cf",
    "#96684a",
    "#c9a417",
    "#7c7f87",
  ],
};

const darkTheme: typeof lightTheme = {
  surface: "#1f1f1d",
  text: "#ebe9e4",
  muted: "#a6a299",
  line: "#302f2c",
  series: [
    "#4fbdaf",
    "#f0a355",
    "#7fa1ea",
    "#e9839a",
    "#b497e3",
    "#a9c65e",
    "#6ccaec",
    "#c29878",
    "#e6c94f",
    "#a3a6ae",
  ],
};

function configOf({ surface, text, muted, line, series }: typeof lightTheme): Config {
  const guide = {
    labelColor: muted,
    labelFontSize: 11,
    titleColor: muted,
    titleFontSize: 12,
    titleFontWeight: 500,
  } as const;
  return {
    font: "Inter, system-ui, sans-serif",
    background: surface,
    view: { stroke: null },
    mark: { color: series[0] },
    text: { color: text },
    bar: { cornerRadiusEnd: 2 },
    title: { color: text, subtitleColor: muted, fontSize: 13, fontWeight: 600, anchor: "start", offset: 12 },
    axis: { ...guide, domainColor: line, tickColor: line, gridColor: line, labelPadding: 4, titlePadding: 10 },
    axisTemporal: { grid: false },
    axisQuantitative: { tickCount: 6 },
    scale: { barBandPaddingInner: 0.25 },
    legend: guide,
    header: guide,
    range: { category: series },
  };
}

/** A chart holds its own data, so anything that it asks to load is refused. */
function closedLoader() {
  const refuse = () => Promise.reject(new Error("A chart may not load anything."));
  return Object.assign(loader(), { load: refuse, sanitize: refuse });
}

interface DrawOptions {
  width: number;
  dark: boolean;
  tooltip: TooltipHandler;
}

/** Expressions are interpreted, not compiled, because the content security policy has no unsafe-eval. */
export function draw(container: HTMLElement, spec: object, { width, dark, tooltip }: DrawOptions) {
  const sized = { ...structuredClone(spec), width, autosize: { type: "fit-x", contains: "padding" } };
  const config = configOf(dark ? darkTheme : lightTheme);
  const compiled = compile(sized as TopLevelSpec, { config }).spec;
  return new View(parse(compiled, undefined, { ast: true }), {
    expr: expressionInterpreter,
    loader: closedLoader(),
    renderer: "svg",
    hover: true,
    container,
    tooltip,
  });
}
