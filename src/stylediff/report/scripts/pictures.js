// An image's picture is embedded in the page, or linked: read from its file on this machine when it is wanted.

import { about, fileOf, isRemote, list, rowNamed, setOf, sideOf } from "./data.js";
import { find, findAll, make } from "./dom.js";

const EMBEDDED_TYPE = "image/jpeg";
let inMarkup;

export function embedded(row) {
  inMarkup ??= new Map(
    findAll("main figure[data-path]:not([data-box]):has(img)")
      .map((figure) => [rowNamed(figure.dataset.path, figure.dataset.side), find("img", figure).src]),
  );
  return about.pictures[row] ? `data:${EMBEDDED_TYPE};base64,${about.pictures[row]}` : inMarkup.get(row);
}

/** Browsers let only a page that is itself a file read files. A region links to its whole image. */
export function linked(row) {
  const file = fileOf(row).replace(/#xywh=[\d,]+$/, "").toWellFormed();
  const viewable = /\.(jpe?g|jfif|png|webp|gif|bmp|avif)$/i.test(file) && !isRemote(file);
  if (location.protocol !== "file:" || !about.sets[setOf(row)].linked || !viewable) return undefined;
  const parts = file.startsWith("/") ? file.split("/") : ["", ...file.split(/[\\/]/)];
  return `file://${parts.map(encodeURIComponent).join("/").replace(/^(\/[a-z])%3A/i, "$1:")}`;
}

export const pictureOf = (row) => embedded(row) ?? (list.names[row].includes("#xywh=") ? undefined : linked(row));

export function tile(row, column, caption) {
  const path = list.names[row], side = sideOf(row, column), src = pictureOf(row);
  const missing = (text) => make("div", { className: "no-image" }, text);
  const image = src ? make("img", { loading: "lazy", src, alt: path }) : missing("not in this page");
  image.onerror = () => image.replaceWith(missing("file not found"));
  const label = column === undefined && about.sets.length > 2 ? about.sets[setOf(row)].label : side.toUpperCase();
  const figure = make(
    "figure",
    { className: side, title: path, tabIndex: 0 },
    image,
    make("span", { className: "side" }, label),
    src?.startsWith("file:") && make("span", { className: "tag link" }, "linked"),
    make("figcaption", {}, make("bdi", { dir: "ltr" }, path)),
    caption && make("p", { className: "soft" }, caption),
  );
  Object.assign(figure.dataset, { path, side, row, column: column ?? "" });
  return figure;
}
