// The controls under the player: speed, frames, events, the loop and highlights.

import { WITHIN_FRAME_S, frameStepper } from "./frames.js";
import "./keys.js";
import { leaving, onPlayer, player } from "./leaving.js";
import { remembered } from "./preferences.js";

const SPEEDS = [0.25, 0.5, 1, 1.5, 2, 3, 4];
const CONTEXT_S = 1;
const JUST_PASSED_S = 0.5; // While playing, "previous" must get past the event that has just begun.

const bar = document.getElementById("transport");
const { events = [], highlights = [] } = JSON.parse(document.getElementById("moments").textContent) ?? {};
const control = (name) => bar.querySelector(`[data-action=${name}]`);
const speed = remembered(`speed/${bar.dataset.kind}`, 1);
const highlighting = remembered("highlights", false);
const stepFrame = frameStepper(bar.dataset.frames);
const padded = ({ start_s, end_s }) => ({ start_s: Math.max(start_s - CONTEXT_S, 0), end_s: end_s + CONTEXT_S });
const reel = highlights.map(padded);
let loop;
let frame;

/** The detected events, and whatever else on the page wants to be visited. */
function stops() {
  const detail = [...events];
  document.dispatchEvent(new CustomEvent("stops", { detail }));
  return detail.sort((one, other) => one.start_s - other.start_s);
}

function loopAround(seconds) {
  const event = stops().findLast(({ start_s, end_s }) => start_s <= seconds && seconds <= end_s + JUST_PASSED_S);
  return padded(event ?? { start_s: seconds, end_s: seconds });
}

function visit(event) {
  if (!event) return;
  if (loop) loop = padded(event);
  player().currentTime = event.start_s + WITHIN_FRAME_S;
  document.dispatchEvent(new CustomEvent("visited", { detail: event }));
}

function changeSpeed(by) {
  speed.value = SPEEDS[SPEEDS.indexOf(speed.value) + by] ?? speed.value;
}

/** Keep a playing recording inside the loop or the highlights. */
function steer() {
  cancelAnimationFrame(frame);
  const media = player();
  if (media.paused && !(loop && media.ended)) return;
  const now = media.currentTime;
  if (loop && (now >= loop.end_s || media.ended)) {
    media.currentTime = loop.start_s;
    media.play().catch(console.warn);
  } else if (!loop && highlighting.value && reel.length) {
    const part = reel.find(({ end_s }) => now < end_s);
    if (!part) return media.pause();
    if (now < part.start_s - WITHIN_FRAME_S) media.currentTime = part.start_s;
  }
  frame = requestAnimationFrame(steer);
}

function show() {
  if (player()) player().playbackRate = speed.value;
  bar.querySelector("output").value = `${speed.value}×`;
  control("play").textContent = (player()?.paused ?? true) ? "Play" : "Pause";
  control("loop").ariaPressed = Boolean(loop);
  if (reel.length) control("highlights").ariaPressed = highlighting.value;
}

const ACTIONS = {
  play(media) {
    if (!media.paused) return media.pause();
    if (highlighting.value && !loop && media.currentTime >= reel.at(-1)?.end_s) media.currentTime = 0;
    media.play().catch(console.warn);
  },
  back: (media) => (media.currentTime -= 1),
  forward: (media) => (media.currentTime += 1),
  "frame-back": (media) => stepFrame(media, -1),
  "frame-forward": (media) => stepFrame(media, 1),
  previous({ currentTime, paused }) {
    visit(stops().findLast(({ start_s }) => start_s < currentTime - (paused ? 2 * WITHIN_FRAME_S : JUST_PASSED_S)));
  },
  next: ({ currentTime }) => visit(stops().find(({ start_s }) => start_s > currentTime)),
  slower: () => changeSpeed(-1),
  faster: () => changeSpeed(1),
  loop: (media) => (loop = loop ? undefined : loopAround(media.currentTime)),
  highlights: () => (highlighting.value = !highlighting.value),
};

bar.addEventListener("click", ({ target }) => {
  if (player()) ACTIONS[target.dataset.action]?.(player());
  show();
});
onPlayer(["play", "pause", "loadedmetadata"], show);
onPlayer(["play", "ended", "timeupdate"], steer);
onPlayer(["seeking"], ({ target: { currentTime } }) => {
  const outside = loop && (currentTime < loop.start_s - WITHIN_FRAME_S || currentTime > loop.end_s);
  if (outside) loop = loopAround(currentTime);
});
leaving().addEventListener("abort", () => cancelAnimationFrame(frame));
show();
