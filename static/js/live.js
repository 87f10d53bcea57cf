// The recording page: turn the devices on, rehearse, record, and say what became of it.

import { hasMicrophone, isProcessed, listDevices, obstacle, openDevices, showLevel } from "./live-devices.js";
import { clearGlance, say, showAdvice, showOutlines, showProgress, showResults } from "./live-glance.js";
import { Take } from "./live-take.js";
import { clock } from "./timeline.js";

const ENOUGH_FOR_MS = 1000; // The stored analysis may count a second or a stride fewer.
const FIRST_ADVICE_S = 2.5; // Until then, no advice does not mean that all is well.
const STOPPED = "Live results have stopped. You can still record, and the recording will be analysed as usual.";
const NOTES = {
  starting: "Starting the checks…",
  busy: "Live results are not available now: the server has no room to watch another recording. You can still record.",
  failed: STOPPED,
  ended: STOPPED,
};
const DROPPING = "The server is busy, so the live results skip some frames. The recording loses none.";
const OFFLINE = "The server cannot be reached. Keep this page open: recording goes on, and is sent when the connection is back.";
const CUT_SHORT = "The connection was lost for too long, so only the first part was saved.";
const PROCESSED = "This browser cleans up the sound although it was asked not to, which changes the measures. Use another browser.";

const part = (id) => document.getElementById(id);
const [form, button, camera, microphone] = ["setup", "record", "camera", "microphone"].map(part);
const link = (text, properties) => Object.assign(document.createElement("a"), { textContent: text, ...properties });

let opening = Promise.resolve();
let stream;
let stopLevel;
let rehearsal;
let take;
let underWay = false;

function tell(id, ...content) {
  const line = part(id);
  line.hidden = !content[0];
  if (content.length > 1) line.replaceChildren(...content);
  else say(line, content[0] ?? "");
}

function offer(text, enabled = true) {
  button.textContent = text;
  button.ariaDisabled = !enabled; // Unlike `disabled`, this keeps the focus.
}

function showWatching({ state, glance }, allWell) {
  const current = state === "watching" ? glance : { time_s: 0, advice: [], outlines: [] };
  const advice = current.advice.map((each) => each.message);
  if (!camera && isProcessed(stream.getAudioTracks()[0])) advice.push(PROCESSED);
  if (state !== "watching") clearGlance();
  showAdvice(advice, current.time_s > FIRST_ADVICE_S ? allWell : "");
  showOutlines(current.outlines);
  tell("watching", NOTES[state] ?? (current.dropping ? DROPPING : ""));
}

/** In turn, since the browser may take as long to ask for permission as the user takes to give it. */
const turnOn = () => (opening = opening.catch(() => {}).then(open));

async function open() {
  await turnOff();
  tell("problem");
  const silent = microphone.value === "none" || (camera && !(await hasMicrophone()));
  stream = await openDevices(camera?.value ?? null, silent ? null : microphone.value);
  if (silent) microphone.value = "none";
  if (camera) await listDevices(camera, stream.getVideoTracks()[0]);
  await listDevices(microphone, stream.getAudioTracks()[0]);
  if (camera) part("preview").srcObject = stream;
  else stopLevel = showLevel(stream, part("level"));
  for (const track of stream.getTracks()) track.onended = unplugged;
  if (document.activeElement === part("turn-on")) (form.code.value ? button : form.code).focus();
  part("invitation").hidden = true;
}

async function turnOff() {
  for (const track of stream?.getTracks() ?? []) track.stop();
  stopLevel?.();
  stream = stopLevel = undefined;
  part("invitation").hidden = false;
  await endRehearsal();
}

function unplugged() {
  tell("problem", "A camera or a microphone was disconnected. Plug it in, and turn it on again.");
  if (underWay) take?.stop();
  else turnOff();
}

async function check() {
  if (underWay) return;
  let own;
  try {
    await turnOn();
    if (underWay) return;
    forgetTake();
    own = rehearsal = new Take(stream, { onGlance: (seen) => showWatching(seen, "Nothing to mend. Ready to record.") });
    await own.prepare(form.action, { kind: form.kind.value, rehearsal: 1 });
    setTimeout(() => rehearsal === own && pauseChecks(), 1000 * form.dataset.rehearsalS);
    await own.record();
  } catch (error) {
    if (own && own !== rehearsal) return;
    if (own?.recorded.size) return pauseChecks();
    tell("watching");
    tell("problem", error.message);
  }
}

function pauseChecks() {
  endRehearsal();
  tell("watching", "The checks have paused. ", Object.assign(document.createElement("button"), { className: "link", textContent: "Check again", onclick: check }));
}

async function endRehearsal() {
  const ending = rehearsal?.abandon();
  rehearsal = undefined;
  clearGlance();
  tell("watching");
  await ending;
}

function forgetTake() {
  take = undefined;
  part("progress").hidden = true;
  showProgress(0);
  showResults(null);
  tell("outcome");
}

function newTake() {
  let stopping;
  const own = new Take(stream, {
    onTrouble: (troubled) => tell("offline", troubled ? OFFLINE : ""),
    onGlance(seen) {
      if (take !== own) return;
      if (stream && !own.hasStopped) showWatching(seen, "Nothing to mend.");
      if (!seen.glance) return;
      part("progress").hidden = false;
      showResults(seen.glance.results);
      if (showProgress(seen.glance.usable) && part("until-enough").checked) stopping ??= setTimeout(() => own.stop(), ENOUGH_FOR_MS);
    },
  });
  return own;
}

/** Show the time, and keep the screen awake, for as long as the take records. */
async function showOnAir(own) {
  const began = performance.now();
  const awake = navigator.wakeLock?.request().catch(() => {});
  offer("Stop and save");
  while (!own.hasStopped) {
    const seconds = (performance.now() - began) / 1000;
    tell("on-air", `● Recording ${clock(seconds)}`);
    if (seconds >= form.dataset.longestS) own.stop();
    await new Promise((resolve) => setTimeout(resolve, 200));
  }
  tell("on-air");
  if (underWay && take === own) offer("Saving…", false);
  (await awake)?.release();
}

async function record() {
  const now = new Date();
  const local = new Date(now - 60_000 * now.getTimezoneOffset()).toISOString();
  const fields = { ...Object.fromEntries(new FormData(form)), recorded_on: local.slice(0, 10) };
  let filename;
  const ownCopy = () => link("Save the whole recording on this computer", { href: URL.createObjectURL(take.recorded), download: filename });
  underWay = part("choices").disabled = true;
  offer("Getting ready…", false);
  tell("problem");
  forgetTake();
  try {
    await (stream ? endRehearsal() : turnOn());
    take = newTake();
    filename = `${fields.kind}-${local.slice(0, 19).replaceAll(":", "")}.${take.extension}`;
    await take.prepare(form.action, { ...fields, filename });
    const storing = take.record();
    showOnAir(take);
    const { url, whole } = await storing;
    tell("outcome", `Saved for ${fields.code}. `, link("Open the recording", { href: url }));
    if (!whole) tell("problem", `${CUT_SHORT} `, ownCopy());
  } catch (error) {
    tell("problem", `${error.code === "bad_length" ? CUT_SHORT : error.message} `, take?.recorded.size ? ownCopy() : "");
  } finally {
    underWay = part("choices").disabled = false;
    form.code.dispatchEvent(new Event("saved"));
    offer("Start recording");
    tell("offline");
    turnOff();
  }
}

if (obstacle()) {
  tell("problem", obstacle());
  button.disabled = part("turn-on").disabled = true;
}
part("turn-on").addEventListener("click", check);
for (const select of [camera, microphone]) select?.addEventListener("change", () => stream && check());
button.addEventListener("click", () => {
  if (underWay) take?.stop();
  else if (form.reportValidity()) record();
});
form.addEventListener("submit", (event) => event.preventDefault());
for (const tab of document.querySelectorAll(".kinds a")) {
  tab.addEventListener("click", () => (tab.search = new URLSearchParams({ kind: tab.dataset.kind, code: form.code.value })));
}
addEventListener("beforeunload", (event) => underWay && event.preventDefault());
addEventListener("pagehide", () => rehearsal?.abandon(true));
