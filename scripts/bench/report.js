// Prints one measurement on a line, beside its target.

/**
 * @typedef {object} Row
 * @property {string} name
 * @property {number} value
 * @property {string} unit
 * @property {number} [limit] The most that the value should be.
 * @property {string} [detail] The figures that the value comes from.
 */

const number = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

/** @param {Row} row */
export function misses({ value, limit = Infinity }) {
  return value > limit;
}

/** @param {Row} row */
export function format(row) {
  const { name, value, unit, limit, detail = "" } = row;
  const target = limit === undefined ? "" : `${misses(row) ? "MISSES" : "within"} ${number.format(limit)}`;
  const figure = `${number.format(value).padStart(7)} ${unit.padEnd(5)}`;
  return `  ${name.padEnd(52)} ${figure} ${target.padEnd(13)} ${detail}`.trimEnd();
}
