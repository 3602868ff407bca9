// Search as you type, with a rating beside each match.

import { ask, latest } from "./api.js";
import { $, el, fill } from "./dom.js";
import { add, everyVisit, visitTo } from "./person.js";
import { remember, whereabouts } from "./places.js";
import { focusRating, ratingControl } from "./rating.js";

const PAUSE_MS = 90;
const MATCHES = 6;

const box = $("search");
const found = $("found");

function show(rows) {
  fill(found, rows).hidden = !rows.length;
}

const remark = (text) => show([el("li.remark", { role: "status" }, text)]);

function match(place) {
  const rate = (rating) => {
    add([visitTo(place, rating)]);
    box.value = "";
    search("");
    show([]);
    box.focus();
  };
  const current = everyVisit().find(({ item }) => item === place.item_id)?.rating;
  const facts = [place.kinds[0], whereabouts(place), place.closed && "closed for good"];
  return el(
    "li",
    {},
    el("div", {}, el("b", {}, place.name), el("small", {}, facts.filter(Boolean).join(" · "))),
    ratingControl(place.name, rate, current),
  );
}

const search = latest(
  async (signal, q) => {
    if (!q) return [];
    await new Promise((resume) => setTimeout(resume, PAUSE_MS));
    return (await ask("search", { query: { q, n: MATCHES }, signal })).places;
  },
  (places, typed) => {
    remember(places);
    if (places.length || !typed) show(places.map(match));
    else remark(`Nothing here is called “${typed}”. Try fewer letters.`);
  },
  (error) => remark(error.message),
);

function steer(event) {
  const row = event.target.closest("li");
  if (event.key === "Escape") {
    box.focus();
    found.hidden = true;
  } else if (event.key === "ArrowDown" || (event.key === "Enter" && !row)) {
    found.hidden = !found.children.length;
    focusRating(row ? row.nextElementSibling : found);
  } else if (event.key === "ArrowUp" && row) {
    if (row.previousElementSibling) focusRating(row.previousElementSibling);
    else box.focus();
  } else return;
  event.preventDefault();
}

export function startSearch() {
  const follow = () => search(box.value.trim());
  box.oninput = follow;
  box.onfocus = () => (found.hidden = !found.children.length);
  $("finder").onkeydown = steer;
  for (const kind of ["focusin", "pointerdown"]) {
    addEventListener(kind, ({ target }) => (found.hidden ||= !$("finder").contains(target)));
  }
  follow();
}
