// Goes to the next case without loading a new document, so that its preloaded recording plays at once.

import { deliver } from "./connection.js";
import { rest } from "./keys.js";
import { leave, player } from "./leaving.js";

const unsaved = new Set();
let preloaded;
let visits = 0;
let busy = false;

/** Hold back any move to another case until `work` has settled. */
export function finishFirst(work) {
  unsaved.add(work);
  work.finally(() => unsaved.delete(work));
}

export function preload(tag, source) {
  unload(preloaded);
  preloaded = Object.assign(document.createElement(tag), { preload: "auto", src: source });
}

/** Whatever has unfinished work cancels the `moving-on` event, and the reader is then asked. */
const mayLeave = () => document.dispatchEvent(new Event("moving-on", { cancelable: true })) || confirm("A mark is not ended, or a change is not saved. Move on and lose it?");

/** Show the page that a request leads to. `accepted` is called if it was redirected within the study. */
export async function visit(url, options, accepted) {
  if (busy || !mayLeave()) return;
  busy = true;
  try {
    await Promise.all(unsaved);
    const { response, text } = await deliver(url, options);
    const page = new DOMParser().parseFromString(text, "text/html");
    // Refused or signed out. A new load of this case signs in again, and then restores the draft.
    if (!response.ok || !page.querySelector(".study-name")) return location.reload();
    leave();
    if (response.redirected) accepted?.();
    history.replaceState(null, "", response.url);
    await show(page);
  } finally {
    busy = false;
  }
}

async function show(page) {
  unload(player());
  const main = page.querySelector("main");
  const fresh = page.getElementById("player");
  if (fresh && fresh.getAttribute("src") === preloaded?.getAttribute("src") && !preloaded.error) {
    for (const { name, value } of fresh.attributes) if (name !== "src") preloaded.setAttribute(name, value);
    document.adoptNode(main).querySelector("#player").replaceWith(preloaded);
    preloaded = undefined;
  }
  main.ariaBusy = true;
  document.querySelector("main").replaceWith(main);
  document.title = page.title;
  scrollTo(0, 0);
  rest();
  window.htmx.process(main);
  if (main.querySelector("[data-lease]")) player()?.play().catch(console.warn);
  visits += 1;
  await Promise.all([...main.querySelectorAll("script[type=module]")].map(run));
  main.ariaBusy = null;
}

/** A parsed script is inert, and a module runs once for each address, fragment included. */
function run({ type, src }) {
  const script = Object.assign(document.createElement("script"), { type, src: `${src}#${visits}`, async: false });
  return new Promise((resolve) => {
    script.onload = script.onerror = resolve;
    document.head.append(script);
  }).then(() => script.remove());
}

/** Free a recording's decoder and connection now, not when it is collected. */
function unload(media) {
  media?.remove();
  media?.removeAttribute("src");
  media?.load();
}
