// Draws an assessment's plotly figure in the page's colours.

import { leaving } from "./leaving.js";

const CONFIG = { displayModeBar: false, showSendToCloud: false, responsive: true };

function draw(element, { data, layout }) {
  const style = getComputedStyle(element);
  const colour = (name) => style.getPropertyValue(`--${name}`);
  const axis = { gridcolor: colour("line"), fixedrange: true };
  const template = {
    layout: {
      margin: { t: 28, r: 8, b: 40, l: 52 },
      font: { family: style.fontFamily, size: 12, color: colour("muted") },
      paper_bgcolor: colour("surface"),
      plot_bgcolor: colour("surface"),
      xaxis: axis,
      yaxis: axis,
    },
  };
  Plotly.react(element, data, { ...layout, template }, CONFIG);
}

for (const element of document.querySelectorAll(".evidence-plot")) {
  const figure = JSON.parse(element.querySelector("script").textContent);
  draw(element, figure);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => draw(element, figure), { signal: leaving() });
  leaving().addEventListener("abort", () => Plotly.purge(element));
}
