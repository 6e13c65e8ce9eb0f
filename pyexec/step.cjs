// Runs the script on stdin as the main CommonJS module, as if it were a file in the working directory.
const Module = require("node:module");
const { compileFunction } = require("node:vm");

function parses(code) {
  try {
    return Boolean(compileFunction(code));
  } catch {
    return false;
  }
}

const source = require("node:fs").readFileSync(0, "utf8");
// CommonJS has no top-level await. The wrapper starts on the script's first line, so line numbers stay true.
const awaiting = `(async () => {${source}\n})()`;

const step = new Module(".");
step.filename = `${process.cwd()}/step.js`;
step.paths = Module._nodeModulePaths(process.cwd());
process.mainModule = step;
step._compile(!parses(source) && parses(awaiting) ? awaiting : source, step.filename);
