// Any picture, enlarged, with all that the page knows of it.

import { about, cellsOf, fileOf, hasValue, isMember, list, rounded, rowNamed, scoreOf, setOf, unpack } from "./data.js";
import { find, findAll, make, percent } from "./dom.js";
import { linked } from "./pictures.js";

const viewer = find("#viewer");
let enlarged;

export async function enlarge(figure) {
  await unpack();
  enlarged = figure;
  const { path = "", side, column } = figure.dataset, [thumbnail, closeUp] = findAll("img", figure);
  const row = figure.dataset.row ? Number(figure.dataset.row) : rowNamed(path, side);
  const box = (figure.dataset.box ?? /#xywh=([\d,]+)$/.exec(path)?.[1])?.split(",").map(Number);
  const window = column && list.regions[column][row];
  const facts = row === undefined ? [] : factsOf(row);
  if (box) facts.unshift(["Region", `${box[2]} × ${box[3]} px, at x ${box[0]} and y ${box[1]}`]);
  if (window) facts.unshift(["Region", `${span(window[0], window[2])} across, ${span(window[1], window[3])} down`]);
  find("h2", viewer).textContent = (row === undefined ? path : fileOf(row)) || thumbnail?.alt;
  find("dl", viewer).replaceChildren(...facts.flatMap(([term, text]) => [make("dt", {}, term), make("dd", {}, text)]));

  const image = make("img", { alt: path }), outline = make("div", { className: "outline", hidden: true });
  const frame = make("div", { className: "frame" }, image, outline), file = row !== undefined && linked(row);
  const stage = make("div", { className: "stage" }, frame, closeUp?.cloneNode()), origin = find(".origin", viewer);
  find(".stage", viewer).replaceWith(stage);
  image.onload = () => {
    const { naturalWidth: width, naturalHeight: height } = image, whole = image.src.startsWith("file:");
    if (!stage.isConnected) return;
    frame.style.setProperty("--aspect", width / height);
    origin.textContent = whole ? `The file on this machine, ${width} × ${height} px.` : "The page's own thumbnail.";
    // A thumbnail has its box drawn in already.
    const region = whole && box
      ? [box[0] / width, box[1] / height, (box[0] + box[2]) / width, (box[1] + box[3]) / height]
      : window;
    if (region) stage.replaceChildren(frame, markRegion(image, outline, region));
  };
  image.onerror = () => thumbnail && image.src !== thumbnail.src ? image.src = thumbnail.src : frame.remove();
  origin.textContent = "The page has no picture of this one.";
  if (file || thumbnail) image.src = file || thumbnail.src;
  else frame.remove();
  if (viewer.open) return;
  viewer.showModal();
  find(".next", viewer).focus();
}

const span = (from, to) => `${percent(from)} to ${percent(to)}`;

function factsOf(row) {
  const { label } = about.sets[setOf(row)];
  const scores = about.columns.flatMap(({ name, words, thing }, column) => {
    if (!hasValue(column, row)) return [];
    const score = rounded(column, scoreOf(column, row), thing ? 3 : 12);
    return [[name, thing ? `${words[isMember(column, row) ? 0 : 1]}, score ${score}` : `pick ${score}`]];
  });
  return [["Set", about.sets.length > 2 ? label : label.toUpperCase()], ...scores, ...cellsOf(row)];
}

/** Outlines the region, and returns it enlarged. */
function markRegion(image, outline, [left, top, right, bottom]) {
  outline.style.inset = [top, 1 - right, 1 - bottom, left].map((part) => `${100 * Math.max(0, part)}%`).join(" ");
  outline.hidden = false;
  const { naturalWidth, naturalHeight } = image;
  const width = (right - left) * naturalWidth, height = (bottom - top) * naturalHeight;
  const zoom = 640 / Math.max(width, height);
  const canvas = make("canvas", { width: zoom * width, height: zoom * height, role: "img", ariaLabel: "The region" });
  canvas.getContext("2d")
    .drawImage(image, left * naturalWidth, top * naturalHeight, width, height, 0, 0, canvas.width, canvas.height);
  return canvas;
}

function step(by) {
  const figures = findAll("figure", enlarged.closest("section, dialog, main")).filter((each) => each.checkVisibility());
  enlarge(figures.at((figures.indexOf(enlarged) + by) % figures.length));
}

find(".previous", viewer).onclick = () => step(-1);
find(".next", viewer).onclick = () => step(1);
viewer.onkeydown = ({ key }) => key === "ArrowLeft" ? step(-1) : key === "ArrowRight" ? step(1) : undefined;
