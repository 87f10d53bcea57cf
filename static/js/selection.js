// Ticks a whole page at once, and shows the bulk actions while anything is ticked.

const actions = document.getElementById("bulk");
const boxes = () => [...document.querySelectorAll("[name=chosen]")];

function show() {
  const ticked = boxes().filter((box) => box.checked).length;
  actions.hidden = !ticked;
  actions.elements.scope.options[0].text = `The ${ticked} ticked`;
}

if (actions) {
  document.addEventListener("change", ({ target }) => {
    if (target.id === "tick-all") for (const box of boxes()) box.checked = target.checked;
    show();
  });
  addEventListener("pageshow", show);
}
