// What the page knows, and who hears when it changes.

export const NO_FILTERS = { category: "", price: "", day: "", time: "19:00", km: "", point: null };

export const state = {
  about: null,
  regions: [],
  region: null, // the one on show
  categories: [], // of that region
  kinds: [], // those of its categories that are kinds of the usual line, such as eating out
  // A person's `history` holds { item, name, rating, date }, and `dismissed` holds ids.
  own: { history: [], dismissed: [] },
  guest: null, // a person with a `user`, and their `stored` history, while one is looked up
  adventure: 0.7,
  filters: NO_FILTERS,
  list: [], // rows of /recommend, each with its `place`
  visited: [], // the places of the history behind that list
  pointedAt: null, // the id of the suggestion under the pointer
  theme: "light",
};

const listeners = [];

export function on(names, listener) {
  listeners.push([names.split(" "), listener]);
}

export function update(changes) {
  Object.assign(state, changes);
  for (const [names, listener] of listeners) {
    if (names.some((name) => name in changes)) listener();
  }
}

export const filter = (changes) => update({ filters: { ...state.filters, ...changes } });
