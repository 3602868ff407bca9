// The suggestions, with their loading, empty and failed states.

import { latest } from "./api.js";
import { card, starter } from "./card.js";
import { $, calm, counted, el, fill } from "./dom.js";
import { markLost } from "./history.js";
import { forget } from "./places.js";
import { fetchList } from "./request.js";
import { NO_FILTERS, on, state, update } from "./state.js";

const GLIDE = { duration: 320, easing: "cubic-bezier(.2, .8, .2, 1)" };

/** Cards glide from where they were, and a keyboard keeps its place in the list. */
function replaceCards(cards) {
  const old = [...$("list").children];
  const tops = new Map(old.map((item) => [item.dataset.item, item.offsetTop]));
  const focused = old.findIndex((item) => item.contains(document.activeElement));
  fill($("list"), cards);
  if (focused >= 0) (cards[focused] ?? $("list-title")).focus({ preventScroll: true });
  for (const item of calm() ? [] : cards) {
    const top = tops.get(item.dataset.item);
    if (top === undefined) item.animate({ opacity: [0, 1], scale: [0.97, 1] }, GLIDE);
    else item.animate({ translate: [`0 ${top - item.offsetTop}px`, "0 0"] }, GLIDE);
  }
}

export function showTrouble(title, message, action, onclick) {
  const button = action && el("button.primary", { onclick }, action);
  fill($("trouble"), el("h3", {}, title), el("p", {}, message), button).hidden = false;
  fill($("list-title"), "Your list");
  fill($("notes"));
  replaceCards([]);
  $("suggestions").ariaBusy = false;
  update({ list: [] });
}

function show({ list, notes, visited, lost, starting }) {
  markLost(lost);
  update({ visited });
  if (!list.length) return showTrouble("Nothing is left to suggest", notes.join(" "));
  const fresh = list.filter((row) => row.new).length;
  const tally = `${fresh === list.length ? "all" : fresh} of a kind never tried`;
  if (starting)
    fill($("list-title"), "Been to any of these?", el("small", {}, "Rate one to begin"));
  else fill($("list-title"), `${counted(list.length, "place")} to try`, el("small", {}, tally));
  $("spoken").textContent = starting ? "" : `${counted(list.length, "place")}, ${tally}.`;
  fill($("trouble")).hidden = true;
  $("list").className = starting ? "starters" : "";
  replaceCards(list.map(starting ? starter : card));
  fill($("notes"), !starting && notes.map((note) => el("li", {}, note)));
  $("suggestions").ariaBusy = false;
  update({ list });
}

function fail({ status, field, message }) {
  const act = (work) => () => {
    $("list-title").focus({ preventScroll: true });
    work();
  };
  if (status === 422 && !["history", "exclude", "user"].includes(field)) {
    const loosen = act(() => update({ filters: NO_FILTERS }));
    showTrouble("Nothing fits all of that", message, "Clear the filters", loosen);
  } else {
    forget();
    showTrouble("The list did not arrive", message, "Try again", act(refresh));
  }
}

const load = latest(fetchList, show, fail);

function refresh() {
  $("suggestions").ariaBusy = true;
  load();
}

export function startList() {
  on("own guest adventure filters", refresh);
  refresh();
}
