// Draws the stride times and the joints' cycles. They are plain SVG: a plotting library takes
// longer to load than the whole move to the next case may.

const SIDES = ["left", "right"];
const ABOUT_TICKS = 4;
const MOST_LARGE_DOTS = 100;

const { strides, angles, control_ranges: ranges } = JSON.parse(document.getElementById("gait-evidence").textContent);

function add(parent, tag, attributes, text = "") {
  const element = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

/** Round ticks that enclose the values, and `at(value)`, which runs from 0 to 100 between them. */
function axis(values) {
  const [least, most] = [Math.min, Math.max].map((pick) => values.reduce((one, other) => pick(one, other)));
  const rough = (most - least || 1) / ABOUT_TICKS;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 2.5, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.floor(least / step);
  const count = Math.max(Math.ceil(most / step) - first, 1);
  const ticks = Array.from({ length: count + 1 }, (_, n) => Number(((first + n) * step).toPrecision(6)));
  return { ticks, at: (value) => (100 * (value / step - first)) / count };
}

/** Draws the grid. Returns `place(x, y)`, in percent of the chart from its top left. */
function frame(svg, xs, ys) {
  const [across, up] = [axis(xs), axis(ys)];
  for (const tick of across.ticks) add(svg, "text", { class: "x", x: `${across.at(tick)}%`, y: "100%", dy: "1.25em" }, tick);
  for (const tick of up.ticks) {
    const y = `${100 - up.at(tick)}%`;
    add(svg, "line", { x2: "100%", y1: y, y2: y });
    add(svg, "text", { class: "y", x: -6, y }, tick);
  }
  return (x, y) => [across.at(x), 100 - up.at(y)];
}

function drawStrides(svg) {
  const counted = strides.filter((stride) => !stride.backwards);
  const place = frame(svg, counted.map((stride) => stride.start_s), [...ranges.stride_s, ...counted.map((stride) => stride.stride_s)]);
  const [bottom, top] = ranges.stride_s.map((seconds) => place(0, seconds)[1]);
  add(svg, "rect", { class: "controls", width: "100%", y: `${top}%`, height: `${bottom - top}%` });
  for (const { side, start_s, stride_s } of counted) {
    const [x, y] = place(start_s, stride_s);
    const dot = add(svg, "circle", { class: side, cx: `${x}%`, cy: `${y}%`, r: counted.length > MOST_LARGE_DOTS ? 1.75 : 3 });
    add(dot, "title", {}, `${side} stride of ${stride_s.toFixed(2)} s at ${start_s.toFixed(1)} s`);
  }
}

function drawCycle(svg, joint) {
  const curves = SIDES.filter((side) => angles[side]).map((side) => {
    const { mean, sd } = angles[side][joint];
    const [low, high] = [-1, 1].map((sign) => mean.map((degrees, n) => degrees + sign * sd[n]));
    return { side, mean, low, high };
  });
  const place = frame(svg, [0, 100], curves.flatMap(({ low, high }) => [...low, ...high]));
  const area = add(svg, "svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" });
  const points = (values) => values.map((degrees, n) => place((100 * n) / (values.length - 1), degrees));
  for (const { side, mean, low, high } of curves) {
    add(area, "polygon", { class: side, points: [...points(low), ...points(high).reverse()].join(" ") });
    add(area, "polyline", { class: side, points: points(mean).join(" ") });
  }
}

drawStrides(document.getElementById("stride-times"));
for (const svg of document.querySelectorAll("svg[data-joint]")) drawCycle(svg, svg.dataset.joint);
