// Draws the tracked people over the player: the walker in each side's colour, others in white.

import { leaving, onPlayer } from "./leaving.js";

const NEAREST_FRAME_S = 0.11;
const SHOULDER = 2;
const HIP = 3;

/** The last frame that starts by `seconds`, which is the one that the player shows. */
function frameAt(times, seconds) {
  let [low, high] = [0, times.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (times[middle] <= seconds + 0.002) low = middle + 1;
    else high = middle;
  }
  return seconds - times[low - 1] < NEAREST_FRAME_S ? low - 1 : undefined;
}

export async function drawSkeletons(url, checkbox) {
  const response = await fetch(url);
  if (!response.ok) return checkbox.closest("label").replaceWith("The skeleton could not be loaded.");
  const { size, walker, people } = await response.json();
  const canvas = Object.assign(document.createElement("canvas"), { className: "skeleton", ariaHidden: true });
  const pen = document.body.appendChild(canvas).getContext("2d");
  const colours = ["--left", "--right"].map((name) => getComputedStyle(canvas).getPropertyValue(name));
  let frame;

  function stroke(joints, colour, width) {
    Object.assign(pen, { strokeStyle: colour, lineWidth: width, lineJoin: "round", lineCap: "round" });
    pen.beginPath();
    for (const [x, y] of joints) pen.lineTo(x, y);
    pen.stroke();
  }

  function drawPerson(number, sides, pixel) {
    for (const joint of [SHOULDER, HIP]) stroke([sides[0][joint], sides[1][joint]], "#fff", 1.5 * pixel);
    sides.forEach((joints, side) => {
      pen.setLineDash(side && number === walker ? [6 * pixel, 5 * pixel] : []);
      stroke(joints, number === walker ? colours[side] : "#fff", (number === walker ? 3 : 1.5) * pixel);
    });
    pen.setLineDash([]);
    if (people.length === 1) return;
    const [x, y] = sides[0][HIP];
    Object.assign(pen, { font: `600 ${14 * pixel}px system-ui`, textAlign: "center", textBaseline: "middle", fillStyle: "#000" });
    pen.fillRect(x - 10 * pixel, y - 10 * pixel, 20 * pixel, 20 * pixel);
    pen.fillStyle = "#fff";
    pen.fillText(number + 1, x, y);
  }

  function draw() {
    cancelAnimationFrame(frame);
    const player = document.getElementById("player");
    canvas.hidden = !(player?.videoWidth && checkbox.checked);
    if (canvas.hidden) return;
    // The picture is centred in the player, with black bars on two sides.
    const box = player.getBoundingClientRect();
    const scale = Math.min(box.width / size[0], box.height / size[1]);
    const [width, height] = size.map((side) => side * scale);
    const [left, top] = [scrollX + box.left + (box.width - width) / 2, scrollY + box.top + (box.height - height) / 2];
    for (const [name, value] of Object.entries({ left, top, width, height })) canvas.style[name] = `${value}px`;
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    pen.scale(scale * devicePixelRatio, scale * devicePixelRatio);
    people.forEach(({ time_s, joints }, number) => {
      const shown = joints[frameAt(time_s, player.currentTime)];
      if (shown) drawPerson(number, shown, 1 / scale);
    });
    if (!player.paused) frame = requestAnimationFrame(draw);
  }

  onPlayer(["loadeddata", "play", "seeked", "pause"], draw);
  leaving().addEventListener("abort", () => (checkbox.checked = false) || canvas.remove());
  checkbox.addEventListener("change", draw);
  new ResizeObserver(draw).observe(document.body);
}
