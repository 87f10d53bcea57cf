// The next case replaces this one inside the same document, and its scripts then run again.
// Whatever they attach outside their own elements must end with the case.

let visit = new AbortController();

/** A signal that aborts when the case on the screen is left. */
export const leaving = () => visit.signal;

export function leave() {
  visit.abort();
  visit = new AbortController();
}

/** Listen to the player, which may arrive late. Its events do not bubble, but can be captured. */
export function onPlayer(types, listener) {
  for (const type of types) document.addEventListener(type, listener, { capture: true, signal: leaving() });
}

export const player = () => document.getElementById("player");
