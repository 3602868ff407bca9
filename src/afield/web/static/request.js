// From what is on the page to a list of places.

import { ask } from "./api.js";
import { everyVisit, person } from "./person.js";
import { placesFor } from "./places.js";
import { onScale } from "./rating.js";
import { state } from "./state.js";

const STARTERS = { n: 8, ranking: "popular", max_per_category: 1 };

function filterFields(visited) {
  const { category, price, day, time, km, point } = state.filters;
  const placed = visited.some((place) => place.latitude !== null && !place.chain);
  const needsPoint = km || state.about.several_regions;
  const home = state.regions.find(({ region }) => region === state.region) ?? state.regions[0];
  const from = point ?? (needsPoint && !placed ? home : null);
  return {
    category: category || undefined,
    max_price: Number(price) || undefined,
    open_at: day && time ? `${day} ${time}` : undefined,
    within_km: Number(km) || undefined,
    near: from ? [from.latitude, from.longitude] : undefined,
  };
}

/** Someone with no history is shown well-known places, which they are likeliest to have tried. */
export async function fetchList(signal) {
  const { user, history, dismissed } = person();
  const items = [...everyVisit().map(({ item }) => item), ...dismissed];
  const visits = items.length - dismissed.length;
  const places = await placesFor(items, signal);
  const lost = new Set(items.filter((_, at) => !places[at]));
  const visited = places.slice(0, visits).filter(Boolean);
  const starting = !visited.length;
  const body = {
    user,
    history: history
      .filter(({ item }) => !lost.has(item))
      .map(({ item, rating, date }) => [item, onScale(rating) ? rating : null, date ?? null]),
    exclude: dismissed.filter((item) => !lost.has(item)),
    adventure: starting ? 0 : state.adventure,
    ...(starting && STARTERS),
    ...filterFields(visited),
  };
  const { recommendations, notes } = await ask("recommend", { body, signal });
  const details = await placesFor(
    recommendations.map((row) => row.item_id),
    signal,
  );
  const list = recommendations
    .map((row, at) => ({ ...row, place: details[at] }))
    .filter(({ place }) => place);
  return { list, notes, visited, lost, starting };
}
