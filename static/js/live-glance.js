// Shows a glance: the advice, the tracked outline, the progress and the results so far.

import { clock } from "./timeline.js";

const SHORTEST_STRIP_S = 30;
const ADVICE_LINGERS_MS = 1500;

const part = (id) => document.getElementById(id);
const element = (tag, className, ...children) => {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
};
const advised = new Map();

/** Screen readers repeat whatever is written to a live region, so write only what has changed. */
export function say(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

export function showAdvice(messages, otherwise = "") {
  const now = performance.now();
  for (const message of messages) advised.set(message, now);
  for (const [message, at] of advised) if (now - at > ADVICE_LINGERS_MS) advised.delete(message);
  const notices = [...advised.keys()].map((message) => element("p", "notice warning", element("span", "state waiting"), message));
  if (!notices.length && otherwise) notices.push(element("p", "notice success", element("span", "state done"), otherwise));
  if (part("advice").textContent !== notices.map((each) => each.textContent).join("")) part("advice").replaceChildren(...notices);
}

export function showOutlines(outlines) {
  const preview = part("preview");
  if (!preview?.videoWidth) return;
  const { videoWidth: width, videoHeight: height } = preview;
  const lines = outlines.map((line) => `M${line.map(([x, y]) => `${x * width} ${y * height}`).join("L")}`);
  part("outline").setAttribute("viewBox", `0 0 ${width} ${height}`);
  for (const path of part("outline").children) path.setAttribute("d", lines.join(""));
}

export function clearGlance() {
  advised.clear();
  showAdvice([]);
  showOutlines([]);
}

/** Returns whether there is enough. */
export function showProgress(usable) {
  const progress = part("usable");
  const enough = usable >= progress.max;
  progress.value = usable;
  say(part("usable-count"), String(usable));
  say(part("enough"), enough ? "That is enough." : "");
  return enough;
}

export function showResults(results) {
  part("results").hidden = !results;
  part("so-far").hidden = !results?.likeliest.length;
  if (!results) return;
  if (part("live-strip")) drawStrip(part("live-strip"), results.bars, results.time_s);
  part("live-figures").replaceChildren(
    ...results.figures.map(({ name, value, note }) => element("div", "", element("dt", "", name), element("dd", "", value), element("dd", "help", note))),
  );
  part("likeliest").replaceChildren(
    ...results.likeliest.flatMap(({ name, probability }) => [
      element("span", "", name),
      Object.assign(element("progress", ""), { value: probability, ariaHidden: true }),
      element("span", "", (Math.floor(100 * probability) / 100).toFixed(2)),
    ]),
  );
  part("explained").replaceChildren(
    ...results.explained.map(({ name, value, note }) => element("p", "", `${name} `, element("strong", "", value), element("span", "help", note))),
    ...results.doubts.map((message) => element("p", "notice warning", message)),
  );
}

function drawStrip(svg, bars, seconds) {
  const top = Number(svg.dataset.top);
  const start = bars[0]?.start_s > SHORTEST_STRIP_S ? bars[0].start_s : 0;
  const span = Math.max(seconds - start, SHORTEST_STRIP_S);
  svg.setAttribute("viewBox", `${start} 0 ${span} ${top}`);
  svg.replaceChildren(
    ...bars.map(({ start_s, end_s, value, kind }) => {
      const bar = document.createElementNS(svg.namespaceURI, "rect");
      const height = Math.min(Math.max(value ?? top, top / 50), top);
      const shape = { class: kind, x: start_s, width: 0.88 * (end_s - start_s), y: top - height, height };
      for (const [name, size] of Object.entries(shape)) bar.setAttribute(name, size);
      return bar;
    }),
  );
  say(part("strip-start"), clock(start));
  say(part("strip-end"), clock(start + span));
}
