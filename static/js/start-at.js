// Opens the recording at the second that the address names.

import { onPlayer, player } from "./leaving.js";

const seconds = Number(new URLSearchParams(location.search).get("at"));

function start() {
  if (Number.isFinite(seconds) && player()) player().currentTime = seconds;
}

if (player()?.readyState) start();
else onPlayer(["loadedmetadata"], start);
