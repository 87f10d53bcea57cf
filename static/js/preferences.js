// Values that last as long as the tab: through a reload or a new sign-in, but never past its end.

export function remembered(key, initial) {
  let value = JSON.parse(sessionStorage.getItem(key)) ?? initial;
  return {
    get value() {
      return value;
    },
    set value(changed) {
      value = changed;
      sessionStorage.setItem(key, JSON.stringify(value));
    },
    forget: () => sessionStorage.removeItem(key),
  };
}

/** A remembered value that `button` switches on and off. */
export function toggle(key, button, changed, initial = false) {
  const state = remembered(key, initial);
  button.ariaPressed = state.value;
  button.addEventListener("click", () => {
    button.ariaPressed = state.value = !state.value;
    changed();
  });
  return state;
}
