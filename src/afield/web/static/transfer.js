// Importing, exporting and clearing the history.

import { fromCsv, toCsv } from "./csv.js";
import { $, counted, el } from "./dom.js";
import { add, everyVisit, visitTo } from "./person.js";
import { MOST_ENTRIES, placesFor } from "./places.js";
import { onScale } from "./rating.js";
import { state, update } from "./state.js";
import { toast } from "./toast.js";

const LARGEST_FILE = 2 ** 21;

function download() {
  const href = URL.createObjectURL(new Blob([toCsv(everyVisit())], { type: "text/csv" }));
  el("a", { href, download: "afield-history.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10_000);
}

async function takeIn(file) {
  const rows = file.size <= LARGEST_FILE && fromCsv(await file.text());
  if (!rows || rows.length > MOST_ENTRIES) {
    throw new Error(`A history may hold ${counted(MOST_ENTRIES, "place")} at most.`);
  }
  const places = await placesFor(rows.map(({ item }) => item));
  const [visits, unknown, offScale] = [[], [], []];
  rows.forEach(({ item, rating, date }, at) => {
    if (!places[at]) unknown.push(item);
    else if (rating !== null && !onScale(rating)) offScale.push(item);
    else visits.push(visitTo(places[at], rating, date));
  });
  // Of repeats the latest wins, and an undated one counts as latest, as on the command line.
  add(visits.sort((a, b) => (a.date ?? "9").localeCompare(b.date ?? "9")));
  const skipped = (items, why) =>
    items.length ? ` Skipped ${items.length} ${why}, such as “${items[0]}”.` : "";
  const faults = skipped(unknown, "not found") + skipped(offScale, "rated off the scale");
  return `Imported ${counted(visits.length, "place")}.${faults}`;
}

function clear() {
  const { own } = state;
  update({ own: { history: [], dismissed: [] } });
  $("search").focus();
  toast("Cleared your places.", () => update({ own }));
}

export function startTransfer() {
  $("export").onclick = download;
  $("clear").onclick = clear;
  $("import").onclick = () => $("file").click();
  $("file").onchange = async ({ target }) => {
    const [file] = target.files;
    if (file) toast(await takeIn(file).catch((error) => `Nothing was imported. ${error.message}`));
    target.value = "";
  };
}
