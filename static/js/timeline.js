// Makes an element a slider that follows the page's player, and seeks it by pointer and keyboard.

import { leaving, onPlayer, player } from "./leaving.js";

const LEAD = 0.15; // Of a zoomed view, kept behind the playhead when it turns the page.
const STEPS_S = { ArrowLeft: -1, ArrowRight: 1, PageDown: -10, PageUp: 10, Home: -Infinity, End: Infinity };

export function clock(seconds) {
  const whole = Math.floor(seconds);
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}

/** `element` holds a `.playhead`. `describe(seconds)` words a position, which `output` shows. */
export function followPlayer(element, duration, output, describe) {
  const playhead = element.querySelector(".playhead");
  let position = 0;
  let frame;

  function show(seconds) {
    position = Math.min(Math.max(seconds, 0), duration);
    keepInView();
    playhead.style.left = `${(100 * position) / duration}%`;
    element.ariaValueNow = Math.floor(position);
    element.ariaValueText = output.value = describe(position);
  }

  function keepInView() {
    const view = element.closest(".zoomable");
    const x = (element.clientWidth * position) / duration;
    if (view && (x < view.scrollLeft || x > view.scrollLeft + view.clientWidth)) view.scrollLeft = x - LEAD * view.clientWidth;
  }

  function seek(seconds) {
    show(seconds);
    if (player()) player().currentTime = position;
  }

  function follow() {
    cancelAnimationFrame(frame);
    show(player().currentTime);
    if (!player().paused) frame = requestAnimationFrame(follow);
  }

  function seekToPointer(event) {
    const { left, width } = element.getBoundingClientRect();
    seek(((event.clientX - left) / width) * duration);
  }

  onPlayer(["play", "seeking", "timeupdate"], follow);
  leaving().addEventListener("abort", () => cancelAnimationFrame(frame));

  element.addEventListener("pointerdown", (event) => {
    element.setPointerCapture(event.pointerId);
    seekToPointer(event);
  });
  element.addEventListener("pointermove", (event) => {
    if (element.hasPointerCapture(event.pointerId)) seekToPointer(event);
  });
  element.addEventListener("keydown", (event) => {
    if (event.altKey || event.metaKey) return;
    if (!(event.key in STEPS_S)) return;
    seek(position + STEPS_S[event.key]);
    event.preventDefault();
  });

  element.ariaValueMax = Math.floor(duration);
  if (player()) follow();
  else show(0);
  return { seek, position: () => player()?.currentTime ?? position };
}
