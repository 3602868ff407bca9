// The kinds as stamps: inked where tried, ringed where the list offers one, blank where unexplored.

import { $, counted, el, fill } from "./dom.js";
import { filter, on, state } from "./state.js";

const SHOWN = 18;
const WORDS = { tried: "tried", offered: "on your list", unexplored: "unexplored" };
let showAll = false;

function stamp([name, standing]) {
  const chosen = state.filters.category === name;
  const button = el(
    `button.stamp.${standing}`,
    {
      title: name,
      "aria-label": `${name}: ${WORDS[standing]}. Show only this kind`,
      "aria-pressed": chosen,
      onclick: () => filter({ category: chosen ? "" : name }),
    },
    el("span", {}, name),
  );
  // The same kind is always stamped at the same slant.
  const seed = [...name].reduce((sum, letter) => sum + letter.codePointAt(0), 0);
  button.style.setProperty("--slant", `${(seed % 25) - 12}deg`);
  return el("li", {}, button);
}

function render() {
  const tried = new Set(state.visited.flatMap(({ kinds }) => kinds));
  const offered = state.visited.length ? state.list.flatMap(({ kinds }) => kinds) : [];
  const fresh = new Set(offered.filter((name) => !tried.has(name)));
  const rest = state.kinds.map(({ name }) => name).filter((x) => !tried.has(x) && !fresh.has(x));
  const total = tried.size + fresh.size + rest.length;
  // Whatever the history, the short view keeps room for what is still to come.
  const room = (size, others) => (showAll ? size : Math.max(SHOWN / 3, SHOWN - others));
  const marked = (names, standing, most) => [...names].slice(0, most).map((x) => [x, standing]);
  const stamps = marked(tried, "tried", room(tried.size, Math.min(total - tried.size, SHOWN / 2)));
  stamps.push(...marked(fresh, "offered", room(fresh.size, stamps.length + 3)));
  stamps.push(...marked(rest, "unexplored", showAll ? total : Math.max(SHOWN - stamps.length, 0)));

  const focused = $("stamps").contains(document.activeElement) && document.activeElement.title;
  fill($("stamps"), stamps.map(stamp));
  [...$("stamps").querySelectorAll("button")].find(({ title }) => title === focused)?.focus();
  fill(
    $("tally"),
    el("b", {}, `${tried.size} tried`),
    `, ${counted(total - tried.size, "kind")} to explore`,
  );
  fill($("all-stamps"), showAll ? "Show fewer" : `Show all ${total}`).hidden = total <= SHOWN;
  $("passport").hidden = !total;
}

export function startPassport() {
  $("all-stamps").onclick = () => {
    showAll = !showAll;
    render();
  };
  on("list kinds", render);
}
