// One take: a recorder whose chunks go to the server as they come, and the glances that come back.

import { csrfHeader } from "./connection.js";
import { recorderOf } from "./live-devices.js";
import { Refusal, Transfer } from "./tus.js";

const CHUNK_MS = 200;
const GLANCE_MS = 150;
const READY_WITHIN_MS = 10_000;
const PATIENCE_MS = 5000;
const WATCHED = ["starting", "watching"];

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Calls `onGlance({state, glance})` as the server watches, and `onTrouble(true)` while it is out of reach. */
export class Take {
  /** All that has been recorded. It is kept until the end, in case the server cannot be reached. */
  recorded = new Blob();
  hasStopped = false;
  #recorder;
  #transfer;
  #onGlance;
  #state = "starting";
  #abandoned = false;
  #request;

  constructor(stream, { onGlance, onTrouble }) {
    this.#recorder = recorderOf(stream);
    this.#transfer = new Transfer(onTrouble);
    this.#onGlance = onGlance;
  }

  get extension() {
    return this.#recorder.mimeType.includes("mp4") ? "mp4" : "webm";
  }

  /** Resolves once the live analysis is ready for the first frame, or will not be. */
  async prepare(endpoint, fields) {
    await (this.#request = this.#begin(endpoint, fields));
    const deadline = performance.now() + READY_WITHIN_MS;
    while (this.#state === "starting" && !this.#abandoned && performance.now() < deadline) await sleep(50);
  }

  /** Records until `stop()`. Resolves with the stored recording, and whether it is `whole`. */
  record() {
    return (this.#request = this.#send().finally(() => {
      this.stop();
      this.hasStopped = true;
    }));
  }

  stop() {
    this.hasStopped ||= this.#recorder.state === "recording";
    this.#recorder.stop();
  }

  /** Throw the take away. With `now`, the page is closing and cannot wait for a chunk in flight. */
  async abandon(now = false) {
    this.#abandoned = true;
    this.stop();
    if (!now) await Promise.race([this.#request?.catch(() => {}), sleep(PATIENCE_MS)]);
    if (this.#transfer.url) await fetch(this.#transfer.url, { method: "DELETE", headers: csrfHeader(), keepalive: true }).catch(() => {});
  }

  async #begin(endpoint, fields) {
    const response = await fetch(endpoint, { method: "POST", headers: csrfHeader(), body: new URLSearchParams(fields) }).catch(() => {
      throw new Error("The server cannot be reached. Check the connection, then try again.");
    });
    const answer = await response.json().catch(() => ({ message: "The server did not take the recording. Reload the page, and sign in if you are asked to." }));
    if (!answer.upload) throw new Refusal(answer);
    Object.assign(this.#transfer, { url: answer.upload, offset: 0 });
    this.#follow(answer.glance);
  }

  async #send() {
    if (this.#abandoned) return;
    const [recorder, transfer] = [this.#recorder, this.#transfer];
    let flushed = false; // The last chunk comes a moment after the stop.
    let wake = () => {};
    recorder.ondataavailable = ({ data }) => {
      this.recorded = new Blob([this.recorded, data]);
      wake();
    };
    recorder.onstop = () => {
      flushed = this.hasStopped = true;
      wake();
    };
    recorder.start(CHUNK_MS);
    while (!transfer.recording && !this.#abandoned) {
      if (flushed || transfer.offset < this.recorded.size) await transfer.sendNext(this.recorded, flushed);
      else await new Promise((resolve) => (wake = resolve));
    }
    return { ...transfer.recording, whole: flushed && transfer.offset === this.recorded.size };
  }

  async #follow(url) {
    while (WATCHED.includes(this.#state) && !this.#abandoned) {
      const response = await fetch(url, { signal: AbortSignal.timeout(PATIENCE_MS) }).catch(() => undefined);
      if (response?.status === 404 || response?.redirected) return;
      const seen = await response?.json().catch(() => undefined);
      if (seen && !this.#abandoned) {
        this.#state = seen.state;
        this.#onGlance(seen);
      }
      await sleep(seen ? GLANCE_MS : 10 * GLANCE_MS);
    }
  }
}
