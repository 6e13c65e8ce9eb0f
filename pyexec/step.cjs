// Runs the script on stdin as the main CommonJS module, as if it were a file in the working directory.
const Module = require("node:module");

const step = new Module(".");
step.filename = `${process.cwd()}/step.js`;
step.paths = Module._nodeModulePaths(process.cwd());
process.mainModule = step;
step._compile(require("node:fs").readFileSync(0, "utf8"), step.filename);
