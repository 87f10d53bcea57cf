// Draws the face's landmarks over the player, and enlarges the face as it moves.

import { player } from "./leaving.js";
import { analysedFrame, drawOverPlayer, fit } from "./overlay.js";
import { toggle } from "./preferences.js";

const AHEAD_S = 3;
const WINDOWS_KEPT = 6;

const tools = document.getElementById("face-tools");
const windows = [];
let loading = false;

const windowAt = (seconds) => windows.find(({ start_s, end_s }) => start_s <= seconds && seconds < end_s);

async function load(seconds) {
  if (loading || windowAt(seconds)) return;
  loading = true;
  try {
    windows.unshift(await (await fetch(`${tools.dataset.overlay}?at=${seconds}`)).json());
  } catch {
    return; // The next frame tries again.
  } finally {
    loading = false;
  }
  windows.splice(WINDOWS_KEPT);
  redraw();
}

function outline(pen, points, lengths, pixel) {
  const path = new Path2D();
  let at = 0;
  for (const length of lengths) {
    path.moveTo(points[at], points[at + 1]);
    for (const end = at + 2 * length; at < end; at += 2) path.lineTo(points[at], points[at + 1]);
  }
  for (const [strokeStyle, width] of [["#0008", 2.5], ["#7ff3ff", 1]]) {
    Object.assign(pen, { strokeStyle, lineWidth: width * pixel, lineJoin: "round" }).stroke(path);
  }
}

const redraw = drawOverPlayer((pen, seconds) => {
  if (!outlining.value && !following.value) return;
  load(seconds);
  load(seconds + AHEAD_S);
  const known = windowAt(seconds);
  const face = known?.frames[analysedFrame(known.time_s, seconds)];
  if (!face) return;
  let pixel = fit(pen, 0, 0, ...known.size);
  if (following.value) {
    const [x, y, side] = face.view;
    pen.fillRect(-1e5, -1e5, 2e5, 2e5);
    pixel = fit(pen, x - side / 2, y - side / 2, side, side);
    pen.drawImage(player(), 0, 0, ...known.size);
  }
  if (outlining.value) outline(pen, face.points, known.outlines, pixel);
});
const outlining = toggle("landmarks", document.getElementById("show-landmarks"), redraw);
const following = toggle("follow", document.getElementById("follow-face"), redraw);
