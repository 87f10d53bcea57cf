// The upload page: a row for each chosen file, with its participant and reference diagnosis.

import { onChosen, onDropped } from "./picking.js";
import { Job, sendAll, tally } from "./upload-queue.js";

const BULK_ABOVE = 10; // So many give way to single uploads.

const form = document.getElementById("upload");
const [inputs, chosen, template] = ["inputs", "chosen", "row"].map((id) => document.getElementById(id));
const rows = new Map(); // By job.

const stem = (file) => file.name.replace(/\.[^.]*$/, "");
const suffixes = () => form.querySelector("[name=kind]:checked").dataset.suffixes.split(" ");
const isRecording = (file) => suffixes().some((suffix) => file.name.toLowerCase().endsWith(suffix));

function add(found) {
  if (inputs.disabled) return;
  const taken = found.filter(({ path, file }) => path === file.name || isRecording(file));
  const namesakes = Object.groupBy(taken, ({ file }) => file.name);
  for (const { path, file } of taken) {
    const job = new Job(path, file);
    const row = template.content.firstElementChild.cloneNode(true);
    const code = row.querySelector("[name=code]");
    row.cells[0].textContent = row.cells[0].title = path;
    // Two IMG_0001.MOV in different folders are unlikely to be one person.
    if (namesakes[file.name].length === 1) code.value = stem(file).slice(0, code.maxLength);
    row.querySelector(".outcome").prepend(job.outcome);
    row.querySelector("button").addEventListener("click", () => {
      rows.delete(job);
      row.remove();
      refresh();
    });
    rows.set(job, row);
    chosen.querySelector("tbody").append(row);
  }
  document.getElementById("nothing").hidden = taken.length > 0;
  refresh();
}

function refresh() {
  chosen.hidden = !rows.size;
  tally([...rows.keys()]);
}

function lock(all) {
  inputs.disabled = all;
  for (const [job, row] of rows) {
    const locked = all || !job.isMissing;
    for (const control of row.querySelectorAll("input, select")) control.disabled = locked;
    row.querySelector("button").hidden = locked;
  }
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const shared = { kind: form.elements.kind.value, bulk: rows.size > BULK_ABOVE };
  for (const [job, row] of rows) {
    const [code, reference] = row.querySelectorAll("input, select");
    job.details = { ...shared, filename: job.path.slice(-255), code: code.value, reference: reference.value };
  }
  lock(true);
  await sendAll([...rows.keys()]);
  lock(false);
});

onChosen(document.getElementById("files"), add);
onDropped(add);
