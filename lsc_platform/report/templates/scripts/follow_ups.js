// A view of one pack's rows, under filters for the language and for what is compared.
function listView(name, title, comparisonOf, keeps, columnsFor) {
  const form = byId(name).querySelector("form");
  if (!form) return;
  bindFilters(form);
  views[name] = async ({ filters }) => {
    const all = await packRows(name);
    await once(`filters ${name}`, async () => {
      offer(form.elements.language, Object.entries(settings.languages));
      offer(form.elements.pair, unique(all.map(comparisonOf)).map((pair) => [pair, pair]));
    });
    const chosen = chosenIn(form, filters);
    const rows = all.filter((row) => row.language === chosen.language && comparisonOf(row) === chosen.pair && keeps(row, chosen));
    const first = [["No.", (_, place) => whole(place + 1), "place"], ["Word", (row) => wordLink(row.language, row.word), "word"]];
    fill(form.nextElementSibling, rows.length ? table(rows, [...first, ...columnsFor(rows[0])]) : note("No such word is shown."));
    return title;
  };
}

const withRate = (count, rate) => [whole(count), " ", el("small", {}, `${decimal(rate)} per million`)];

listView("new", "New and lost words", pairOf, (row, chosen) => row.change === chosen.change, (first) => [
  [`Uses in ${first.period_from}`, (row) => withRate(row.count_from, row.per_million_from), "number stacked"],
  [`Uses in ${first.period_to}`, (row) => withRate(row.count_to, row.per_million_to), "number stacked"],
  ["Evidence", sureness, "wide-only"],
]);

listView("groups", "Groups", (row) => `${row.group} against ${row.other}`, () => true, (first) => [
  ["Evidence", sureness],
  [`Uses: ${first.group}`, (row) => whole(row.count), "number"],
  [`Uses: ${first.other}`, (row) => whole(row.other_count), "number"],
]);
