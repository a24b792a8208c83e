// A list of images as a CSV, which stylediff reads as a source.

import { about, cellsOf, fileOf, hasValue, isMember, list, rounded, scoreOf, setOf } from "./data.js";
import { make } from "./dom.js";

/** A spreadsheet would run text with these starts as a formula. */
function csvCell(value) {
  const text = String(value), isFormula = /^[=+\-@\t\r]/.test(text) && !Number.isFinite(Number(text));
  const safe = isFormula ? `'${text}` : text;
  return /[",\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

export function download(rows) {
  const own = ["set", "file", ...about.columns.flatMap(({ name }) => [name, `${name} score`])];
  const whole = list.cells.filter((set) => !set.rows);
  const users = [...new Set(whole.flatMap((set) => Object.keys(set.columns)))];
  const lines = rows.map((row) => {
    const cells = new Map(users.length ? cellsOf(row) : []);
    const scores = about.columns.flatMap((_, column) =>
      hasValue(column, row) ? [Number(isMember(column, row)), rounded(column, scoreOf(column, row))] : ["", ""]
    );
    return [about.sets[setOf(row)].label, fileOf(row), ...scores, ...users.map((name) => cells.get(name) ?? "")];
  });
  const headings = [...own, ...users.map((name) => own.includes(name) ? `${name} (source)` : name)];
  const text = [headings, ...lines].map((line) => `${line.map(csvCell).join(",")}\n`);
  const href = URL.createObjectURL(new Blob(text, { type: "text/csv" }));
  make("a", { href, download: about.download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
