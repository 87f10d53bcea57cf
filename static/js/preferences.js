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
