// Marking, adjusting and judging stretches of the recording. Times are in milliseconds.

import { leaving } from "./leaving.js";
import { keepMarks, same } from "./marks.js";
import { followPlayer } from "./timeline.js";

const REACTION_MS = 1500; // A detection can still be judged this long after it has played.
const GRIP_PX = 5;

const section = document.getElementById("annotating");
const [track, layer, output, status, regions] = [".track", ".layer", "output", "[role=status]", "select"].map((selector) => section.querySelector(selector));
const control = (name) => section.querySelector(`[data-action=${name}]`);
const json = (id) => JSON.parse(document.getElementById(id)?.textContent ?? null);
const duration = Math.round(1000 * section.dataset.duration);
const kinds = control("kind").dataset.kinds.split(" ");
const detections = (json("moments")?.events ?? []).map(({ start_s, end_s, region }) => ({ start: 1000 * start_s, end: 1000 * end_s, region }));
const marks = keepMarks(section.dataset, json("marks") ?? [], show);
const begun = {}; // Where each unfinished mark started.
let [kind] = kinds;
let selected;
let dragged;

const now = () => Math.min(Math.floor(1000 * timeline.position()), duration);
const isFinding = (mark) => kinds.includes(mark?.kind);
const row = (mark) => (isFinding(mark) ? kinds.indexOf(mark.kind) : kinds.length);
const seconds = (time) => (time / 1000).toFixed(2);
const describe = (mark) => `${mark.kind} ${mark.region} ${seconds(mark.start)} to ${seconds(mark.end)} s`;

function bar(mark) {
  const element = Object.assign(document.createElement("div"), { className: isFinding(mark) ? "finding" : mark.kind, title: describe(mark) });
  element.classList.toggle("selected", same(mark, selected));
  element.style.left = `${(100 * mark.start) / duration}%`;
  element.style.width = `${(100 * (mark.end - mark.start)) / duration}%`;
  element.style.setProperty("--row", row(mark));
  return element;
}

function show(answer) {
  const all = marks.all();
  // The server may have merged the selected mark into a larger one.
  const holdsSelected = (mark) => mark.kind === selected.kind && mark.region === selected.region && mark.start <= selected.start && selected.end <= mark.end;
  selected &&= all.find((mark) => same(mark, selected)) ?? all.find(holdsSelected);
  if (isFinding(selected)) [kind, regions.value] = [selected.kind, selected.region];
  const starts = Object.entries(begun).map(([name, start]) => ({ start, end: start, kind: name === "mark" ? kind : "checked", region: "" }));
  layer.replaceChildren(...[...all, ...starts].map(bar));
  for (const name of ["mark", "check"]) control(name).ariaPressed = name in begun;
  for (const name of ["start", "end", "remove"]) control(name).disabled = !selected;
  control("kind").textContent = kind[0].toUpperCase() + kind.slice(1);
  status.textContent = answer?.error ?? (selected ? `Selected: ${describe(selected)}` : "");
  if (answer?.summary) document.getElementById("annotation-summary").innerHTML = answer.summary;
}

function add(mark, removed = []) {
  if (mark.start >= mark.end) return;
  selected = mark;
  marks.change([mark], removed);
}

const adjust = (changes) => add({ ...selected, ...changes }, [selected]);

function startOrEnd(name, meaning) {
  if (!(name in begun)) return void (begun[name] = now());
  const [start, end] = [begun[name], now()].sort((one, other) => one - other);
  delete begun[name];
  add({ start: Math.min(start, duration - 1), end: Math.min(Math.max(end, start + 1), duration), ...meaning });
}

/** Judge the detection at the playhead, in place of any earlier judgement, and go to the next. */
function judge(meaning) {
  const index = detections.findLastIndex(({ start }) => start <= now());
  const found = detections[index];
  if (!found || now() > found.end + REACTION_MS) return;
  const earlier = marks.all().filter((mark) => mark.start === found.start && mark.end === found.end && mark.kind !== "checked");
  add({ ...found, ...meaning }, earlier);
  if (detections[index + 1]) timeline.seek((detections[index + 1].start + 1) / 1000);
}

function selectAt(time, wanted = () => true, slack = 1) {
  const here = marks.all().filter((mark) => mark.start - slack <= time && time <= mark.end + slack && wanted(mark));
  here.sort((one, other) => row(one) - row(other) || other.start - one.start);
  selected = here[(here.findIndex((mark) => same(mark, selected)) + 1) % here.length];
}

const ACTIONS = {
  mark: () => startOrEnd("mark", { kind, region: regions.value }),
  check: () => startOrEnd("check", { kind: "checked", region: "" }),
  accept: () => judge({ kind: kinds[0] }),
  reject: () => judge({ kind: "rejected", region: "" }),
  select: () => selectAt(now()),
  kind() {
    kind = kinds[(kinds.indexOf(kind) + 1) % kinds.length];
    if (isFinding(selected) && !("mark" in begun)) adjust({ kind });
  },
  start: () => adjust({ start: now() }),
  end: () => adjust({ end: now() }),
  remove: () => marks.change([], [selected]),
};

const timeline = followPlayer(track, duration / 1000, output, (position) => `${position.toFixed(2)} s`);

section.addEventListener("click", ({ target }) => {
  const { action } = target.dataset;
  if (!action) return;
  if (action === "mark" && !("mark" in begun)) selected = undefined;
  ACTIONS[action]();
  show();
});
regions.addEventListener("change", () => isFinding(selected) && adjust({ region: regions.value }));
// The playhead follows the pointer, so an edge that is dragged shows the frame it is dropped on.
track.addEventListener("pointerdown", ({ clientY }) => {
  const { top, height, width } = track.getBoundingClientRect();
  const inRow = (mark) => row(mark) === Math.floor(((clientY - top) / height) * (kinds.length + 1));
  const grip = (GRIP_PX * duration) / width;
  const [edge] = ["start", "end"].sort((one, other) => Math.abs(selected?.[one] - now()) - Math.abs(selected?.[other] - now()));
  dragged = selected && inRow(selected) && Math.abs(selected[edge] - now()) < grip ? { edge, from: now() } : undefined;
  if (!dragged) selectAt(now(), inRow, grip);
  show();
});
track.addEventListener("pointerup", () => dragged && dragged.from !== now() && adjust({ [dragged.edge]: now() }));

const signal = leaving();
document.addEventListener("stops", ({ detail }) => detail.push(...marks.all().filter(isFinding).map(({ start, end }) => ({ start_s: start / 1000, end_s: end / 1000 }))), { signal });
document.addEventListener("moving-on", (event) => Object.keys(begun).length && event.preventDefault(), { signal });
document.addEventListener("visited", ({ detail }) => {
  selected = marks.all().find((mark) => mark.kind !== "checked" && mark.start === Math.round(1000 * detail.start_s));
  show();
}, { signal });
track.style.setProperty("--rows", kinds.length + 1);
show();
