// Sends a file by the tus protocol, and carries on by itself after a dropped connection or a restart.

import { csrfHeader } from "./connection.js";

const CHUNK_BYTES = 8 << 20;
const [SAMPLES, SAMPLE_BYTES] = [16, 1 << 16];
const RETRY_MS = 2000;
const PATIENCE_MS = 120_000;
const RESUMABLE = [409, 460]; // Out of step, or damaged on the way.
const DISK_FULL = 507;

/** The server's reason for not taking a file. A duplicate's has the `url` of the recording. */
export class Refusal extends Error {
  constructor({ code, message, url }) {
    super(message);
    Object.assign(this, { code, url });
  }
}

const base64 = (bytes) => btoa(String.fromCharCode(...new Uint8Array(bytes)));
const hex = (bytes) => Array.from(new Uint8Array(bytes), (byte) => byte.toString(16).padStart(2, "0")).join("");

async function read(blob) {
  try {
    return await blob.arrayBuffer();
  } catch {
    throw new Refusal({ code: "unreadable", message: "The file cannot be read. It may have been moved or changed." });
  }
}

/** The same as `fingerprint_of` on the server. */
export async function fingerprint(file) {
  const starts = Array.from({ length: SAMPLES }, (_, n) => Math.floor((n * Math.max(file.size - SAMPLE_BYTES, 0)) / (SAMPLES - 1)));
  const samples = new Blob([`${file.size}\n`, ...starts.map((start) => file.slice(start, start + SAMPLE_BYTES))]);
  return hex(await crypto.subtle.digest("SHA-256", await read(samples)));
}

/** Resolves with the response, or with nothing if the offset must be asked for and the rest sent. */
async function send(url, method, headers, body) {
  const options = { method, body, headers: { "Tus-Resumable": "1.0.0", ...csrfHeader(), ...headers }, signal: AbortSignal.timeout(PATIENCE_MS) };
  const response = await fetch(url, options).catch(() => undefined);
  if (response?.ok) return response;
  if (!response || RESUMABLE.includes(response.status) || (response.status >= 500 && response.status !== DISK_FULL)) return;
  if (response.status === 401) throw new Refusal({ code: "signed_out", message: "You have been signed out. Sign in, and the upload can be resumed." });
  throw new Refusal(await response.json().catch(() => ({ code: "refused", message: "The server did not keep this file. Send it again." })));
}

/** One upload. `onTrouble(true)` is called while the server cannot be reached. */
export class Transfer {
  constructor(onTrouble = () => {}) {
    this.onTrouble = onTrouble;
  }

  /** With no `length`, it is declared with the last chunk. */
  async begin(endpoint, metadata, length) {
    const pairs = Object.entries(metadata).filter(([, value]) => value);
    const headers = {
      "Upload-Metadata": pairs.map(([key, value]) => `${key} ${base64(new TextEncoder().encode(value))}`).join(),
      ...(length === undefined ? { "Upload-Defer-Length": 1 } : { "Upload-Length": length }),
    };
    this.url = (await this.#insist(endpoint, "POST", headers)).headers.get("Location");
  }

  /** Send the next chunk of `blob`, which starts where the upload does. `whole` says it will not grow. */
  async sendNext(blob, whole = true) {
    const body = await read(blob.slice(this.offset, this.offset + CHUNK_BYTES));
    const headers = {
      "Content-Type": "application/offset+octet-stream",
      "Upload-Offset": this.offset,
      "Upload-Checksum": `sha256 ${base64(await crypto.subtle.digest("SHA-256", body))}`,
      ...(whole && { "Upload-Length": blob.size }),
    };
    const response = await send(this.url, "PATCH", headers, body);
    if (response) return this.#note(response);
    await this.#pause();
    await this.#insist(this.url, "HEAD");
  }

  async #insist(...request) {
    for (;;) {
      const response = await send(...request);
      if (response) return this.#note(response);
      await this.#pause();
    }
  }

  #pause() {
    this.onTrouble(true);
    return new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }

  #note(response) {
    const header = (name) => response.headers.get(name);
    this.onTrouble(false);
    this.offset = Number(header("Upload-Offset"));
    if (header("Recording-Id")) this.recording = { url: header("Recording-Page"), sha256: header("Recording-SHA256") };
    return response;
  }
}

/** Resolves with the recording's `url` and `sha256`, or rejects with a `Refusal`. */
export async function upload(endpoint, file, metadata, { onProgress, onTrouble } = {}) {
  const transfer = new Transfer(onTrouble);
  await transfer.begin(endpoint, { filename: file.name, ...metadata, fingerprint: await fingerprint(file) }, file.size);
  while (!transfer.recording) {
    onProgress?.(transfer.offset);
    await transfer.sendNext(file);
  }
  return transfer.recording;
}
