// A canvas over the player, drawn anew for each frame that the browser presents.

import { WITHIN_FRAME_S, indexAt } from "./frames.js";
import { leaving, onPlayer, player } from "./leaving.js";

// Trackers skip some frames of fast video, but never more than this.
const SKIPPED_S = 0.025;

/** The index in `times` of the analysed frame that stands for the one shown, or -1. */
export function analysedFrame(times, seconds) {
  const index = indexAt(times, seconds + WITHIN_FRAME_S);
  return seconds - times[index] < SKIPPED_S ? index : -1;
}

/** Scale `pen` so that a box of the picture is centred in its canvas. Returns one screen pixel's size. */
export function fit(pen, left, top, width, height) {
  const { canvas } = pen;
  const scale = Math.min(canvas.width / width, canvas.height / height);
  pen.setTransform(scale, 0, 0, scale, canvas.width / 2 - scale * (left + width / 2), canvas.height / 2 - scale * (top + height / 2));
  return devicePixelRatio / scale;
}

/** Calls `draw(pen, seconds)` with the shown frame's own time. Returns a function that redraws. */
export function drawOverPlayer(draw) {
  const canvas = Object.assign(document.createElement("canvas"), { ariaHidden: true });
  const pen = canvas.getContext("2d");
  const resized = new ResizeObserver(redraw);
  let shownAt;

  function redraw() {
    if (!canvas.isConnected) return;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    pen.reset();
    draw(pen, shownAt ?? player().currentTime);
  }

  function presented(_, { mediaTime }) {
    if (!canvas.isConnected) return;
    shownAt = mediaTime;
    redraw();
    player().requestVideoFrameCallback(presented);
  }

  function attach() {
    if (canvas.isConnected || player()?.tagName !== "VIDEO") return;
    player().after(canvas);
    player().requestVideoFrameCallback(presented);
    resized.observe(canvas);
  }

  onPlayer(["loadedmetadata"], attach);
  leaving().addEventListener("abort", () => resized.disconnect());
  attach();
  return redraw;
}
