// The map's thumbnails on hover, and its lasso.

import { browse } from "./browser.js";
import { about, isMember, unpack } from "./data.js";
import { find, findAll, onDrag, pointerIn } from "./dom.js";
import { pictureOf, tile } from "./pictures.js";
import { enlarge } from "./viewer.js";

const REACH = 18;

/** By the even-odd rule. */
function isInside([x, y], polygon) {
  const crossings = polygon.filter(([x1, y1], place) => {
    const [x0, y0] = polygon.at(place - 1);
    return y0 > y !== y1 > y && x < x0 + (x1 - x0) * (y - y0) / (y1 - y0);
  });
  return crossings.length % 2 === 1;
}

export function wakeMap(map) {
  const { rows, places } = about.map, preview = find(".preview", map);
  const light = (among) =>
    find(".lit", map).setAttribute("d", among.map((at) => `M${places[at].join(" ")}h0`).join(""));
  const outline = (path) => path.map((point) => point.map((part) => 100 * part));

  /** A point that has a picture goes before a nearer one that has none. */
  async function hover([x, y]) {
    await unpack();
    const { clientWidth: width, clientHeight: height } = map;
    const pixels = places.map(([left, top]) => Math.hypot((left / 100 - x) * width, (top / 100 - y) * height));
    const near = [...rows.keys()].filter((at) => pixels[at] < REACH).sort((first, second) =>
      pixels[first] - pixels[second]
    );
    const at = near.find((each) => pictureOf(rows[each])) ?? near[0];
    light(at === undefined ? [] : [at]);
    if (at === undefined) return preview.replaceChildren();
    if (preview.firstChild?.dataset.row !== String(rows[at])) preview.replaceChildren(tile(rows[at]));
    const [left, top] = places[at], away = (part) => part > 50 ? "calc(-100% - 10px)" : "10px";
    Object.assign(preview.style, { left: `${left}%`, top: `${top}%`, translate: `${away(left)} ${away(top)}` });
  }

  map.onpointermove = (event) => event.buttons || event.target.closest("a") || hover(pointerIn(map, event));
  map.onpointerleave = () => hover([-1, -1]);
  const draw = (path) => find("polygon", map).setAttribute("points", outline(path).join(" "));
  onDrag(map, draw, async (path) => {
    draw([]);
    const lasso = rows.filter((_, at) => isInside(places[at], outline(path)));
    if (lasso.length) return browse({ lasso });
    await hover(path.at(-1) ?? [-1, -1]);
    if (preview.firstChild) enlarge(preview.firstChild);
  });
  for (const label of findAll("a", map)) {
    const column = about.columns.findIndex(({ anchor }) => `#${anchor}` === label.getAttribute("href"));
    label.onpointerenter = label.onfocus = async () => {
      await hover([-1, -1]);
      light([...rows.keys()].filter((at) => column >= 0 && isMember(column, rows[at])));
    };
    label.onblur = () => light([]);
  }
}
