// Shows the severity box, named for its scale, only while a verdict that has a scale is chosen.

const scales = JSON.parse(document.getElementById("severity-scales").textContent);
const box = document.getElementById("id_severity");

function update() {
  const scale = scales[box.form.elements.label.value];
  box.closest(".field").hidden = box.disabled = !scale;
  if (!scale) return;
  [box.min, box.max] = [scale.lowest, scale.highest];
  box.labels[0].textContent = `${scale.name} (optional)`;
}

box.form.addEventListener("change", ({ target }) => {
  if (target.name !== "label") return;
  box.value = ""; // A number means something else on another scale.
  update();
});
update();
