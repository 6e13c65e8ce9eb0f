import { loader, mergeConfig, parse, type TooltipHandler, View } from "vega";
import { expressionInterpreter } from "vega-interpreter";
import { type Config, compile, type TopLevelSpec } from "vega-lite";
import theme from "./theme.json";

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
  const config = mergeConfig(theme.shared as object, dark ? theme.dark : theme.light) as Config;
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
