// Plots each balanced accuracy with its interval, in the page's colours.

const CONFIG = { displayModeBar: false, showSendToCloud: false, responsive: true };

function draw(element, points) {
  const style = getComputedStyle(element);
  const colour = (name) => style.getPropertyValue(`--${name}`);
  const trace = {
    type: "scatter",
    mode: "markers",
    x: points.map((point) => point.value),
    y: points.map((point) => point.name),
    customdata: points.map((point) => [point.low, point.high, point.cases]),
    hovertemplate: "%{x:.1%} (%{customdata[0]:.1%} to %{customdata[1]:.1%}), n = %{customdata[2]}<extra></extra>",
    cliponaxis: false,
    marker: { size: 11, color: colour("accent") },
    error_x: {
      array: points.map((point) => point.high - point.value),
      arrayminus: points.map((point) => point.value - point.low),
      color: colour("accent"),
      width: 5,
    },
  };
  const layout = {
    margin: { t: 4, r: 24, b: 28, l: 64 },
    font: { family: style.fontFamily, size: 13, color: colour("muted") },
    paper_bgcolor: colour("surface"),
    plot_bgcolor: colour("surface"),
    xaxis: { range: [-0.005, 1.005], dtick: 0.1, tickformat: ".0%", gridcolor: colour("line"), zeroline: false, fixedrange: true },
    yaxis: { range: [points.length - 0.5, -0.5], showgrid: false, fixedrange: true },
  };
  Plotly.react(element, [trace], layout, CONFIG);
}

for (const element of document.querySelectorAll(".plot")) {
  const points = JSON.parse(element.querySelector("script").textContent);
  draw(element, points);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => draw(element, points));
}
