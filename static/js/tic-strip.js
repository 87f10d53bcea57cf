// Draws the tic probability of each second, in an SVG that is one unit wide per second.

import { clock, followPlayer } from "./timeline.js";

const TIC_PROBABILITY = 0.5;
const CLUSTER_ROW = 0.14; // Above the bars, which are one unit tall.
const REGIONS = ["eyes", "brows", "nose", "mouth", "head"]; // A row each, below the bars.
const REGION_ROW = 0.285;
const FOOT = 1 + REGIONS.length * REGION_ROW;
const LONGEST_WITH_GAPS_S = 200;

const evidence = JSON.parse(document.getElementById("tic-evidence").textContent);
const probabilities = evidence.tic_probability;
const strip = document.getElementById("strip");
const duration = Math.max(Number(strip.dataset.duration), 1);
const gap = duration > LONGEST_WITH_GAPS_S ? 0 : 0.06;

const box = (left, right, top, bottom) => `M${left} ${top}H${right}V${bottom}H${left}Z`;
const paths = {
  tracked: "",
  calm: "",
  tic: "",
  rows: REGIONS.map((_, row) => `M0 ${1 + row * REGION_ROW}H${duration}`).join(""),
  half: `M0 ${1 - TIC_PROBABILITY}H${duration}`,
  cluster: evidence.clusters.map((run) => box(run.start_s, run.end_s, -0.1, -0.05)).join(""),
};
probabilities.forEach((probability, second) => {
  if (probability === null) return;
  paths.tracked += box(second, second + 1, -CLUSTER_ROW, FOOT);
  const name = probability >= TIC_PROBABILITY ? "tic" : "calm";
  paths[name] += box(second + gap, second + 1 - gap, 1 - probability, 1);
  for (const region of evidence.tic_regions[second]) {
    const top = 1 + REGIONS.indexOf(region) * REGION_ROW;
    paths.tic += box(second + gap, second + 1 - gap, top + 0.2 * REGION_ROW, top + 0.8 * REGION_ROW);
  }
});

strip.querySelector("svg").setAttribute("viewBox", `0 ${-CLUSTER_ROW} ${duration} ${FOOT + CLUSTER_ROW}`);
for (const [name, path] of Object.entries(paths)) strip.querySelector(`.${name}`).setAttribute("d", path);

followPlayer(strip, duration, document.getElementById("strip-reading"), (seconds) => {
  const probability = probabilities[Math.floor(seconds)];
  if (probability === undefined) return clock(seconds);
  if (probability === null) return `${clock(seconds)} · not tracked`;
  // Rounded down, so that a second just short of a tic never reads as 0.50.
  const shown = (Math.floor(100 * probability + 1e-9) / 100).toFixed(2);
  return [clock(seconds), `probability ${shown}`, ...evidence.tic_regions[Math.floor(seconds)]].join(" · ");
});
