// The user marks a sample of a finding's images as right or wrong, and gets a corrected share.

import { about, isMember, unpack } from "./data.js";
import { find, make, percent } from "./dom.js";
import { stratifiedShare } from "./interval.js";
import { pictureOf, tile } from "./pictures.js";

const checker = find("#check");

export async function checkShare(column, place = 0) {
  await unpack();
  const { thing, checks } = about.columns[column], check = checks[place];
  const shown = check.rows.every(pictureOf);
  check.marks ??= new Map();
  find("h2", checker).textContent = `Check the share of “${thing}”`;
  const sides = find("select", checker);
  sides.replaceChildren(...checks.map(({ side }, value) => make("option", { value }, side.toUpperCase())));
  Object.assign(sides, { value: place, onchange: () => checkShare(column, Number(sides.value)) });
  find(".images", checker).replaceChildren(...shown ? check.rows.map((row) => question(column, check, row)) : []);
  showShare(column, check);
  if (!shown) {
    find("output", checker).textContent =
      "These pictures are not in the page. Open it as a file, where the images are.";
  }
  if (!checker.open) checker.showModal();
}

function question(column, check, row) {
  const isIn = isMember(column, row), claim = `${isIn ? "Shows" : "Does not show"} “${about.columns[column].thing}”`;
  const answer = (text, right) => {
    const onchange = () => {
      check.marks.set(row, right);
      showShare(column, check);
    };
    const checked = check.marks.get(row) === right;
    return make("label", {}, make("input", { type: "radio", name: row, value: text, checked, onchange }), text);
  };
  const legend = make("legend", { className: isIn ? "" : "soft" }, claim);
  return make(
    "div",
    {},
    tile(row, column),
    make("fieldset", {}, legend, answer("Right", true), answer("Wrong", false)),
  );
}

function showShare(column, { side, sizes, rows, marks }) {
  const { thing, anchor } = about.columns[column], set = side.toUpperCase();
  const strata = [true, false].map((isIn, place) => {
    const own = [...marks].filter(([row]) => isMember(column, row) === isIn);
    return { size: sizes[place], marked: own.length, hits: own.filter(([, right]) => right === isIn).length };
  });
  let said = `${marks.size} of ${rows.length} marked.`;
  if (strata.every(({ size, marked }) => marked || !size)) {
    const { value, low, high } = stratifiedShare(strata);
    const share = `“${thing}” is in ${percent(value)} of ${set} (95% interval: ${percent(low)} to ${percent(high)}).`;
    said += ` By your marks, ${share}`;
    const card = find(`#${anchor}`),
      line = find(`.checked.${side}`, card) ?? make("p", { className: `checked ${side}` });
    line.textContent = `By your ${marks.size} marks, ${share}`;
    find(".actions", card).parentNode.after(line);
  }
  find("output", checker).textContent = said;
}
