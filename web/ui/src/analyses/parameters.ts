import type { Parameter } from "./analyses";

/** A default of null makes a parameter an optional filter: left out, it is bound as NULL. */
export function isOptional(parameter: Parameter) {
  return parameter.default === null;
}

export function isRequired(parameter: Parameter) {
  return parameter.default === undefined;
}
