// Shows each person who was in view, framed on the player, so that the expert can pick the participant.

import { WITHIN_FRAME_S } from "./frames.js";
import { player } from "./leaving.js";
import { drawOverPlayer, fit } from "./overlay.js";

const SHOWN_FOR_S = 0.5;

const list = document.querySelector("#people select");
let known;

const redraw = drawOverPlayer((pen, seconds) => {
  const person = known?.people[list.selectedIndex];
  // An enlarged face is not where the frame would be.
  if (!person || Math.abs(seconds - person.time_s) > SHOWN_FOR_S || document.querySelector("#follow-face[aria-pressed=true]")) return;
  const pixel = fit(pen, 0, 0, ...known.size);
  const [x, y, side] = person.box;
  const [left, top] = [x, y].map((centre) => Math.max(centre - side / 2, 0));
  for (const [strokeStyle, width] of [["#000", 5], ["#fff", 2]]) Object.assign(pen, { strokeStyle, lineWidth: width * pixel }).strokeRect(left, top, side, side);
  pen.fillRect(left, top, 76 * pixel, 22 * pixel);
  Object.assign(pen, { font: `600 ${14 * pixel}px system-ui`, fillStyle: "#fff" }).fillText(`Person ${list.selectedIndex + 1}`, left + 6 * pixel, top + 16 * pixel);
});

async function show() {
  const [option] = list.selectedOptions;
  document.getElementById("measure-person").disabled = option.defaultSelected;
  if (!player()) return;
  document.querySelector("#follow-face[aria-pressed=true]")?.click();
  player().pause();
  player().currentTime = Number(option.dataset.at) + WITHIN_FRAME_S;
  known ??= await (await fetch(document.getElementById("face-tools").dataset.overlay)).json();
  redraw();
}

list.addEventListener("change", show);
document.getElementById("next-person").addEventListener("click", () => {
  list.selectedIndex = (list.selectedIndex + 1) % list.length;
  show();
});
