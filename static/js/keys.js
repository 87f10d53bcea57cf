// A key presses the element whose `data-keys` names it, so each key is also a visible control.

const NAMES = { " ": "Space", ArrowLeft: "←", ArrowRight: "→", Backspace: "Delete", "=": "+" };
const TYPING = "textarea, select, input:not([type=radio], [type=checkbox], [type=file])";
const OWN_USE = {
  Space: "button, summary, input, video, audio",
  Enter: "button, summary, a, [type=file]",
  "←": "[type=radio], video, audio",
  "→": "[type=radio], video, audio",
};

const controls = () => [...document.querySelectorAll("[data-keys]")].filter((each) => !each.matches("details:not([open]) :not(summary)"));

/** Take the focus off any control, so that Space plays and Enter records. */
export const rest = () => document.querySelector("main").focus({ preventScroll: true });

function press(key) {
  const control = controls().find((each) => each.dataset.keys === key);
  control?.click();
  if (control?.querySelector("[type=radio], [type=checkbox]")) rest();
  return control;
}

function listKeys() {
  const dialog = document.getElementById("keys");
  const rows = controls().flatMap((control) => {
    const [term, meaning, key] = ["dt", "dd", "kbd"].map((tag) => document.createElement(tag));
    term.appendChild(key).textContent = control.dataset.keys;
    meaning.textContent = control.title || control.textContent;
    const row = document.createElement("div");
    row.append(term, meaning);
    return row;
  });
  dialog.querySelector("dl").replaceChildren(...rows);
  dialog.showModal();
}

document.addEventListener("keydown", (event) => {
  if (event.defaultPrevented || event.isComposing || document.querySelector("dialog[open]")) return;
  const key = NAMES[event.key] ?? (event.key.length === 1 ? event.key.toUpperCase() : event.key);
  const commanded = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
  if (event.target.matches(TYPING)) {
    if (key === "Escape" || (key === "Enter" && event.target.matches("select"))) {
      event.preventDefault();
      rest();
    } else if (key === "Enter" && commanded && press(key)) event.preventDefault();
  } else if (!commanded && !(key in OWN_USE && event.target.matches(OWN_USE[key]))) {
    const held = event.repeat && !controls().some((each) => each.dataset.keys === key && "repeats" in each.dataset);
    if (held ? key === "Space" : press(key)) event.preventDefault();
  }
});

document.addEventListener("click", (event) => {
  if (event.target.closest("#list-keys")) listKeys();
  // A button that was clicked would otherwise keep Space and Enter to itself.
  else if (event.pointerType && event.target.closest("button[type=button][data-keys]")) rest();
});
