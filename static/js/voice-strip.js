// Draws a sound's waveform, spectrogram and pitch, in lanes that are one unit wide.

import { followPlayer } from "./timeline.js";

const PITCH_MARGIN = 1.12; // Two semitones, so that a steady voice looks steady.
const PITCH_JUMP = 1.3;

const { overview, vowel } = JSON.parse(document.getElementById("voice-evidence").textContent);
const { duration_s: duration, pitch_hz: pitches } = overview;
const sound = document.getElementById("sound");
const draw = (name, path) => sound.querySelector(`path.${name}`).setAttribute("d", path);
const across = (column, values) => (column + 0.5) / values.length;

function drawWaveform() {
  const [lowest, highest] = overview.waveform.map((edge) => edge.map((value, column) => `${across(column, edge)} ${-value}`));
  draw("waveform", `M${[...highest, ...lowest.reverse()].join("L")}Z`);
  if (vowel) draw("vowel", `M${vowel.start_s / duration} -105H${vowel.end_s / duration}V105H${vowel.start_s / duration}Z`);
}

function drawPitch() {
  const voiced = pitches.filter(Boolean);
  const low = Math.min(...voiced) / PITCH_MARGIN;
  const high = Math.max(...voiced) * PITCH_MARGIN;
  document.getElementById("highest-pitch").textContent = voiced.length ? `${Math.round(high)} Hz` : "No pitch";
  if (!voiced.length) return;
  document.getElementById("lowest-pitch").textContent = Math.round(low);
  const steps = pitches.map((hertz, column) => {
    if (!hertz) return "";
    const joined = Math.abs(Math.log(hertz / pitches[column - 1])) < Math.log(PITCH_JUMP);
    return `${joined ? "L" : "M"}${across(column, pitches)} ${Math.log(high / hertz) / Math.log(high / low)}h0`;
  });
  draw("pitch", steps.join(""));
}

async function drawSpectrogram() {
  const deflated = new Blob([Uint8Array.from(atob(overview.spectrogram), (byte) => byte.charCodeAt(0))]);
  const inflated = new Response(deflated.stream().pipeThrough(new DecompressionStream("deflate")));
  const shades = new Uint8Array(await inflated.arrayBuffer());
  const [width, height] = [pitches.length, shades.length / pitches.length];
  const picture = new ImageData(width, height);
  shades.forEach((shade, index) => {
    const pixel = (height - 1 - Math.floor(index / width)) * width + (index % width);
    picture.data[4 * pixel + 3] = shade ** 2 / 255; // Black ink, so that the lane shows through.
  });
  Object.assign(sound.querySelector("canvas"), { width, height }).getContext("2d").putImageData(picture, 0, 0);
}

drawWaveform();
drawPitch();
drawSpectrogram();
followPlayer(sound, duration, document.getElementById("sound-reading"), (seconds) => {
  const hertz = pitches[Math.floor((seconds / duration) * pitches.length)];
  return `${seconds.toFixed(1)} s · ${hertz ? `${Math.round(hertz)} Hz` : "no pitch"}`;
});
