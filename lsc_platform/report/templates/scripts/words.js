const PAGE = 50;
const filterForm = byId("filters");
const CSV_COLUMNS = ["language", "word", "method", "period_from", "period_to", "rank", "score", "q_value", "moved", "earlier", "later", "year", "year_low", "year_high", "explained_by", "count_from", "count_to", "flags", "verdict"];
const ORDERS = {
  "": (a, b) => (a.likeness ?? 0) - (b.likeness ?? 0) || (a.rank ?? 1e9) - (b.rank ?? 1e9),
  word: (a, b) => a.word.localeCompare(b.word),
  year: (a, b) => (a.year ?? 1e9) - (b.year ?? 1e9),
  uses: (a, b) => b.count_from + b.count_to - a.count_from - a.count_to,
};
let listedRows = [];

const offerFilters = (rows) => once("filters", async () => {
  const values = (name) => unique(rows.map((row) => row[name])).filter(Boolean);
  const anyOf = (name) => [["", "any"], ...values(name).sort().map((value) => [value, value.toLowerCase()])];
  const { language, pair, method, pos, moved, noise } = filterForm.elements;
  offer(language, Object.entries(settings.languages));
  offer(pair, unique(rows.map(pairOf)).map((name) => [name, name]));
  offer(method, values("method").map((name) => [name, settings.methodNames[name]]));
  offer(pos, anyOf("pos"));
  offer(moved, anyOf("moved"));
  noise.length = 3;
  for (const flag of unique(values("flags").flatMap((flags) => flags.split(", "))).sort()) noise.append(new Option(`only: ${flag}`, flag));
});

function passesFilters(row, { noise, sure, moved, pos, count }) {
  const byNoise = { "": !row.set_apart, all: true, only: row.set_apart }[noise] ?? row.flags?.split(", ").includes(noise);
  const bySureness = !sure || (!isMissing(row.q_value) && row.q_value < Number(sure));
  return byNoise && bySureness && (!moved || row.moved === moved) && (!pos || row.pos === pos) && Math.min(row.count_from, row.count_to) >= Number(count);
}

// A search covers every language, and the words that this list lacks. Those keep their flags from other periods.
async function rowsFound(query, ranking, compared, pair) {
  const byWord = (rows) => new Map(rows.map((row) => [`${row.language} ${row.word}`, row]));
  const here = byWord(compared), anywhere = await once("ranked words", async () => byWord(ranking.toReversed()));
  const [period_from, period_to] = pair?.split(" → ") ?? [settings.periods[0], settings.periods.at(-1)];
  return (await wordsLike(query)).map((entry) => {
    const key = `${entry.language} ${entry.word}`;
    if (here.has(key)) return { ...entry, ...here.get(key) };
    const other = anywhere.get(key), { flags, verdict, set_apart } = other ?? {};
    const [count_from, count_to] = [period_from, period_to].map((period) => entry.counts[settings.periods.indexOf(period)]);
    return { ...entry, period_from, period_to, count_from, count_to, flags, verdict, set_apart, rankedFor: other && pairOf(other) };
  });
}

function caveatOf(row) {
  if (row.set_apart) return row.verdict ? `your verdict: ${row.verdict}` : `noise: ${row.flags}`;
  if (row.rankedFor) return `ranked for ${row.rankedFor}`;
  if (row.verdict) return "you kept it";
  if (row.explained_by) return `explained by ${row.explained_by}`;
  return row.moved && row.moved !== "senses" && row.moved;
}

function meaningCell(row) {
  const side = (text, kind) => el("span", { class: text ? kind : "note" }, text ?? "no marked company");
  const shares = !isMissing(row.share_to) && el("small", {}, `${percent(row.share_from)} of ${row.sample_from} → ${percent(row.share_to)} of ${row.sample_to}`);
  const uses = row.counts ? `${counted(row.counts.reduce((sum, count) => sum + count), "use")} in the corpus` : `${whole(row.count_from)} uses, then ${whole(row.count_to)}`;
  const meanings = row.earlier || row.later ? [side(row.earlier, "earlier"), " → ", side(row.later, "later"), " ", shares] : el("span", { class: "note" }, uses);
  return [meanings, " ", caveatOf(row) && el("span", { class: "tag caveat" }, caveatOf(row))];
}

function listRow(row, isSearch) {
  const interval = row.year_low < row.year_high && el("small", {}, `${row.year_low}–${row.year_high}`);
  return el("tr", {},
    el("td", { class: "place" }, isMissing(row.rank) ? "" : whole(row.rank)),
    el("td", { class: "word" }, wordLink(row.language, row.word), isSearch && hasLanguages && [" ", el("small", {}, row.language)]),
    el("td", { class: "meaning" }, meaningCell(row)),
    el("td", { class: "when" }, isMissing(row.year) ? passes(row) && el("small", {}, "not dated") : [String(row.year), " ", interval]),
    el("td", { class: "sure" }, isMissing(row.rank) ? el("span", { class: "tag" }, row.rankedFor ? "elsewhere" : "no rank") : sureness(row)));
}

function answerTo(rows, pair) {
  if (!rows.length) return "No word is ranked. Search for a word to see its counts.";
  const kept = rows.filter((row) => !row.set_apart), between = `From ${pair.replace("→", "to")}`;
  if (rows.every((row) => isMissing(row.q_value))) return `${between}, ${counted(kept.length, "word")} are ranked, but none was tested against chance.`;
  return [`${between}, `, el("strong", {}, `${whole(kept.filter(passes).length)} of ${counted(kept.length, "word")}`), " changed more than words usually do."];
}

function showHints(query, hidden) {
  const showAll = () => setFilters({ noise: "all", sure: "", moved: "", pos: "", count: "" });
  const hints = [
    `${counted(listedRows.length, "word")} ${listedRows.length === 1 ? "matches" : "match"}${query ? ` “${query}”` : ""}. `,
    query && hidden > 0 && [`Noise and the filters hide ${whole(hidden)} more`, !listedRows.includes(bestMatch) && [", such as ", wordLink(bestMatch.language, bestMatch.word)], ". ", button("Show them", showAll, "link"), " "],
    query && (source.searchHints?.(query) ?? (query.includes(" ") && !listedRows.length && ["For a phrase, run ", el("code", {}, `lsc explore ${settings.study}`), "."])),
  ];
  fill(byId("hints"), hints);
}

views.words = async ({ filters }, isCurrent) => {
  const ranking = await packRows("ranking");
  await offerFilters(ranking);
  const chosen = chosenIn(filterForm, filters), query = (filters.find ?? "").trim();
  const compared = ranking.filter((row) => row.method === chosen.method && pairOf(row) === chosen.pair);
  const own = compared.filter((row) => row.language === chosen.language);
  const candidates = query ? await rowsFound(query, ranking, compared, chosen.pair) : own;
  if (!isCurrent()) return;
  const shown = Number(filters.rows) || PAGE, hasFilters = ["noise", "sure", "moved", "pos", "count", "method", "order"].some((name) => filters[name]);
  listedRows = candidates.filter((row) => passesFilters(row, chosen)).sort(ORDERS[chosen.order]);
  bestMatch = query && candidates.toSorted(ORDERS[""])[0];
  fill(byId("answer"), answerTo(own, chosen.pair));
  showHints(query, candidates.length - listedRows.length);
  byId("hints").hidden = !query && !hasFilters;
  filterForm.querySelector("details").open ||= hasFilters;
  fill(byId("list").tBodies[0], listedRows.slice(0, shown).map((row) => listRow(row, query)));
  byId("list").hidden = !listedRows.length;
  byId("more").hidden = shown >= listedRows.length;
  return query ? `Search: ${query}` : "Changed words";
};

bindFilters(filterForm);
byId("download").addEventListener("click", () => saveCsv("words.csv", listedRows, CSV_COLUMNS));
byId("more").addEventListener("click", () => setFilters({ rows: byId("list").tBodies[0].rows.length + 4 * PAGE }));
