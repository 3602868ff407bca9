// The row of places that the person has been to.

import { $, counted, el, fill } from "./dom.js";
import { add, everyVisit, person, revise } from "./person.js";
import { focusRating, ratingControl, written } from "./rating.js";
import { on, state } from "./state.js";

const SHOWN = 8;
const MORE = 100;
let shown = SHOWN;

const thenFocus = (work) => () => {
  work();
  ($("history").querySelector("button") ?? $("search")).focus();
};

function chip(visit) {
  const { item, name, rating } = visit;
  const { history } = person();
  const rerate = () => {
    const give = (given) => thenFocus(() => add([{ ...visit, rating: given }]))();
    score.replaceWith(ratingControl(name, give, rating));
    focusRating(row);
  };
  const remove = thenFocus(() => revise({ history: history.filter((x) => x.item !== item) }));
  const score = el(
    rating >= state.about.scale.liked ? "button.score.liked" : "button.score",
    { "aria-label": `${name}: ${rating ?? "not rated"}. Change the rating`, onclick: rerate },
    Number.isFinite(rating) ? written(rating) : "Rate",
  );
  const row = el(
    "li.chip",
    { "data-item": item },
    el("span", {}, name),
    score,
    history.includes(visit) &&
      el("button.remove", { "aria-label": `Remove ${name}`, onclick: remove }, "×"),
  );
  return row;
}

function render() {
  const { guest } = state;
  const visits = everyVisit();
  const hidden = person().dismissed.length;
  const extra = (text, work) => el("li", {}, el("button.link", { onclick: thenFocus(work) }, text));
  const showMore = () => {
    shown += MORE;
    render();
  };
  fill(
    $("history"),
    visits.slice(0, shown).map(chip),
    visits.length > shown && extra(`${visits.length - shown} more`, showMore),
    hidden &&
      extra(`Bring back ${counted(hidden, "hidden place")}`, () => revise({ dismissed: [] })),
    !visits.length && el("li.remark", {}, "None yet. Three or four are enough to start."),
  );
  $("yours-title").textContent = guest ? "Places of " : "Your places";
  if (guest) $("yours-title").append(el("code", {}, guest.user));
  $("leave").hidden = !guest;
  $("import").hidden = Boolean(guest);
  $("export").hidden = !visits.length;
  $("clear").hidden = Boolean(guest) || !visits.length;
  document.body.classList.toggle("newcomer", !visits.length);
}

/** Strike through what the catalogue has lost. It stays in the history, but is not sent. */
export function markLost(items) {
  for (const row of $("history").querySelectorAll(".chip")) {
    const lost = items.has(row.dataset.item);
    row.classList.toggle("lost", lost);
    row.title = lost ? "Not in this catalogue" : "";
  }
}

export function startHistory() {
  on("own guest", render);
  render();
}
