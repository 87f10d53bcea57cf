// Draws the tracked people over the player: the walker in each side's colour, others in white.

import { analysedFrame, drawOverPlayer, fit } from "./overlay.js";
import { toggle } from "./preferences.js";

const SHOULDER = 2;
const HIP = 3;

export async function drawSkeletons(url, button) {
  const response = await fetch(url);
  if (!response.ok) return button.replaceWith("The skeleton could not be loaded.");
  const { size, walker, people } = await response.json();
  if (!button.isConnected) return; // The expert has moved on.
  const colours = ["--left", "--right"].map((name) => getComputedStyle(button).getPropertyValue(name));

  function stroke(pen, joints, colour, width) {
    Object.assign(pen, { strokeStyle: colour, lineWidth: width, lineJoin: "round", lineCap: "round" });
    pen.beginPath();
    for (const [x, y] of joints) pen.lineTo(x, y);
    pen.stroke();
  }

  function drawPerson(pen, number, sides, pixel) {
    for (const joint of [SHOULDER, HIP]) stroke(pen, [sides[0][joint], sides[1][joint]], "#fff", 1.5 * pixel);
    sides.forEach((joints, side) => {
      pen.setLineDash(side && number === walker ? [6 * pixel, 5 * pixel] : []);
      stroke(pen, joints, number === walker ? colours[side] : "#fff", (number === walker ? 3 : 1.5) * pixel);
    });
    pen.setLineDash([]);
    if (people.length === 1) return;
    const [x, y] = sides[0][HIP];
    Object.assign(pen, { font: `600 ${14 * pixel}px system-ui`, textAlign: "center", textBaseline: "middle", fillStyle: "#000" });
    pen.fillRect(x - 10 * pixel, y - 10 * pixel, 20 * pixel, 20 * pixel);
    pen.fillStyle = "#fff";
    pen.fillText(number + 1, x, y);
  }

  const redraw = drawOverPlayer((pen, seconds) => {
    if (!showing.value) return;
    const pixel = fit(pen, 0, 0, ...size);
    people.forEach(({ time_s, joints }, number) => {
      const shown = joints[analysedFrame(time_s, seconds)];
      if (shown) drawPerson(pen, number, shown, pixel);
    });
  });
  const showing = toggle("skeleton", button, redraw, true);
}
