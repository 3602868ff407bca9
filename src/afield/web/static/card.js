// One suggestion.

import { el, fill } from "./dom.js";
import { add, person, revise, visitTo } from "./person.js";
import { whereabouts } from "./places.js";
import { focusRating, inStars, ratingControl } from "./rating.js";
import { state, update } from "./state.js";
import { toast } from "./toast.js";

// The card has a place of its own for the distance.
const DISTANCE = /^([\d.,]+ km|Steps) from (your usual area|the point you chose)$/;

const rater = (place) => ratingControl(place.name, (rating) => add([visitTo(place, rating)]));

function frame(selector, row, ...parts) {
  const point = (id) => () => update({ pointedAt: id });
  const properties = { tabIndex: -1, "data-item": row.item_id };
  const item = el(selector, properties, el("span.rank", {}, String(row.rank)), parts);
  for (const kind of ["pointerenter", "focusin"]) item.addEventListener(kind, point(row.item_id));
  for (const kind of ["pointerleave", "focusout"]) item.addEventListener(kind, point(null));
  return item;
}

/** The kinds are left out where `said` has them already. */
function facts({ kinds, distance_km: km, place }, said = "") {
  const named = kinds.slice(0, 3).join(", ");
  const parts = [
    named && !said.endsWith(named) && el("b", {}, named),
    place.price && "$".repeat(place.price),
    km !== null && `${km.toFixed(1)} km`,
    whereabouts(place),
  ];
  return el(
    "p.facts",
    {},
    parts.filter(Boolean).map((part) => el("span", {}, part)),
  );
}

function forecast({ prediction, chance_liked: chance }) {
  const { low, high } = state.about.scale;
  const digits = high - low > 20 ? 0 : high - low > 1 ? 1 : 2;
  const percent = Math.min(Math.max(Math.round(100 * chance), 1), 99);
  const gauge = el("span.gauge", {}, `${percent}%`);
  gauge.style.setProperty("--chance", `${percent}%`);
  const unit = inStars() ? el("i", {}, "★") : el("small", {}, `/${high}`);
  return el(
    "div.forecast",
    {},
    el("p", {}, el("span.expected", {}, prediction.toFixed(digits), unit), " expected"),
    el("p", {}, gauge, " you’ll like it"),
  );
}

function dismiss({ item_id: id, name }) {
  revise({ dismissed: [...person().dismissed, id] });
  const undo = () => revise({ dismissed: person().dismissed.filter((other) => other !== id) });
  toast(`${name} will not come up again.`, undo);
}

function actions(place) {
  const button = (text, onclick) =>
    el("button.quiet", { onclick, "aria-label": `${text}: ${place.name}` }, text);
  const row = el("div.actions");
  const offer = () =>
    fill(
      row,
      button("Been there", askRating),
      button("Not for me", () => dismiss(place)),
    );
  const askRating = () => {
    const onclick = () => offer().firstChild.focus();
    const cancel = el("button.remove", { onclick, "aria-label": "Cancel the rating" }, "×");
    focusRating(fill(row, rater(place), cancel));
  };
  return offer();
}

export function card(row) {
  const [novelty, ...reasons] = row.reasons.filter((reason) => !DISTANCE.test(reason));
  return frame(
    `li.card.panel.${row.new ? "new" : "familiar"}`,
    row,
    el("header", {}, el("p.novelty", {}, novelty), el("h3", {}, row.name), facts(row, novelty)),
    forecast(row),
    el(
      "ul.reasons",
      {},
      reasons.map((reason) => el("li", {}, reason)),
    ),
    actions(row.place),
  );
}

/** For someone with no history yet: just enough to recognise the place, and rate it. */
export function starter(row) {
  const heading = el("header", {}, el("h3", {}, row.name), facts({ ...row, distance_km: null }));
  return frame("li.starter.panel.new", row, heading, rater(row.place));
}
