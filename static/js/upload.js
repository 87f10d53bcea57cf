// Lists the chosen files, and sends them one at a time, each with its own progress and outcome.

import { upload } from "./tus.js";

const form = document.getElementById("upload");
const [picker, chosen, summary, sendButton] = ["files", "chosen", "summary", "send"].map((id) =>
  document.getElementById(id),
);
const unsent = new Map(); // Table row -> file.
let sending = false;

function add(files) {
  for (const file of files) {
    const row = document.getElementById("row").content.firstElementChild.cloneNode(true);
    const code = row.querySelector("[name=code]");
    row.cells[0].textContent = row.cells[0].title = file.name;
    code.value = file.name.replace(/\.[^.]*$/, "").slice(0, code.maxLength);
    row.querySelector("button").addEventListener("click", () => {
      unsent.delete(row);
      row.remove();
      refresh();
    });
    unsent.set(row, file);
    chosen.querySelector("tbody").append(row);
  }
  refresh();
}

function refresh() {
  chosen.hidden = !chosen.querySelector("tbody tr");
  sendButton.disabled = sending || !unsent.size;
  const uploaded = chosen.querySelectorAll(".done").length;
  summary.textContent = `${uploaded} uploaded, ${unsent.size} ${sending ? "to go" : "not uploaded"}`;
}

/** Resolves to `{message, url, isNew}`. It has a `url` only if the study now has the file. */
function put(file, details, progress) {
  const onProgress = (sent) => (progress.value = sent / file.size);
  return upload(form.action, file, details, { onProgress }).then(
    ({ url }) => ({ message: "Uploaded", url, isNew: true }),
    ({ message, url }) => ({ message, url }),
  );
}

async function send(row, file, kind) {
  const controls = row.querySelectorAll("input, select, button");
  const [code, reference, remove] = controls;
  const outcome = row.querySelector(".outcome span");
  const progress = Object.assign(document.createElement("progress"), { value: 0, ariaLabel: file.name });
  for (const control of controls) control.disabled = true;
  outcome.className = "";
  outcome.replaceChildren(progress);

  const details = { kind, code: code.value, reference: reference.value };
  const { message, url, isNew } = await put(file, details, progress);
  outcome.className = `state ${isNew ? "done" : url ? "known" : "failed"}`;
  if (url) {
    outcome.replaceChildren(Object.assign(document.createElement("a"), { href: url, textContent: message }));
    remove.remove();
    unsent.delete(row);
  } else {
    outcome.textContent = message;
    for (const control of controls) control.disabled = false;
  }
  return isNew;
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const kind = form.elements.kind.value;
  const outcomes = [];
  sending = true;
  for (const [row, file] of [...unsent]) {
    refresh();
    if (unsent.has(row)) outcomes.push(await send(row, file, kind));
  }
  sending = false;
  refresh();
  // Stay if there is anything to read, such as a refusal or a duplicate.
  if (!unsent.size && outcomes.every(Boolean)) location.assign(form.dataset.then);
});

picker.addEventListener("change", () => {
  add(picker.files);
  picker.value = "";
});

for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    event.preventDefault();
    picker.parentElement.classList.toggle("dragging", type === "dragover");
    if (type === "drop") add(event.dataTransfer.files);
  });
}

addEventListener("beforeunload", (event) => {
  if (sending) event.preventDefault();
});
