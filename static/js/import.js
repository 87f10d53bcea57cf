// The import page. The server makes each preview afresh from the sheet, the folder's listing and the answers.

import { csrfHeader } from "./connection.js";
import { onChosen, onDropped } from "./picking.js";
import { fingerprint } from "./tus.js";
import { Job, bytes, count, element, sendAll, tally, total } from "./upload-queue.js";

const SHEET = /\.(xlsx|xlsm|xls|ods|csv|tsv)$/i;
const FIRST_ROWS = 200;
const NO_ANSWER = "The server did not answer. Check that you are connected and signed in.";

const byId = (id) => document.getElementById(id);
const [form, inputs, preview, matched, working, refusal, showAll] = [
  "import", "inputs", "preview", "matched", "working", "refusal", "all",
].map(byId);

const fingerprints = new WeakMap(); // By file.
let files = new Map(); // By path.
let sheet, answers;
let jobs = [];
let turn = 0; // An answer that was overtaken by a later change is dropped.

class Trouble extends Error {}

// Choosing

async function take(found) {
  if (inputs.disabled) return;
  const loose = found.filter(({ path }) => SHEET.test(path) && !path.includes("/"));
  const given = loose.length === 1 ? loose[0] : undefined;
  const rest = found.filter((each) => each !== given);
  if (rest.length || !given) {
    const inside = takeFolder(rest).filter(({ path }) => SHEET.test(path) && !path.includes("/"));
    if (!given && inside.length === 1 && (!sheet || sheet.name === inside[0].path)) await takeSheet(inside[0].file);
  }
  if (given) await takeSheet(given.file);
  refresh();
}

/** Paths start below the folder, as they do for the command. */
function takeFolder(found) {
  const [top] = found[0]?.path.match(/^[^/]*\//) ?? [""];
  const shared = found.every(({ path }) => path.startsWith(top)) ? top : "";
  const inside = found.map(({ path, file }) => ({ path: path.slice(shared.length), file }));
  files = new Map(inside.map(({ path, file }) => [path, file]));
  byId("folder-chosen").textContent = `${shared && `${shared.slice(0, -1)}: `}${count(files.size, "file")}, ${bytes(total(inside))}`;
  return inside;
}

/** Keeps a copy, since a browser will not read a file again once it has been saved over. */
async function takeSheet(file) {
  const enough = file.slice(0, Number(form.dataset.maxBytes) + 1); // To be told that it is too large.
  sheet = new File([await enough.arrayBuffer()], file.name);
  answers = JSON.parse(sessionStorage.getItem(answersKey())) ?? { columns: {}, values: {} };
  byId("sheet-chosen").textContent = file.name;
}

// Answers outlast a reload, so that an import can be resumed as it was begun.
const answersKey = () => `${location.pathname} ${sheet.name}`;

preview.addEventListener("change", ({ target }) => {
  const [part, ...keys] = target.dataset.answer.split("\n");
  if (part === "columns") {
    for (const [header, field] of Object.entries(answers.columns)) if (field === target.value && field) answers.columns[header] = "";
    answers.columns[keys[0]] = target.value;
  } else if (part === "values") {
    (answers.values[keys[0]] ??= {})[keys[1]] = target.value;
  } else {
    answers[part] = target.value;
  }
  sessionStorage.setItem(answersKey(), JSON.stringify(answers));
  refresh();
});

// Previewing

async function ask(url, parts) {
  const body = new FormData();
  for (const [name, part] of Object.entries(parts)) body.set(name, part instanceof Blob ? part : new Blob([JSON.stringify(part)]));
  const answer = await fetch(url, { method: "POST", body, headers: csrfHeader() })
    .then((response) => response.json())
    .catch(() => ({ message: NO_ANSWER }));
  if (answer.message) throw new Trouble(answer.message);
  return answer;
}

async function list(chosen) {
  const sizes = Object.fromEntries([...chosen].filter(([, file]) => !isTheSheet(file)).map(([path, file]) => [path, file.size]));
  const { paths } = await ask(form.dataset.alike, { listing: { sizes } });
  for (const file of paths.map((path) => chosen.get(path))) {
    // One that cannot be read says so when it is uploaded.
    if (!fingerprints.has(file)) fingerprints.set(file, await fingerprint(file).catch(() => ""));
  }
  return { sizes, answers, fingerprints: Object.fromEntries(paths.map((path) => [path, fingerprints.get(chosen.get(path))])) };
}

const isTheSheet = (file) => file.name === sheet.name && file.size === sheet.size;

/** Shows that `work` is under way, and what went wrong if it fails. Resolves with its answer, if still wanted. */
async function attempt(doing, work) {
  const own = ++turn;
  Object.assign(working, { hidden: false, textContent: doing });
  refusal.hidden = byId("send").disabled = true;
  const answer = await work().catch((error) => error);
  if (own !== turn) return;
  working.hidden = true;
  byId("send").disabled = false;
  if (!(answer instanceof Error)) return answer;
  if (!(answer instanceof Trouble)) throw answer;
  refusal.hidden = false;
  refusal.firstElementChild.textContent = answer.message;
  preview.replaceChildren();
  matched.hidden = true;
}

const planAt = async (url) => ask(url, { sheet, listing: await list(files) });

async function refresh() {
  if (!sheet || !files.size) return;
  const plan = await attempt("Comparing the sheet with the folder…", () => planAt(form.dataset.preview));
  if (plan) show(plan);
}

function show({ html, headers, items }, isStarted = false) {
  const blanks = isStarted ? "Blanks filled in" : "Blanks to fill in";
  const focused = document.activeElement.dataset.answer;
  const opened = [...preview.querySelectorAll("details")].map(({ id, open }) => [id, open]);
  preview.innerHTML = html;
  for (const [id, open] of opened) if (open || id !== "columns") byId(id)?.toggleAttribute("open", open);
  [...preview.querySelectorAll("select")].find((select) => select.dataset.answer === focused)?.focus();

  jobs = items.map(({ path, details, cells, stored, fillsBlanks }) => {
    const job = Object.assign(new Job(path, files.get(path), details), { cells });
    if (stored) job.arrived("known", { ...stored, message: fillsBlanks ? blanks : undefined });
    return job;
  });
  matched.querySelector("thead tr").replaceChildren(...[...headers, "Upload"].map((textContent) => element("th", { textContent })));
  drawRows(FIRST_ROWS);
  tally(jobs);
  if (items.some((item) => item.fillsBlanks)) byId("send").hidden = false;
  matched.hidden = !jobs.length;
  byId("guide").hidden = true;
}

function drawRows(most) {
  const rows = jobs.slice(0, most).map(({ cells, outcome }) => {
    const row = element("tr");
    for (const content of [...cells, outcome]) row.insertCell().append(content);
    return row;
  });
  matched.querySelector("tbody").replaceChildren(...rows);
  Object.assign(showAll, { hidden: jobs.length <= most, textContent: `Show all ${count(jobs.length, "recording")}` });
}

// Importing

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  inputs.disabled = true;
  const plan = await attempt("Enrolling the participants…", () => planAt(form.dataset.start));
  if (plan) {
    show(plan, true);
    await sendAll(jobs);
    if (jobs.some((job) => job.state === "failed")) drawRows(Infinity);
  }
  inputs.disabled = false;
});

showAll.addEventListener("click", () => drawRows(Infinity));
refusal.lastElementChild.addEventListener("click", refresh);
onChosen(byId("folder"), take);
onChosen(byId("sheet"), ([chosen]) => chosen && takeSheet(chosen.file).then(refresh));
onDropped(take);
