// Which frame the player shows, and stepping to its neighbours. Frames need not be evenly spaced,
// so their times come from the server, a few seconds at a time.

export const WITHIN_FRAME_S = 0.001;
const SOUND_STEP_S = 0.02;

/** The index of the last of the sorted `times` that is not after `seconds`, or -1. */
export function indexAt(times, seconds) {
  let [low, high] = [0, times.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (times[middle] <= seconds) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** Returns `step(player, by)`, which goes one frame back or forward. */
export function frameStepper(url) {
  let times = [];
  let steps = Promise.resolve();

  async function step(player, by) {
    player.pause();
    const now = player.currentTime;
    if (!player.videoWidth) return void (player.currentTime = now + by * SOUND_STEP_S);
    if (!(times[1] <= now && now < times.at(-1))) times = (await (await fetch(`${url}?at=${now}`)).json()).time_s;
    const wanted = times[indexAt(times, now) + by];
    if (wanted !== undefined) player.currentTime = wanted + WITHIN_FRAME_S;
  }

  // In turn, so that no press of a held key is lost while the times load.
  return (player, by) => (steps = steps.then(() => step(player, by)).catch(console.warn));
}
