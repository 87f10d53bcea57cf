// Zooms and scrolls all of a page's timelines together. Each is a `.zoomable` around a `.track`.

import { clock } from "./timeline.js";

const SHORTEST_VIEW_S = 1;

const tools = document.getElementById("zoom");
const duration = Number(tools.dataset.duration);
const views = [...document.querySelectorAll(".zoomable")];
const [first] = views;

const width = () => first.firstElementChild.clientWidth;
const playhead = () => first.querySelector(".playhead").getBoundingClientRect().left - first.getBoundingClientRect().left;

function scrollAll(left, except) {
  for (const view of views) if (view !== except && Math.abs(view.scrollLeft - left) >= 1) view.scrollLeft = left;
  const edges = [left, left + first.clientWidth].map((x) => Math.max(x / width(), 0) * duration);
  for (const [n, end] of document.querySelectorAll(".axis [data-edge]").entries()) end.textContent = clock(Math.min(edges[n % 2] + 0.05, duration));
}

/** Whatever is `anchor` pixels from the left stays there. */
function zoomBy(factor, anchor) {
  const share = (first.scrollLeft + anchor) / width();
  const zoom = Math.max(Math.min((factor * width()) / first.clientWidth, duration / SHORTEST_VIEW_S), 1);
  for (const view of views) view.firstElementChild.style.width = `${100 * zoom}%`;
  scrollAll(Math.max(share * width() - anchor, 0));
}

for (const button of tools.querySelectorAll("button")) {
  button.addEventListener("click", () => zoomBy(Number(button.value), Math.min(Math.max(playhead(), 0), first.clientWidth)));
}
for (const view of views) {
  view.addEventListener("scroll", () => scrollAll(view.scrollLeft, view));
  view.addEventListener("wheel", (event) => {
    if (!event.ctrlKey) return; // A touchpad's pinch also comes as this.
    event.preventDefault();
    zoomBy(2 ** (-event.deltaY / 100), event.clientX - view.getBoundingClientRect().left);
  });
}
