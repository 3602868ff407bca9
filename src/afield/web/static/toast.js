// A passing message, with a way to undo what it reports.

import { $, el, fill } from "./dom.js";

const SHOWN_MS = 8000;
let timer;

export function toast(message, undo) {
  const close = () => fill($("toast"));
  const onclick = () => {
    close();
    undo();
  };
  fill($("toast"), el("span", {}, message), undo && el("button.link", { onclick }, "Undo"));
  clearTimeout(timer);
  timer = setTimeout(close, SHOWN_MS);
}
