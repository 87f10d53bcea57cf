// Lets an expert move, add and delete gait events, or pick another person, and sends the result.

import { rest } from "./keys.js";
import { leaving } from "./leaving.js";

const NUDGES_S = { ArrowLeft: -1 / 60, ArrowRight: 1 / 60 };

/** `bars` is the strip's markers and what can be done to them. */
export function allowCorrections(section, timeline, bars) {
  const panel = document.getElementById("correcting");
  const form = document.getElementById("correct-events");
  const remover = document.getElementById("delete-event");
  const layer = section.querySelector(".events");
  const verdict = document.querySelector(".verdict button.primary");
  let selected;
  let drag;
  let saving = false;

  function select(marker) {
    if (selected) selected.ariaPressed = false;
    selected = marker;
    if (selected) selected.ariaPressed = true;
    remover.disabled = !selected;
  }

  function setUnsaved(unsaved) {
    bars.drawPhases();
    for (const button of form.querySelectorAll("[type=submit], [type=reset]")) button.disabled = !unsaved;
    verdict.disabled = unsaved; // A verdict would close the case, and lose the changes.
    verdict.title = unsaved ? "Save or discard your changes to the events first" : "";
  }

  function move(marker, seconds) {
    bars.place(marker, seconds);
    setUnsaved(true);
    timeline.seek(bars.events.get(marker).time_s);
  }

  function removeSelected() {
    const neighbour = selected.nextElementSibling ?? selected.previousElementSibling;
    bars.events.delete(selected);
    selected.remove();
    select(undefined);
    setUnsaved(true);
    neighbour?.focus({ preventScroll: true });
  }

  function showMode() {
    section.classList.toggle("editing", panel.open);
    for (const marker of bars.events.keys()) marker.tabIndex = panel.open ? 0 : -1;
  }

  const holdBack = (event) => verdict.disabled && !saving && event.preventDefault();
  document.addEventListener("moving-on", holdBack, { signal: leaving() });
  addEventListener("beforeunload", holdBack, { signal: leaving() });
  form.addEventListener("submit", () => (saving = true));

  panel.addEventListener("toggle", showMode);
  document.addEventListener("visited", ({ detail }) => {
    const [marker] = [...bars.events].find(([, event]) => event.time_s === detail.start_s) ?? [];
    if (panel.open) marker?.focus({ preventScroll: true });
  }, { signal: leaving() });
  layer.addEventListener("focusin", (event) => select(event.target));
  layer.addEventListener("pointerdown", (event) => {
    if (!panel.open) return;
    event.target.focus({ preventScroll: true }); // Safari does not focus a button that is clicked.
    event.target.setPointerCapture(event.pointerId);
    drag = { x: event.clientX, time_s: bars.events.get(event.target).time_s };
  });
  layer.addEventListener("pointermove", (event) => {
    if (!event.target.hasPointerCapture(event.pointerId) || !panel.open) return;
    drag.begun ||= Math.abs(event.clientX - drag.x) > 1;
    if (drag.begun) move(event.target, drag.time_s + (event.clientX - drag.x) * bars.secondsPerPixel());
  });
  layer.addEventListener("keydown", (event) => {
    if (!panel.open || event.altKey || event.metaKey) return;
    if (event.key in NUDGES_S) move(selected, bars.events.get(selected).time_s + NUDGES_S[event.key]);
    else if (event.key === "Delete" || event.key === "Backspace") removeSelected();
    else if (event.key === "Escape") rest();
    else return;
    event.preventDefault();
  });
  remover.addEventListener("click", removeSelected);
  for (const button of form.querySelectorAll("[data-side]")) {
    button.addEventListener("click", () => {
      const marker = bars.add({ ...button.dataset, time_s: timeline.position() });
      setUnsaved(true);
      marker.focus();
    });
  }

  form.addEventListener("reset", () => {
    bars.restore();
    select(undefined);
    setUnsaved(false);
  });
  form.addEventListener("formdata", ({ formData }) => formData.set("correction", JSON.stringify({ events: bars.sorted() })));
  document.getElementById("correct-walker")?.addEventListener("formdata", ({ formData, target }) => {
    formData.set("correction", JSON.stringify({ walker: Number(target.querySelector("select").value) }));
  });
}
