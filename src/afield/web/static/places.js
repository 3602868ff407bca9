// The details of places, fetched once each.

import { ask } from "./api.js";

export const MOST_ENTRIES = 5000;

let known = new Map();

export function remember(places) {
  for (const place of places) known.set(place.item_id, place);
}

/** For when the server may have changed its model. */
export function forget() {
  known = new Map();
}

/** The place for each id or name, or null where the catalogue has none. */
export async function placesFor(items, signal) {
  const cache = known;
  const unseen = [...new Set(items)].filter((item) => !cache.has(item));
  while (unseen.length) {
    const batch = unseen.splice(0, MOST_ENTRIES);
    const { places } = await ask("places", { body: { items: batch }, signal });
    batch.forEach((item, at) => cache.set(item, places[at]));
  }
  return items.map((item) => cache.get(item));
}

export const whereabouts = ({ address, city }) =>
  address && city && !address.includes(city) ? `${address}, ${city}` : (address ?? city);
