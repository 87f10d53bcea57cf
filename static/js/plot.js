// Draws plotly figures in the page's colours, which a figure may name as "var(--accent)".

const CONFIG = { displayModeBar: false, showSendToCloud: false, responsive: true };
const AXIS = { gridcolor: "var(--line)", fixedrange: true };
const LAYOUT = {
  margin: { t: 28, r: 8, b: 40, l: 52 },
  paper_bgcolor: "var(--surface)",
  plot_bgcolor: "var(--surface)",
  xaxis: AXIS,
  yaxis: AXIS,
};

export function plot(element, { data, layout }) {
  const style = getComputedStyle(element);
  const font = { family: style.fontFamily, size: 12, color: "var(--muted)" };
  const json = JSON.stringify([data, { ...layout, template: { layout: { ...LAYOUT, font } } }]);
  const colour = (_, name) => JSON.stringify(style.getPropertyValue(name));
  const draw = () => Plotly.react(element, ...JSON.parse(json.replace(/"var\((--[a-z-]+)\)"/g, colour)), CONFIG);
  draw();
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
}

for (const element of document.querySelectorAll(".plot")) {
  plot(element, JSON.parse(element.querySelector("script").textContent));
}
