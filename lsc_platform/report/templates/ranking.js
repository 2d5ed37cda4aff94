const PAGE = 100;
const filters = document.getElementById("filters");
const wordTable = document.getElementById("words");
const listing = { rows: [], shown: PAGE, by: "rank", descending: false };
const COLUMNS = [
  { key: "rank", title: "rank", show: (row) => whole(row.rank), number: true },
  { key: "folded", title: "word", show: (row) => wordLink(row.language, row.word) },
  { key: "language", title: "language", show: (row) => row.language },
  { key: "score", title: "score", show: (row) => decimal(row.score), number: true },
  { key: "q_value", title: "q", show: (row) => tiny(row.q_value), number: true },
  { key: "moved", title: "what moved", show: (row) => row.moved ?? "" },
  { key: "count_from", title: "count before", show: (row) => whole(row.count_from), number: true },
  { key: "count_to", title: "count after", show: (row) => whole(row.count_to), number: true },
  { key: "flags", title: "flags", show: (row) => row.flags ?? (row.set_apart ? "your verdict" : "") },
];

function offer(name, values, anything, label = (value) => value) {
  const select = filters.elements[name];
  if (anything) select.append(new Option(anything, ""));
  select.append(...values.map((value) => new Option(label(value), value)));
  select.parentElement.hidden = values.length < 2;
}

function applyFilters() {
  const chosen = Object.fromEntries(new FormData(filters));
  const search = folded(chosen.search.trim());
  const passesFlags = {
    kept: (row) => search || !row.set_apart,
    all: () => true,
    apart: (row) => row.set_apart,
  }[chosen.flags] ?? ((row) => row.flags?.split(", ").includes(chosen.flags));
  const { by, descending } = listing;
  const compare = (a, b) => {
    if (a[by] === null || b[by] === null) return (a[by] === null) - (b[by] === null);
    return (a[by] < b[by] ? -1 : a[by] > b[by] ? 1 : 0) * (descending ? -1 : 1);
  };
  listing.rows = rows
    .filter((row) => row.method === chosen.method && row.pair === chosen.pair && row.folded.includes(search))
    .filter((row) => (!chosen.language || row.language === chosen.language) && (!chosen.pos || row.pos === chosen.pos))
    .filter((row) => Math.min(row.count_from, row.count_to) >= Number(chosen.count))
    .filter((row) => (!chosen.q || (row.q_value !== null && row.q_value < Number(chosen.q))) && passesFlags(row))
    .sort(compare);
  listing.shown = PAGE;
  showRows();
}

function showRows() {
  const cells = (row) => COLUMNS.map(({ show, number }) => el("td", { class: number && "number" }, show(row)));
  wordTable.tBodies[0].replaceChildren(...listing.rows.slice(0, listing.shown).map((row) => el("tr", {}, cells(row))));
  document.getElementById("count").textContent = `${whole(listing.rows.length)} ${listing.rows.length === 1 ? "word" : "words"}`;
  document.getElementById("more").hidden = listing.shown >= listing.rows.length;
}

function sortableHeader({ key, title, number }) {
  const header = el("th", { scope: "col", class: number && "number", "aria-sort": key === listing.by && "ascending" }, el("button", { type: "button" }, title));
  header.firstChild.addEventListener("click", () => {
    listing.descending = listing.by === key ? !listing.descending : ["score", "count_from", "count_to"].includes(key);
    listing.by = key;
    for (const other of header.parentElement.children) other.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", listing.descending ? "descending" : "ascending");
    applyFilters();
  });
  return header;
}

function download() {
  const names = columns.filter((name) => name !== "part");
  const cell = (value) => {
    if (typeof value !== "string") return value ?? "";
    return `"${value.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`; // never a formula
  };
  const lines = [names.join(","), ...listing.rows.map((row) => names.map((name) => cell(row[name])).join(","))];
  const file = new Blob(["\ufeff", lines.join("\n"), "\n"], { type: "text/csv" });
  el("a", { href: URL.createObjectURL(file), download: `${data.study}-ranking.csv` }).click();
}

offer("language", unique(rows.map((row) => row.language)), "all");
offer("pair", unique(rows.map((row) => row.pair)));
offer("method", unique(rows.map((row) => row.method)), null, (method) => data.methodNames[method]);
offer("pos", unique(rows.map((row) => row.pos)).filter(Boolean).sort(), "any");
for (const flag of unique(rows.flatMap((row) => row.flags?.split(", ") ?? [])).sort()) {
  filters.elements.flags.append(new Option(`only: ${flag}`, flag));
}
wordTable.tHead.append(el("tr", {}, COLUMNS.map(sortableHeader)));
filters.addEventListener("input", applyFilters);
filters.addEventListener("submit", (event) => event.preventDefault());
document.getElementById("download").addEventListener("click", download);
document.getElementById("more").addEventListener("click", () => {
  listing.shown += 4 * PAGE;
  showRows();
});
applyFilters();
