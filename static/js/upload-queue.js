// Sends files one after another, with the progress and outcome of each and of all.

import { csrfHeader } from "./connection.js";
import { Refusal, upload } from "./tus.js";

const ENDS_ALL = ["disk_full", "signed_out", "forbidden", "stopped"];

const [queue, summary, overall, offline, sendButton, stopButton, saveButton] = [
  "queue", "summary", "overall", "offline", "send", "stop", "checksums",
].map((id) => document.getElementById(id));
let sending = false;
let stopping = false;

export const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
export const count = (number, noun) => `${number.toLocaleString("en-GB")} ${noun}${number === 1 ? "" : "s"}`;
export const bytes = (size) => (size < 1e9 ? `${Math.ceil(size / 1e5) / 10} MB` : `${(size / 1e9).toFixed(2)} GB`);
export const total = (files) => files.reduce((sum, { file }) => sum + file.size, 0);

/** One file on its way. `outcome` is the element that tells how it is going. */
export class Job {
  outcome = element("span");
  state = "unsent";

  constructor(path, file, details) {
    Object.assign(this, { path, file, details });
  }

  /** The study has the file, whether it is "done" just now or was "known". */
  arrived(state, { url, sha256, message }) {
    Object.assign(this, { state, sha256 });
    const link = element("a", { href: url, textContent: message ?? (state === "done" ? "Uploaded" : "In the study") });
    const checksum = sha256 ? [" ", element("code", { textContent: sha256.slice(0, 12), title: `SHA-256 ${sha256}` })] : [];
    this.#show(state, link, ...checksum);
  }

  get isMissing() {
    return this.state === "unsent" || this.state === "failed";
  }

  /** Resolves with the `Refusal`, if there is one. */
  async send(onProgress) {
    const progress = element("progress", { max: this.file.size || 1, value: 0, ariaLabel: this.path });
    this.#show("", progress);
    try {
      const recording = await upload(queue.dataset.endpoint, this.file, this.details, {
        onProgress(sent) {
          stopIfAsked();
          progress.value = sent;
          onProgress(sent);
        },
        onTrouble(troubled) {
          offline.hidden = !troubled;
          if (troubled) stopIfAsked();
        },
      });
      this.arrived("done", recording);
    } catch (refusal) {
      if (!(refusal instanceof Refusal)) throw refusal;
      this.state = refusal.code === "stopped" ? "unsent" : "failed";
      if (refusal.url) this.arrived("known", refusal);
      else this.#show(this.state === "failed" ? "failed" : "waiting", refusal.message);
      return refusal;
    }
  }

  #show(state, ...content) {
    this.outcome.className = state && `state ${state}`;
    this.outcome.replaceChildren(...content);
  }
}

function stopIfAsked() {
  if (stopping) throw new Refusal({ code: "stopped", message: "Stopped" });
}

/** Sends those of the jobs that the study lacks. */
export async function sendAll(jobs) {
  const missing = jobs.filter((job) => job.isMissing);
  let [sent, cause] = [0, ""];
  setSending(true);
  Object.assign(overall, { max: total(missing) || 1, value: 0 });
  for (const [index, job] of missing.entries()) {
    summary.textContent = `Sending ${index + 1} of ${count(missing.length, "file")}: ${job.path}`;
    const refusal = await job.send((part) => (overall.value = sent + part));
    overall.value = sent += job.file.size;
    if (!job.isMissing) unfinished().find((row) => row.dataset.name === job.details.filename)?.remove();
    if (ENDS_ALL.includes(refusal?.code)) {
      cause = refusal.code === "stopped" ? "" : ` ${refusal.message}`;
      break;
    }
  }
  tally(jobs);
  summary.append(cause);
  setSending(false);
}

/** Says where the jobs stand, and offers their checksums. */
export function tally(jobs) {
  const words = { done: "uploaded", known: "already in the study", failed: "refused", unsent: "to upload" };
  const parts = Object.entries(words).map(([state, word]) => [jobs.filter((job) => job.state === state), word]);
  const said = parts.filter(([some]) => some.length).map(([some, word]) => `${count(some.length, "file")} ${word}`);
  const unsent = jobs.filter((job) => job.state === "unsent");
  summary.textContent = said.join(", ") + (unsent.length ? ` (${bytes(total(unsent))}).` : ".");
  sendButton.hidden = !jobs.some((job) => job.isMissing);

  const summed = jobs.filter((job) => job.sha256);
  saveButton.hidden = !summed.length;
  saveButton.onclick = () => {
    const href = URL.createObjectURL(new Blob(summed.map((job) => `${job.sha256}  ${job.path}\n`)));
    element("a", { href, download: "checksums.sha256" }).click();
    URL.revokeObjectURL(href);
  };
}

function setSending(now) {
  [sending, stopping] = [now, false];
  overall.hidden = stopButton.hidden = !now;
  offline.hidden = true;
  if (now) sendButton.hidden = saveButton.hidden = true;
  // The button that had the focus has just gone.
  (now ? stopButton : sendButton.hidden ? queue.querySelector("a") : sendButton).focus({ preventScroll: true });
}

const unfinished = () => [...document.querySelectorAll("#unfinished li")];

for (const row of unfinished()) {
  row.querySelector("button").addEventListener("click", async () => {
    const response = await fetch(row.dataset.url, { method: "DELETE", headers: { "Tus-Resumable": "1.0.0", ...csrfHeader() } });
    if (response.ok || response.status === 404) row.remove();
  });
}

// It takes the place of the button that starts, so the second half of a double click lands on it.
stopButton.addEventListener("click", (event) => (stopping ||= event.detail < 2));

addEventListener("beforeunload", (event) => {
  if (sending) event.preventDefault();
});
