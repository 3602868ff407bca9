// A history as the file that `afield recommend --history` reads.

const COLUMNS = {
  item: /^(item|business|place|gmap|movie)?id$|^item$/,
  name: /^((item|business|place|restaurant)?name|place|business|restaurant|title)$/,
  rating: /^(rating|stars|score)$/,
  date: /^(date|time|timestamp)$/,
};

const quoted = (cell) => (/[",\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);

// A spreadsheet runs a cell that starts so. Ids stay exact, since they must still match.
const inert = (name) => name.replace(/^(?=\s*[=+\-@]|[\t\r])/, "'");

export function toCsv(visits) {
  const rows = visits.map(({ item, name, rating, date, chain }) =>
    [chain ? "" : item, inert(name), rating, date].map((cell) => quoted(String(cell ?? ""))),
  );
  return ["item_id,name,rating,date", ...rows, ""].join("\r\n");
}

function rowsOf(text) {
  const separator = /^[^\r\n]*?([,;\t])/.exec(text)?.[1] ?? ",";
  const cell = new RegExp(
    `(?:"((?:[^"]|"")*)"|([^${separator}\r\n]*))(${separator}|\r\n?|\n|$)`,
    "gy",
  );
  const rows = [[]];
  for (const [, inQuotes, bare, after] of text.matchAll(cell)) {
    rows.at(-1).push((inQuotes?.replaceAll('""', '"') ?? bare).trim());
    if (after !== separator) rows.push([]);
  }
  return rows.filter((row) => row.some(Boolean));
}

function dayOf(cell) {
  const day = /^[12]\d{3}-\d\d-\d\d/.exec(cell)?.[0];
  return day && new Date(day).toJSON()?.startsWith(day) ? day : null;
}

/** Rows of { item, rating, date }. `item` is an id or else a name, and a bad rating is NaN. */
export function fromCsv(text) {
  const [header = [], ...rows] = rowsOf(text);
  const names = header.map((name) => name.toLowerCase().replace(/[^a-z]/g, ""));
  const [item, name, rating, date] = Object.values(COLUMNS).map((pattern) =>
    names.findIndex((each) => pattern.test(each)),
  );
  if (item < 0 && name < 0)
    throw new Error("This is not a CSV file with an item_id or name column.");
  // A spreadsheet turns an id that starts with "-" into an error, and the name is then all there is.
  const id = (row) => (row[item] === "#NAME?" ? "" : row[item]);
  return rows.map((row) => ({
    item: (id(row) || row[name] || "?").slice(0, 200),
    rating: row[rating] ? Number(row[rating].replace(",", ".")) : null,
    date: dayOf(row[date] ?? ""),
  }));
}
