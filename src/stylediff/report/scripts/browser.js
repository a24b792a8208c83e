// All images of a finding: filtered, ordered, and taken away as a list or a command.

import { onBrush, showRange } from "./brush.js";
import { about, hasValue, isMember, list, rounded, scoreOf, sideOf, unpack } from "./data.js";
import { counted, find, make, number, percent } from "./dom.js";
import { download } from "./download.js";
import { tile } from "./pictures.js";

const PAGE = 60, MOST_PICKS = 100;
const browser = find("#browser"), controls = browser && find("form", browser).elements;
let chosenRows = [], lassoed = null;

const chosenIn = (select) => select.value === "" ? undefined : Number(select.value);

/** Without a `column` it shows every image, or those of the `lasso`. */
export async function browse({ column, range, lasso = null, order }) {
  await unpack();
  find("form", browser).reset();
  lassoed = lasso;
  controls.column.value = column ?? "";
  controls.order.value = order ?? "clearest";
  showColumn();
  if (range) setRange(...range);
  browser.showModal();
  browser.scrollTop = 0;
  refresh();
}

function setRange(from, to) {
  const text = (score) => Number.isFinite(score) ? rounded(chosenIn(controls.column), score) : "";
  [controls.from.value, controls.to.value] = [text(from), text(to)];
  controls.rule.value = Number.isFinite(from) ? "any" : "in";
}

function showColumn() {
  const column = about.columns[controls.column.value];
  const histogram = column && find(`#${column.anchor} .histogram`)?.cloneNode(true);
  controls.from.value = controls.to.value = "";
  find(".scores", browser).hidden = !histogram;
  find(".plotted", browser).replaceChildren(histogram ?? "");
  controls.rule.disabled = controls.join.disabled = controls.second.disabled = !column;
  column?.words.forEach((word, place) => controls.rule.options[place].text = word);
  if (!histogram) return;
  onBrush(histogram, (from, to) => {
    setRange(from, to);
    refresh();
  });
}

function refresh() {
  const column = chosenIn(controls.column), second = column === undefined ? undefined : chosenIn(controls.second);
  const from = controls.from.value === "" ? -Infinity : controls.from.valueAsNumber;
  const to = controls.to.value === "" ? Infinity : controls.to.valueAsNumber;
  const [rule, join, side] = [controls.rule.value, controls.join.value, controls.side.value];
  const finding = about.columns[column], slack = finding?.step / 2;
  const inFirst = (row) =>
    !finding || (hasValue(column, row) && (rule === "any" || isMember(column, row) === (rule === "in")) &&
      scoreOf(column, row) > from - slack && scoreOf(column, row) < to + slack);
  const inBoth = (row) => {
    if (second === undefined) return inFirst(row);
    if (join === "or") return inFirst(row) || isMember(second, row);
    return inFirst(row) && hasValue(second, row) && isMember(second, row) === (join === "and");
  };
  const candidates = (lassoed ?? [...list.names.keys()]).filter((row) => !side || sideOf(row, column) === side);
  chosenRows = ordered(candidates.filter(inBoth), column);

  const judged = (row) => !finding?.thing || hasValue(column, row) || (second !== undefined && join === "or");
  find(".count", browser).textContent = summary(candidates.filter(judged), column);
  find(".caveat", browser).textContent = [
    finding?.caveat,
    lassoed && "These are from the lasso, which holds only images that are on the map.",
    about.sampled && "This page lists a random part of the images, and counts only those.",
  ].filter(Boolean).join(" ");
  if (find(".histogram", browser)) showRange(find(".histogram", browser), from, to);
  const isWhole = rule === "in" && second === undefined && !lassoed && from === -Infinity && to === Infinity;
  showCommand(isWhole && about.commands?.findings[column], column);
  controls.download.disabled = !chosenRows.length;
  find(".images", browser).replaceChildren();
  showMore();
}

function ordered(rows, column) {
  const { middle = null, descending } = about.columns[column] ?? {}, order = controls.order.value;
  const depths = new Float64Array(list.names.length);
  for (const row of order === "random" || column !== undefined ? rows : []) {
    const score = order === "random" ? Math.random() : scoreOf(column, row);
    const depth = order === "random" || middle === null ? score : Math.abs(score - middle);
    depths[row] = descending === (order === "clearest") ? depth : -depth;
  }
  return rows.sort((first, second) => depths[second] - depths[first]);
}

function summary(candidates, column) {
  const parts = ["a", "b"].flatMap((side) => {
    const [count, of] = [chosenRows, candidates].map((rows) =>
      rows.filter((row) => sideOf(row, column) === side).length
    );
    const name = side.toUpperCase();
    if (!of || (column === undefined && about.sets.length > 2)) return [];
    return count === of
      ? `${number(count)} in ${name}`
      : `${number(count)} of ${number(of)} in ${name} (${percent(count / of)})`;
  });
  return counted(chosenRows.length, "image") + (parts.length ? `: ${parts.join(", ")}` : "");
}

/** `select` knows a whole finding by its name. Any other choice reaches it as the downloaded list. */
function showCommand(named, column) {
  const inB = chosenRows.filter((row) => sideOf(row, column) === "b").length, counts = [chosenRows.length - inB, inB];
  const byName = named && counts[named[0]] > 0, side = byName ? named[0] : Number(inB >= counts[0]);
  const command = byName ? named[1] : counts[1 - side] === 0 && inB + counts[0] > 1 && about.commands?.lists[side];
  find(".command", browser).hidden = !command;
  controls.command.value = `${command} -k ${Math.min(MOST_PICKS, counts[side])}`;
  controls.copy.textContent = "Copy";
  const set = "AB"[side], mixed = about.commands && Math.min(...counts) > 0;
  find(".purpose", browser).textContent = byName
    ? `Picks the clearest of these from ${set}, without near-duplicates.`
    : command
    ? `Download the list first. This picks from it what ${"BA"[side]} lacks most.`
    : mixed
    ? "Choose one set to get a select command."
    : "";
}

function showMore() {
  const grid = find(".images", browser), column = chosenIn(controls.column), finding = about.columns[column];
  const caption = (row) =>
    finding && hasValue(column, row) &&
    (finding.thing
      ? `score ${rounded(column, scoreOf(column, row), 3)}`
      : `pick ${rounded(column, scoreOf(column, row))}`);
  const next = chosenRows.slice(grid.children.length, grid.children.length + PAGE);
  grid.append(...next.map((row) => tile(row, column, caption(row))));
  const left = chosenRows.length - grid.children.length;
  Object.assign(find(".more", browser), { hidden: !left, textContent: `Show more (${number(left)} left)` });
}

if (browser) {
  for (const select of [controls.column, controls.second]) {
    select.append(...about.columns.map(({ name }, value) => make("option", { value }, name)));
  }
  find("form", browser).onchange = ({ target }) => {
    if (target === controls.column) showColumn();
    refresh();
  };
  find(".more", browser).onclick = showMore;
  controls.download.onclick = () => download(chosenRows);
  controls.copy.onclick = () => {
    // The clipboard API is closed to a page in a notebook.
    controls.command.select();
    if (document.execCommand("copy")) controls.copy.textContent = "Copied";
  };
}
