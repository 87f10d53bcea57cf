// Plots a classifier's ROC and precision-recall curves: solid with people held out, dotted with rows.

import { plot } from "./plot.js";

const COLOURS = ["accent", "warn", "text", "good"];

const curves = JSON.parse(document.getElementById("curve-points").textContent);
const labels = [...new Set(curves.map((curve) => curve.label))];

const data = curves.flatMap(({ label, split, sensitivity, false_positive_rate, precision }) => {
  const name = labels.length > 1 ? `${label}: ${split.toLowerCase()}` : split;
  const line = { color: `var(--${COLOURS[labels.indexOf(label) % COLOURS.length]})`, dash: split === curves[0].split ? "solid" : "dot" };
  const trace = { type: "scatter", mode: "lines", name, legendgroup: name, hovertemplate: "%{x:.2f}, %{y:.2f}<extra></extra>" };
  return [
    { ...trace, line, x: [0, ...false_positive_rate], y: [0, ...sensitivity] },
    { ...trace, line: { ...line, shape: "vh" }, x: [0, ...sensitivity], y: [precision[0], ...precision], xaxis: "x2", yaxis: "y2", showlegend: false },
  ];
});
const axis = (text) => ({ title: { text, standoff: 4, font: { size: 13 } }, range: [-0.02, 1.02], dtick: 0.5, zeroline: false });
const layout = {
  margin: { t: 4, l: 48 },
  legend: { orientation: "h", y: 1.02, yanchor: "bottom" },
  grid: { rows: 1, columns: 2, pattern: "independent", xgap: 0.25 },
  xaxis: axis("False positive rate"),
  yaxis: axis("Sensitivity"),
  xaxis2: axis("Sensitivity"),
  yaxis2: axis("Precision"),
};
plot(document.getElementById("curves"), { data, layout });
