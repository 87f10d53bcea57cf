// An expert's marks: what the server has, and the changes that are still on their way to it.

import { csrfHeader, deliver } from "./connection.js";
import { remembered } from "./preferences.js";
import { finishFirst } from "./swap.js";

const pack = ({ start, end, kind, region }) => [start, end, kind, region];
const unpack = ([start, end, kind, region]) => ({ start, end, kind, region });
export const same = (one, other) => Boolean(one && other) && String(pack(one)) === String(pack(other));

/** `changed(answer)` is called after each change, and again with the server's answer to it. */
export function keepMarks({ url, draft }, stored, changed) {
  const unsent = remembered(`marks/${draft}`, []);
  let sending = false;

  async function send() {
    sending = true;
    while (unsent.value.length) {
      const { added, removed } = unsent.value[0];
      const body = new URLSearchParams({ added: JSON.stringify(added), removed: JSON.stringify(removed) });
      const { response, text } = await deliver(url, { method: "POST", headers: csrfHeader(), body });
      // Signed out. The changes are sent once the page is back.
      if (response.redirected || response.status === 403) return location.reload();
      const answer = response.status === 404 ? { error: "This case is no longer yours." } : JSON.parse(text);
      stored = answer.marks ?? stored;
      unsent.value = unsent.value.slice(1);
      changed(answer);
    }
    unsent.forget();
    sending = false;
  }

  if (unsent.value.length) finishFirst(send());
  return {
    all() {
      const marks = new Map(stored.map((mark) => [String(mark), mark]));
      for (const { added, removed } of unsent.value) {
        for (const mark of removed) marks.delete(String(mark));
        for (const mark of added) marks.set(String(mark), mark);
      }
      return [...marks.values()].map(unpack);
    },
    change(added, removed) {
      unsent.value = [...unsent.value, { added: added.map(pack), removed: removed.map(pack) }];
      changed();
      if (!sending) finishFirst(send());
    },
  };
}
