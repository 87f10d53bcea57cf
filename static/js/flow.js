// One case's turn: keep its lease, preload the one after, send the verdict and move on.

import { csrfHeader } from "./connection.js";
import { keepDraft } from "./draft.js";
import { leaving, player } from "./leaving.js";
import { preload, visit } from "./swap.js";

const RENEW_EVERY_MS = 30_000;
const IDLE_AFTER_MS = 10 * 60_000;
const CONFLICT = 409;
const PRELOAD_AFTER_MS = 300; // The case on the screen goes first.

const form = document.getElementById("verdict");
const following = document.getElementById("following");
const signal = leaving();

function keepLease(url) {
  let activeAt = Date.now();
  for (const type of ["keydown", "pointerdown"]) document.addEventListener(type, () => (activeAt = Date.now()), { signal });
  const renewals = setInterval(async () => {
    if (Date.now() - activeAt > IDLE_AFTER_MS && player()?.paused !== false) return;
    const response = await fetch(url, { method: "POST", headers: csrfHeader() }).catch(() => undefined);
    if (response && !signal.aborted) document.getElementById("lease-lost").hidden = response.status !== CONFLICT;
  }, RENEW_EVERY_MS);
  signal.addEventListener("abort", () => clearInterval(renewals));
}

if (form) {
  const draft = keepDraft(form);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    visit(form.action, { method: "POST", body: new URLSearchParams(new FormData(form)) }, draft.forget);
  });
  if (form.dataset.lease) keepLease(form.dataset.lease);
}

if (following) {
  const timer = setTimeout(preload, PRELOAD_AFTER_MS, following.dataset.tag, following.dataset.source);
  signal.addEventListener("abort", () => clearTimeout(timer));
}

for (const link of document.querySelectorAll("a[data-in-place]")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    visit(link.href);
  });
}
