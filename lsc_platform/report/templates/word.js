const RAW_NAMES = { cosine_similarity: "SGNS cosine similarity", apd: "APD", prt: "PRT", amd: "AMD", samd: "SAMD", apd3: "APD3" };

// Columns are [title, show, isNumber].
function table(entries, described) {
  const header = described.map(([title, , number]) => el("th", { scope: "col", class: number && "number" }, title));
  const body = entries.map((entry) => el("tr", {}, described.map(([, show, number]) => el("td", { class: number && "number" }, show(entry)))));
  return el("div", { class: "scroll", tabindex: "0" }, el("table", {}, el("thead", {}, el("tr", {}, header)), el("tbody", {}, body)));
}

function wordChart(name, evidence) {
  if (!evidence[name]) return null;
  const figure = el("figure");
  const { datasets, ...spec } = data.wordCharts[name];
  draw(figure, { ...spec, data: { values: evidence[name] } });
  return figure;
}

function quotation(usage) {
  const source = [usage.document, usage.date].filter(Boolean).join(", ");
  return el("blockquote", {}, usage.left, el("mark", {}, usage.target), usage.right, el("cite", {}, source));
}

function byPeriod(entries, show, layout = "columns", lack = "None here.") {
  const column = (period) => {
    const own = entries.filter((entry) => entry.period === period);
    return el("div", {}, el("h3", {}, period), own.length ? show(own) : el("p", { class: "note" }, lack));
  };
  return el("div", { class: layout }, data.periods.map(column));
}

function scoreSection(evidence) {
  const { scores, raw_scores: raw = [], flags } = evidence;
  const interval = (row) => (row.score_low === null ? "–" : `${decimal(row.score_low)} to ${decimal(row.score_high)}`);
  const tag = (row) => el("span", { class: row.q_value !== null && row.q_value < 0.05 ? "tag real" : "tag" }, data.methodNames[row.method]);
  const measures = unique(raw.map((row) => row.measure));
  const value = (pair, measure) => raw.find((row) => pairOf(row) === pair && row.measure === measure)?.value ?? null;
  return [
    el("ul", { class: "readings" }, scores.filter((row) => pairOf(row) === pairOf(scores[0])).map((row) => el("li", {}, tag(row), " ", row.reading))),
    flags && el("aside", { class: "warning" }, el("h2", {}, "Flags"), el("ul", {}, flags.map((row) => el("li", {}, el("strong", {}, row.flag), `: ${row.evidence}`)))),
    table(scores, [
      ["periods", pairOf],
      ["method", (row) => data.methodNames[row.method]],
      ["rank", (row) => whole(row.rank), true],
      ["score", (row) => decimal(row.score), true],
      ["95% interval", interval, true],
      ["q", (row) => tiny(row.q_value), true],
    ]),
    el("details", {}, el("summary", {}, "The theses' raw measures"),
      table(unique(raw.map(pairOf)), [["periods", (pair) => pair], ...measures.map((name) => [RAW_NAMES[name], (pair) => decimal(value(pair, name)), true])])),
    el("div", { class: "charts" }, wordChart("frequencies", evidence), wordChart("trajectory", evidence)),
  ];
}

function neighbourSection(evidence) {
  const list = (own) => el("ol", {}, own.map((row) => el("li", { title: `cosine ${row.cosine_similarity}` }, wordLink(evidence.language, row.neighbour))));
  return evidence.neighbours && [
    el("h2", {}, "Nearest neighbours"),
    el("div", { class: "beside" }, byPeriod(evidence.neighbours, list, "neighbours"), wordChart("neighbour_map", evidence)),
  ];
}

function senseSection(evidence) {
  const { sense_change: changes, sense_shares: shares = [], sense_examples: examples } = evidence;
  const describe = (sense) => {
    const own = shares.filter((row) => row.sense === sense);
    const firstSeen = own[0].first_seen_in_corpus;
    const isNew = firstSeen && changes.some((row) => row.period_to === firstSeen && row.change.includes("gained"));
    return el("div", { class: "sense" },
      el("h3", {}, `Sense ${sense}`, own[0].name && `: ${own[0].name}`),
      el("p", { class: "note" },
        own.map((row) => `${Math.round(100 * row.share)}% in ${row.period} (${row.usages})`).join(", "), ". ",
        isNew && `First seen in three or more documents of this corpus's sample in ${firstSeen}. `,
        own[0].context_words && `Often near: ${own[0].context_words}.`),
      byPeriod(examples.filter((row) => row.sense === sense), (found) => found.map(quotation), "columns", "No sure example."));
  };
  return changes && [
    el("h2", {}, "Senses"),
    table(changes, [["periods", pairOf], ["kind of change", (row) => row.change], ["q", (row) => tiny(row.q_value ?? null), true], ["breadth of use", (row) => row.breadth]]),
    el("div", { class: "charts" }, wordChart("sense_shares", evidence), wordChart("usage_map", evidence)),
    unique(shares.map((row) => row.sense)).map(describe),
  ];
}

function originSection({ etymology, cognates }) {
  return (etymology || cognates) && [
    el("h2", {}, "Etymon and cognates"),
    etymology?.[0].etymon && el("p", {}, "From ", el("i", {}, etymology[0].etymon), etymology[0].decided_by === "user" && " (your decision)", "."),
    cognates && el("ul", {}, cognates.map((row) => el("li", {}, `${row.language}: `, wordLink(row.language, row.cognate)))),
  ];
}

async function showWord(section, language, word) {
  const key = `${language} ${word}`;
  const heading = el("h1", { tabindex: "-1" }, word, " ", el("small", {}, language));
  const command = el("code", {}, `lsc word ${data.study} ${word}`);
  if (!partOf.has(key)) {
    section.replaceChildren(heading, el("p", {}, "This word is not in the ranking. For any word of the corpus, run ", command, "."));
    return;
  }
  const evidence = (await unpack(`part-${partOf.get(key)}`))[key];
  const examples = evidence.examples
    ? [el("h2", {}, "Example sentences"), byPeriod(evidence.examples, (found) => found.map(quotation))]
    : el("p", { class: "note" }, `Sentences and neighbours are included for the ${section.dataset.limit} best-ranked words. For this one, run `, command, ".");
  section.replaceChildren(...present([heading, scoreSection(evidence), neighbourSection(evidence), senseSection(evidence), examples, originSection(evidence)]));
}
