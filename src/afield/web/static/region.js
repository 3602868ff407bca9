// Which region is on show: that of the chosen point, or else of the list.

import { ask, latest } from "./api.js";
import { $, el, fill } from "./dom.js";
import { filter, on, state, update } from "./state.js";

let loaded = null;

const loadCategories = latest(
  async (signal, region) => {
    const { domain } = state.about;
    const fetched = (query) => ask("categories", { query, signal });
    return Promise.all([fetched({ region }), fetched(domain ? { region, domain } : { region })]);
  },
  ([all, usual]) =>
    update({ categories: all.categories, kinds: usual.categories.filter(({ kind }) => kind) }),
  () => (loaded = null),
);

function follow() {
  const region = state.filters.point?.region ?? state.list[0]?.place.region ?? state.region ?? 0;
  if (region === loaded) return;
  $("region").value = loaded = region;
  update({ region });
  loadCategories(region);
}

export function startRegion() {
  const located = state.regions.filter(({ latitude }) => latitude !== null);
  fill(
    $("region"),
    located.map(({ region, name }) => el("option", { value: region }, name)),
  );
  $("region").hidden = located.length < 2;
  $("region").onchange = ({ target }) =>
    filter({ point: located.find(({ region }) => region === Number(target.value)), km: "" });
  on("list filters", follow);
}
