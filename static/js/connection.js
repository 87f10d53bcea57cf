// Sending something that must arrive. The server takes a repeat of any such request as the same one.

const RETRY_MS = 2000;

function showTrouble(troubled) {
  document.getElementById("offline")?.toggleAttribute("hidden", !troubled);
}

/** Resolves with the response and its text, however many tries that takes. */
export async function deliver(url, options) {
  for (;;) {
    try {
      const response = await fetch(url, options);
      const text = await response.text();
      if (response.status < 500) {
        showTrouble(false);
        return { response, text };
      }
    } catch {
      // The connection dropped.
    }
    showTrouble(true);
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

export const csrfHeader = () => ({ "X-CSRFToken": document.querySelector("[name=csrfmiddlewaretoken]").value });
