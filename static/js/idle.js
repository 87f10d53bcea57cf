// Tells the server that someone is typing or clicking, and clears the screen once the session has ended.

import { csrfHeader } from "./connection.js";

const REPORTS_PER_TIMEOUT = 30;
const TICK_MS = 1000; // A single long timer would oversleep with the computer.
const RETRY_MS = 10_000;

const { timeLeft, signIn, timeout } = document.getElementById("account").dataset;
const timeoutMs = timeout * 1000;
const stepMs = timeoutMs / REPORTS_PER_TIMEOUT;
let reportedAt = Date.now();
let askAt = reportedAt + timeoutMs - stepMs;

/** Only the server knows the time left, since another tab may be in use. */
async function ask(options) {
  askAt = Date.now() + RETRY_MS;
  const answer = await fetch(timeLeft, options).then((response) => response.json()).catch(() => undefined);
  if (!answer) return;
  if (answer.seconds) askAt = Date.now() + answer.seconds * 1000;
  else location.replace(`${signIn}?next=${encodeURIComponent(location.pathname + location.search)}`);
}

function report() {
  if (Date.now() - reportedAt < stepMs) return;
  reportedAt = Date.now();
  ask({ method: "POST", headers: csrfHeader() });
}

for (const type of ["keydown", "pointerdown", "wheel"]) addEventListener(type, report, { capture: true, passive: true });
setInterval(() => Date.now() >= askAt && ask(), TICK_MS);
