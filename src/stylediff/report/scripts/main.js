// Brings a page that is already readable to life.

import { onBrush } from "./brush.js";
import { browse } from "./browser.js";
import { checkShare } from "./check.js";
import { about } from "./data.js";
import { button, counted, find, findAll } from "./dom.js";
import { wakeMap } from "./map.js";
import { enlarge } from "./viewer.js";

for (const figure of findAll("figure")) figure.tabIndex = 0;
for (const hint of findAll(".scripted")) hint.hidden = false;

document.addEventListener("click", (event) => {
  const { target } = event, link = target.closest("a[href^='#']");
  if (target.closest("figure")) enlarge(target.closest("figure"));
  // A click on the dialog itself is one on its backdrop.
  if (target.matches("dialog, .close")) target.closest("dialog").close();
  // In a notebook's frame, a link to an anchor would load the notebook.
  if (link && location.protocol === "about:") {
    event.preventDefault();
    find(link.getAttribute("href"))?.scrollIntoView();
  }
});
document.addEventListener("keydown", (event) => {
  if (!event.target.matches("figure") || !["Enter", " "].includes(event.key)) return;
  event.preventDefault();
  enlarge(event.target);
});

about?.columns.forEach(({ anchor, members, checks }, column) => {
  const actions = find(`#${anchor} .actions`), histogram = find(`#${anchor} .histogram`);
  actions?.append(button(members ? `Browse ${counted(members, "image")}` : "Browse", () => browse({ column })));
  if (checks.length) actions?.append(button("Check the share", () => checkShare(column)));
  if (histogram) onBrush(histogram, (...range) => browse({ column, range }));
});
if (about) find("#sample .actions")?.append(button("See more", () => browse({ order: "random" })));
if (find(".map")) wakeMap(find(".map"));
