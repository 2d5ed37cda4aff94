const linesForm = byId("lines").querySelector("form");

linesForm.addEventListener("submit", (event) => {
  event.preventDefault();
  const wanted = addressOf("lines", Object.fromEntries(new FormData(linesForm)));
  if (wanted === location.hash) showView();
  else location.hash = wanted;
});

const offerLineFilters = () => once("line filters", async () => {
  const { language, period, column, value } = linesForm.elements;
  const orAny = (names) => [["", "any"], ...names.map((name) => [name, name])];
  offer(language, hasLanguages ? [["", "where it is commonest"], ...Object.entries(settings.languages)] : []);
  offer(period, orAny(settings.periods));
  offer(column, orAny(await ask("/columns")));
  value.parentElement.hidden = column.parentElement.hidden;
});

function collocateDetails(query) {
  const details = folded("The words that stand near it");
  const entry = (row) => el("li", {}, wordName(row.collocate), " ", el("small", {}, `${whole(row.together)}×`, row.trend && `, ${row.trend}`));
  details.addEventListener("toggle", () => ask("/collocates", { query }).then(
    (rows) => details.append(note("Within five words, the most firmly tied first (logDice)."), byPeriod(rows, (own) => el("ol", {}, own.map(entry)))),
    (error) => tell(error.message),
  ), { once: true });
  return details;
}

function pager(filters, { total, per_page }) {
  const pages = Math.ceil(total / per_page), page = Math.min(Number(filters.page) || 0, pages - 1);
  const link = (label, to) => to !== page && to >= 0 && to < pages && el("a", { href: addressOf("lines", { ...filters, page: to }) }, label);
  return pages > 1 && el("p", { class: "actions" }, link("First", 0), link("Earlier", page - 1), el("span", {}, `Page ${whole(page + 1)} of ${whole(pages)}`), link("Later", page + 1), link("Last", pages - 1));
}

function lineOf(usage, { language, sense_names: names }) {
  const labelling = { language, word: usage.word, may_label: Object.hasOwn(names, usage.word), sense_names: names[usage.word] };
  return el("div", { class: "line" }, el("small", {}, String(usage.year ?? "")), quotation(usage, language, source.usageControls(labelling, usage)));
}

views.lines = async ({ filters }, isCurrent) => {
  await offerLineFilters();
  chosenIn(linesForm, filters);
  const results = linesForm.nextElementSibling;
  if (results.dataset.address !== location.hash) fill(results, filters.query && note(filters.sense ? "Reading each sentence's sense…" : "Searching…"));
  results.dataset.address = location.hash;
  if (!filters.query) return "Sentences";
  const found = await ask("/lines", { query: filters }).catch((error) => ({ error }));
  if (!isCurrent()) return;
  const saveAll = () => request("/lines.csv", { query: filters }).then(async (response) => save("lines.csv", await response.blob()), (error) => tell(error.message));
  const counts = found.counts?.map((row) => `${whole(row.count)} in ${row.period}`).join(", ");
  fill(results, found.error ? el("p", { class: "warning" }, found.error.message) : [
    el("p", { class: "actions" }, el("strong", {}, counted(found.total, "use")), el("span", { class: "note" }, counts), found.total > 0 && button("Save all as CSV", saveAll)),
    found.total > 0 && [
      !/[*?]/.test(filters.query) && el("p", {}, el("a", { href: wordAddress(found.language, filters.query) }, "Its senses and timeline")),
      collocateDetails(filters),
    ],
    pager(filters, found),
    found.lines.map((usage) => lineOf(usage, found)),
    pager(filters, found),
  ]);
  return `Sentences: ${filters.query}`;
};
