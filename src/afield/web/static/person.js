// The person whose list this is. Changes to a stored user's history last only while they are shown.

import { state, update } from "./state.js";

export const person = () => state.guest ?? state.own;

export function revise(changes) {
  update({ [state.guest ? "guest" : "own"]: { ...person(), ...changes } });
}

/** Put `visits` first in the history. Of two for one place, the later in `visits` wins. */
export function add(visits) {
  const fresh = new Map(visits.map((visit) => [visit.item, visit]));
  const rest = person().history.filter(({ item }) => !fresh.has(item));
  revise({ history: [...fresh.values(), ...rest] });
}

export const visitTo = (place, rating, date = null) => ({
  item: place.chain ? place.name : place.item_id,
  name: place.name,
  rating,
  date,
  ...(place.chain && { chain: true }),
});

/** The history with any stored reviews that it does not override. */
export function everyVisit() {
  const { history, stored = [] } = person();
  const typed = new Set(history.map(({ item }) => item));
  return [...history, ...stored.filter(({ item }) => !typed.has(item))];
}
