// What survives a reload. Where the browser refuses storage, the page works and forgets.

import { on, state, update } from "./state.js";

export function recall(name) {
  try {
    return JSON.parse(localStorage.getItem(`afield.${name}`));
  } catch {
    return null;
  }
}

export function keep(name, value) {
  try {
    localStorage.setItem(`afield.${name}`, JSON.stringify(value));
  } catch {
    // The history still lives in this tab, and can be exported.
  }
}

const isText = (value) => typeof value === "string" && value.trim() !== "";
const listed = (value) => (Array.isArray(value) ? value : []);

function recalledPerson() {
  const { history, dismissed } = recall("person") ?? {};
  return {
    history: listed(history).filter((visit) => isText(visit?.item) && isText(visit.name)),
    dismissed: listed(dismissed).filter(isText),
  };
}

export function startSaving() {
  const adventure = recall("adventure");
  if (Number.isFinite(adventure) && adventure >= 0 && adventure <= 1) update({ adventure });
  update({ own: recalledPerson() });
  on("own", () => keep("person", state.own));
  on("adventure", () => keep("adventure", state.adventure));
  addEventListener("storage", ({ key }) => {
    if (key === "afield.person") update({ own: recalledPerson() });
  });
}
