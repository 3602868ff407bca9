// The adventure dial and the filters. A filter that the data cannot serve is not shown.

import { $, el, fill, reveal } from "./dom.js";
import { filter, on, state, update } from "./state.js";

const DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
const DISTANCES = [1, 2, 5, 10, 25, 50];
const MOODS = ["Playing it safe", "A little curious", "Half and half", "Mostly new", "Far afield"];
const FIELDS = ["category", "price", "day", "time", "km"];

const option = (value, text = value) => el("option", { value }, text);

function renderDial() {
  const { adventure } = state;
  const mood = MOODS[adventure === 1 ? 4 : Math.min(Math.ceil(adventure * 3.3), 3)];
  $("adventure").value = adventure;
  $("adventure").setAttribute("aria-valuetext", `${mood}, ${Math.round(adventure * 10)} of 10`);
  $("adventure").style.setProperty("--turned", adventure);
  $("mood").textContent = mood;
}

function renderFilters() {
  const { filters, categories } = state;
  const names = new Set([filters.category, ...categories.map(({ name }) => name)]);
  names.delete("");
  const menu = $("category");
  const sorted = [...names].sort((a, b) => a.localeCompare(b));
  if (
    sorted.join() !==
    [...menu.options]
      .slice(1)
      .map(({ value }) => value)
      .join()
  ) {
    fill(
      menu,
      menu.options[0],
      sorted.map((name) => option(name)),
    );
  }
  menu.hidden = !names.size;
  for (const name of FIELDS) {
    if ($(name).value !== filters[name]) $(name).value = filters[name];
    $(name).classList.toggle("set", filters[name] !== "");
  }
  $("time").hidden = !filters.day;
  $("point").textContent = filters.point ? "Drop the point" : "Pick a point";
}

export function startControls() {
  const { prices, hours, coordinates } = state.about;
  $("day").append(...DAYS.map((day) => option(day, `Open ${day}`)));
  $("km").append(...DISTANCES.map((km) => option(km, `Within ${km} km`)));
  $("price").hidden = !prices;
  $("day").hidden = !hours;
  $("km").hidden = $("point").hidden = !coordinates;
  for (const name of FIELDS) $(name).onchange = ({ target }) => filter({ [name]: target.value });
  $("adventure").oninput = ({ target }) => update({ adventure: target.valueAsNumber });
  $("point").onclick = () =>
    state.filters.point ? filter({ point: null, km: "" }) : reveal($("map"));
  on("adventure", renderDial);
  on("filters categories", renderFilters);
  renderDial();
  renderFilters();
}
