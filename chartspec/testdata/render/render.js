// Reads a Vega-Lite spec a line, checks it against the official schema, draws it with the UI's theme,
// and answers with a line that says what was drawn.
import { createRequire } from "node:module";
import { createInterface } from "node:readline";
import Ajv from "ajv";
import * as vega from "vega";
import { expressionInterpreter } from "vega-interpreter";
import { compile } from "vega-lite";

const theme = createRequire(import.meta.url)("../../../internal/charting/theme.json");
const config = vega.mergeConfig(theme.shared, theme.light);
const schema = createRequire(import.meta.url)("vega-lite/vega-lite-schema.json");
const validate = new Ajv({ strict: false, validateFormats: false, code: { optimize: false } }).compile(schema);

function collect(mark, drawn, axis) {
  for (const item of mark.items) {
    if (mark.marktype === "group") {
      const side = mark.role === "axis" ? (item.orient === "bottom" ? "x" : "y") : axis;
      for (const child of item.items) collect(child, drawn, side);
    } else if (mark.role === "mark") {
      const { x, y, x2, y2, width, height, text, tooltip, defined, opacity } = item;
      drawn.marks.push({ type: mark.marktype, x, y, x2, y2, width, height, text, tooltip, gap: defined === false, hidden: opacity === 0 });
    } else if (mark.marktype === "text" && item.opacity !== 0) {
      const role = axis ? mark.role.replace("axis", axis) : mark.role;
      drawn.text[role] = [...(drawn.text[role] ?? []), String(item.text)];
    }
  }
}

async function render(spec) {
  const drawn = { problems: [], marks: [], text: {} };
  if (!validate(spec)) drawn.problems.push(JSON.stringify(validate.errors.slice(0, 5)));
  const complain = (...parts) => drawn.problems.push(parts.join(" "));
  const logger = { level: () => logger, error: complain, warn: complain, info() {}, debug() {} };
  try {
    // Node has no container to measure.
    const runtime = vega.parse(compile(spec.facet ? spec : { ...spec, width: 640 }, { config, logger }).spec, null, { ast: true });
    const view = new vega.View(runtime, { renderer: "none", expr: expressionInterpreter, logger });
    await view.toSVG();
    collect(view.scenegraph().root, drawn);
  } catch (error) {
    complain(error);
  }
  return drawn;
}

for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(await render(JSON.parse(line))));
}
