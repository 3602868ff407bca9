// Light or dark: as the system has it, until the person chooses.

import { $ } from "./dom.js";
import { keep, recall } from "./saved.js";
import { state, update } from "./state.js";

function wear(theme) {
  document.documentElement.dataset.theme = theme;
  update({ theme });
}

export function startTheme() {
  const dark = matchMedia("(prefers-color-scheme: dark)");
  const system = () => (dark.matches ? "dark" : "light");
  dark.onchange = () => wear(recall("theme") ?? system());
  dark.onchange();
  $("theme").onclick = () => {
    wear(state.theme === "dark" ? "light" : "dark");
    keep("theme", state.theme === system() ? null : state.theme);
  };
}
