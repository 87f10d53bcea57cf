// Keeps an unfinished verdict, and the time spent on it, until the server has it.

import { leaving, player } from "./leaving.js";
import { remembered } from "./preferences.js";

const TICK_MS = 1000;
const LONGEST_TICK_S = 5; // A longer one is a computer that slept.
const NOT_DRAFTED = ["csrfmiddlewaretoken", "amends"];

/** Restores `form`, and returns the draft. */
export function keepDraft(form) {
  const draft = remembered(`draft/${form.dataset.draft}`, {});
  const { spent_s: spent, played_s: played } = form.elements;
  let tickedAt = performance.now();

  function save() {
    const now = performance.now();
    const seconds = document.hidden ? 0 : Math.min((now - tickedAt) / 1000, LONGEST_TICK_S);
    tickedAt = now;
    spent.value = (Number(spent.value) + seconds).toFixed(2);
    played.value = (Number(played.value) + (player()?.paused === false ? seconds : 0)).toFixed(2);
    draft.value = Object.fromEntries([...new FormData(form)].filter(([name]) => !NOT_DRAFTED.includes(name)));
  }

  for (const [name, value] of Object.entries(draft.value)) {
    const field = form.elements[name];
    if (field?.type === "checkbox") field.checked = true;
    else if (field) field.value = value;
    // Other scripts arrange the form by the chosen verdict.
    if (name === "label") form.querySelector("[name=label]:checked")?.dispatchEvent(new Event("change", { bubbles: true }));
  }
  for (const type of ["input", "submit"]) form.addEventListener(type, save);
  const ticks = setInterval(save, TICK_MS);
  leaving().addEventListener("abort", () => clearInterval(ticks));
  return draft;
}
