import { loader, mergeConfig, parse, type TooltipHandler, View } from "vega";
import { expressionInterpreter } from "vega-interpreter";
import { type Config, compile, type TopLevelSpec } from "vega-lite";
import theme from "../../../../internal/charting/theme.json";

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

const leastPanelWidth = 220;

/** Vega-Lite cannot fit small multiples to a width. This picks their columns, and `show` then widens them. */
function sizedTo(width: number, spec: Record<string, unknown>) {
  if (!spec.facet) return { ...spec, width, autosize: { type: "fit-x", contains: "padding" } };
  const columns = Math.max(1, Math.min(Number(spec.columns), Math.floor(width / leastPanelWidth)));
  return { ...spec, columns };
}

/** Expressions are interpreted, not compiled, because the content security policy has no unsafe-eval. */
export function draw(container: HTMLElement, spec: object, { width, dark, tooltip }: DrawOptions) {
  const sized = sizedTo(width, { ...structuredClone(spec) });
  const config = mergeConfig(theme.shared as object, dark ? theme.dark : theme.light) as Config;
  const compiled = compile(sized as TopLevelSpec, { config }).spec;
  const view = new View(parse(compiled, undefined, { ast: true }), {
    expr: expressionInterpreter,
    loader: closedLoader(),
    renderer: "svg",
    hover: true,
    container,
    tooltip,
  });

  async function show() {
    await view.runAsync();
    if (!("columns" in sized)) return;
    // Twice, as labels that overhang a panel change with its width.
    for (let pass = 0; pass < 2; pass++) {
      const spare = width - Number(container.querySelector("svg")?.getAttribute("width") ?? width);
      const panel = view.signal("child_width") + Math.floor(spare / sized.columns);
      await view.signal("child_width", Math.max(panel, 80)).resize().runAsync();
    }
  }
  return { view, show };
}
