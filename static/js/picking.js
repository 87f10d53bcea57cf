// Files that were chosen or dropped, as `{path, file}`. A folder gives all the files below it.

const CLUTTER = /(^|\/)(\.|~\$|__MACOSX|\$RECYCLE|Thumbs\.db$|desktop\.ini$)/;

const inOrder = new Intl.Collator(undefined, { numeric: true }).compare;
const tidy = (found) => found.filter(({ path }) => !CLUTTER.test(path)).sort((a, b) => inOrder(a.path, b.path));

export function onChosen(input, take) {
  input.addEventListener("change", () => {
    take(tidy([...input.files].map((file) => ({ path: file.webkitRelativePath || file.name, file }))));
    input.value = ""; // So that choosing the same again counts as a change.
  });
}

/** Takes drops anywhere on the page, where a near miss would otherwise open the video instead. */
export function onDropped(take) {
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      event.preventDefault();
      for (const zone of document.querySelectorAll(".drop")) zone.classList.toggle("dragging", type === "dragover");
    });
  }
  document.addEventListener("drop", async (event) => {
    const entries = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
    if (entries.length) take(tidy((await Promise.all(entries.map(filesIn))).flat()));
  });
}

async function filesIn(entry) {
  if (CLUTTER.test(entry.name)) return [];
  if (entry.isFile) return [{ path: entry.fullPath.slice(1), file: await new Promise(entry.file.bind(entry)) }];
  const reader = entry.createReader();
  const found = [];
  // It gives a hundred entries at a time.
  for (let batch; (batch = await new Promise(reader.readEntries.bind(reader))).length; ) {
    found.push(...(await Promise.all(batch.map(filesIn))));
  }
  return found.flat();
}
