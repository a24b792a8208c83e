// Small helpers. Text reaches the page only as text nodes and attributes, never as markup.

export const find = (selector, within = document) => within.querySelector(selector);
export const findAll = (selector, within = document) => [...within.querySelectorAll(selector)];
export const number = (count) => count.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

export const button = (text, onclick) => make("button", { type: "button", onclick }, text);

/** With a decimal only where rounding would say "none" or "all" and be wrong. */
export function percent(share) {
  const rare = Math.min(share, 1 - share);
  return `${(100 * share).toFixed(rare > 0 && rare < 0.01 ? 1 : 0)}%`;
}

/** Where the pointer is in an element, as fractions of its size. */
export function pointerIn(element, event) {
  const box = element.getBoundingClientRect();
  return [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
}

/** Calls `moved` with the pointer's path during a drag, and `ended` after it. A cancelled drag has an empty path. */
export function onDrag(element, moved, ended) {
  let path = null;
  element.addEventListener("pointerdown", (event) => {
    if (event.button || event.target.closest("a")) return;
    element.setPointerCapture(event.pointerId);
    path = [pointerIn(element, event)];
  });
  element.addEventListener("pointermove", (event) => path?.push(pointerIn(element, event)) && moved(path));
  for (const type of ["pointerup", "pointercancel"]) {
    element.addEventListener(type, () => {
      if (path) ended(type === "pointerup" ? path : []);
      path = null;
    });
  }
}
