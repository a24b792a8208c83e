// Choosing a range of scores by dragging across a histogram.

import { find, onDrag } from "./dom.js";

const endsOf = (histogram) => [Number(histogram.dataset.low), Number(histogram.dataset.high)];

export function showRange(histogram, from, to) {
  const [low, high] = endsOf(histogram), brush = find(".brush", histogram);
  const place = (score) => Math.min(100, Math.max(0, 100 * (score - low) / (high - low)));
  brush.hidden = from === -Infinity && to === Infinity;
  brush.style.inset = `0 ${100 - place(to)}% 0 ${place(from)}%`;
}

/** A click without a drag chooses every score. */
export function onBrush(histogram, chosen) {
  const [low, high] = endsOf(histogram);
  const rangeOf = (path) => {
    const ends = path.length ? [path[0][0], path.at(-1)[0]].sort((first, second) => first - second) : [0, 0];
    return ends[1] - ends[0] < 0.005 ? [-Infinity, Infinity] : ends.map((part) => low + part * (high - low));
  };
  const moved = (path) => showRange(histogram, ...rangeOf(path));
  onDrag(find(".area", histogram), moved, (path) => {
    moved([]);
    if (path.length) chosen(...rangeOf(path));
  });
}
