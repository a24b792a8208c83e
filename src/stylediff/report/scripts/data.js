// The page's list of images, as report/explorer.py and report/listing.py wrote it. A row is a place in that list.

import { find } from "./dom.js";

export const about = JSON.parse(find("#about")?.textContent ?? "null");
/** Filled by `unpack`, on first use, so that a large list does not slow the opening. */
export const list = { names: [], cells: [], regions: [] };

const starts = about?.sets.map((_, set) => about.sets.slice(0, set).reduce((sum, each) => sum + each.listed, 0));
let unpacking, codes, rowsByName;

function inflated(selector) {
  const text = atob(find(selector).textContent), bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

export function unpack() {
  unpacking ??= (async () => {
    if (!about) return;
    Object.assign(list, await inflated("#packed-text").json());
    codes = new Uint8Array(await inflated("#packed-codes").arrayBuffer());
  })();
  return unpacking;
}

function codeOf(column, row) {
  const at = column * list.names.length + row;
  return codes[at] << 8 | codes[codes.length / 2 + at];
}

export const hasValue = (column, row) => codeOf(column, row) > 0;
export const isMember = (column, row) => codeOf(column, row) % 2 === 1;
export const setOf = (row) => starts.findLastIndex((start) => start <= row);
export const sideOf = (row, column) => setOf(row) === (about.columns[column]?.b ?? 1) ? "b" : "a";
export const scoreOf = (column, row) => {
  const { low, step } = about.columns[column];
  return low + step * ((codeOf(column, row) >> 1) - 1);
};

/** As many digits as the page holds, and no more than `digits`. */
export function rounded(column, score, digits = 12) {
  const decimals = Math.min(100, Math.max(0, -Math.round(Math.log10(about.columns[column].step))));
  return Number(Number(score.toFixed(decimals)).toPrecision(digits));
}

/** The row's cells in the user's table, as pairs of heading and text. */
export function cellsOf(row) {
  const set = setOf(row), { columns, rows } = list.cells[set];
  const place = rows ? rows.indexOf(row) : row - starts[set];
  return place < 0 ? [] : Object.entries(columns).map(([heading, cells]) => [heading, cells[place]]);
}

export const isRemote = (name) => /^\w[\w+.-]+:\/\//.test(name);

/** From any working directory. */
export function fileOf(row) {
  const name = list.names[row], { folder } = about.sets[setOf(row)];
  return !folder || isRemote(name) || /^([a-z]:)?[\\/]/i.test(name) ? name : `${folder}/${name}`;
}

/** Both sets may have the name. A box's name is its image's with a fragment. */
export function rowNamed(name, side) {
  if (!about) return undefined;
  rowsByName ??= Map.groupBy(list.names.keys(), (row) => list.names[row]);
  const rows = rowsByName.get(name) ?? rowsByName.get(name.replace(/#xywh=[\d,]+$/, ""));
  return rows?.find((row) => sideOf(row) === side) ?? rows?.[0];
}
