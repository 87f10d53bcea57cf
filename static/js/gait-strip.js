// Draws each foot's stance and swing, with a marker for each event, on a timeline that scrolls.

import { allowCorrections } from "./gait-corrections.js";
import { drawSkeletons } from "./gait-skeleton.js";
import { followPlayer } from "./timeline.js";

const PIXELS_PER_S = 110;
const LONGEST_PHASE_S = 2.5;
const ROWS = { left: 0, right: 1 };
const KINDS = {
  heel_strike: { name: "heel strike", mark: "▼", starts: "stance", thickness: 0.5 },
  toe_off: { name: "toe off", mark: "△", starts: "swing", thickness: 0.1 },
};

const evidence = JSON.parse(document.getElementById("gait-evidence").textContent);
const section = document.getElementById("footfalls");
const [track, strip, svg, layer, output] = [".track", ".strip", "svg", ".events", "output"].map(
  (selector) => section.querySelector(selector),
);
const duration = Math.max(Number(section.dataset.duration), 1);
const counted = evidence.strides.filter((stride) => !stride.backwards);
const events = new Map(); // From each marker to its event.
let phases = [];

const sorted = () => [...events.values()].sort((one, other) => one.time_s - other.time_s);

function isCounted(side, seconds) {
  return counted.some((stride) => stride.side === side && seconds > stride.start_s && seconds < stride.start_s + stride.stride_s);
}

function drawPhases() {
  phases = Object.keys(ROWS).flatMap((side) => {
    const own = sorted().filter((event) => event.side === side);
    return own
      .slice(1)
      .map((next, index) => ({ ...own[index], end_s: next.time_s, next: next.type }))
      .filter((phase) => phase.type !== phase.next && phase.end_s - phase.time_s < LONGEST_PHASE_S);
  });
  const bars = phases.map(({ side, type, time_s, end_s }) => {
    const bar = document.createElementNS(svg.namespaceURI, "rect");
    const height = KINDS[type].thickness;
    const shape = { x: time_s, width: end_s - time_s, y: ROWS[side] + 0.68 - height / 2, height };
    for (const [name, value] of Object.entries(shape)) bar.setAttribute(name, value);
    bar.classList.add(side, isCounted(side, (time_s + end_s) / 2) ? "steady" : "unsteady");
    return bar;
  });
  svg.replaceChildren(...bars);
}

function place(marker, seconds) {
  const event = events.get(marker);
  event.time_s = Math.min(Math.max(seconds, 0), Number(section.dataset.duration));
  marker.style.left = `${(100 * event.time_s) / duration}%`;
  marker.title = marker.ariaLabel = `${event.side} ${KINDS[event.type].name} at ${event.time_s.toFixed(2)} s`;
}

function add(event) {
  const marker = Object.assign(document.createElement("button"), {
    type: "button",
    className: event.side,
    textContent: KINDS[event.type].mark,
    tabIndex: section.classList.contains("editing") ? 0 : -1,
  });
  events.set(marker, { ...event });
  place(marker, event.time_s);
  marker.addEventListener("click", () => timeline.seek(events.get(marker).time_s));
  return layer.appendChild(marker);
}

function restore() {
  events.clear();
  layer.replaceChildren();
  evidence.events.forEach(add);
  drawPhases();
}

function describe(seconds) {
  const now = phases.filter((phase) => phase.time_s <= seconds && seconds < phase.end_s);
  return [`${seconds.toFixed(2)} s`, ...now.map((phase) => `${phase.side} ${KINDS[phase.type].starts}`)].join(" · ");
}

track.style.width = `${duration * PIXELS_PER_S}px`;
svg.setAttribute("viewBox", `0 0 ${duration} 2`);
restore();
const timeline = followPlayer(strip, duration, output, describe);

if (section.dataset.overlay) drawSkeletons(section.dataset.overlay, document.getElementById("show-skeleton"));
if (document.getElementById("correcting")) {
  const secondsPerPixel = () => duration / track.clientWidth;
  allowCorrections(section, timeline, { events, sorted, add, place, restore, drawPhases, secondsPerPixel });
}
