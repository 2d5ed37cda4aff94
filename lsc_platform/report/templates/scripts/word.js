const shortName = (row) => row.name?.split("; near ")[0] ?? "unnamed";
const swatch = (sense) => el("span", { class: "swatch", style: `background: ${settings.palette[(sense - 1) % settings.palette.length]}` });

function verdictSection({ verdict: [answer, ...grounds] }) {
  return el("div", { class: "verdict" }, el("p", { class: "answer" }, answer), el("ul", {}, grounds.map((ground) => el("li", {}, ground))));
}

// With one sense, its share has nothing to tell.
function leadingChart(evidence) {
  const hasSenses = (name) => unique((evidence[name] ?? []).map((row) => row.sense)).length > 1;
  return ["sense_timeline", "sense_shares"].find(hasSenses) ?? (evidence.frequency_timeline ? "frequency_timeline" : "frequencies");
}

function timelineSection(evidence) {
  const hasRates = !isMissing(evidence.frequencies?.[0].per_million);
  const columns = [["Period", (row) => row.period], ["Uses", (row) => whole(row.count), "number"]];
  if (hasRates) columns.push(["Per million", (row) => decimal(row.per_million), "number"], ["Documents", (row) => whole(row.documents), "number"]);
  return evidence.frequencies && el("div", { class: "beside" }, hasRates && wordChart(leadingChart(evidence), evidence), table(evidence.frequencies, columns));
}

function contrastSection(evidence) {
  const [early, late] = evidence.contrast ?? [];
  const meaning = evidence.meanings?.find((row) => row.period_from === early?.period && row.period_to === late?.period);
  const column = (usage, name) => usage && el("div", {}, el("h3", {}, usage.period, name && el("span", { class: "gloss" }, name)), quotation(usage, evidence.language));
  return early && el("div", { class: "columns contrast" }, column(early, meaning?.earlier), column(late, meaning?.later));
}

function senseCard(evidence, shares) {
  const [first] = shares;
  const sampled = (period) => evidence.sense_shares.filter((row) => row.period === period).reduce((sum, row) => sum + row.usages, 0);
  const inPeriod = (row) => `${percent(row.share)} in ${row.period} (${whole(row.usages)} of ${whole(sampled(row.period))})`;
  const examples = (evidence.sense_examples ?? []).filter((row) => row.sense === first.sense);
  const quoted = (usage) => quotation(usage, evidence.language, source.usageControls?.(evidence, usage));
  return el("div", { class: "sense" },
    el("h3", {}, swatch(first.sense), `${first.sense}. ${shortName(first)}`),
    note(shares.map(inPeriod).join(", "), ". ", first.context_words && `Often near: ${first.context_words}.`),
    source.senseControls?.(evidence, first.sense),
    byPeriod(examples, (found) => found.map(quoted), "No sure example."),
    source.moreUsages?.(evidence, first.sense, quoted));
}

function senseSection(evidence) {
  const shares = evidence.sense_shares;
  return shares && [
    el("h2", {}, "Senses"),
    note("Sentences of like meaning are grouped by the program, and named by words that could stand in this one's place. The counts are of the sentences that were read."),
    unique(shares.map((row) => row.sense)).map((sense) => senseCard(evidence, shares.filter((row) => row.sense === sense))),
  ];
}

function exampleSection(evidence) {
  if (evidence.examples) {
    const quoted = (usage) => quotation(usage, evidence.language, source.usageControls?.(evidence, usage));
    return [el("h2", {}, "Sentences drawn at random"), byPeriod(evidence.examples, (found) => found.map(quoted))];
  }
  return evidence.frequencies && note("This file has the sentences of the significant and the leading words. For this one's, run ", el("code", {}, `lsc explore ${settings.study}`), ".");
}

function showEvidence(evidence) {
  const section = byId("word");
  const opened = [...section.querySelectorAll("details[open]:not(.menu) > summary")].map((summary) => summary.textContent);
  fill(section,
    heading(el("span", { lang: evidence.language }, wordName(evidence.word)), hasLanguages && [" ", el("small", {}, settings.languages[evidence.language])]),
    verdictSection(evidence),
    source.wordControls?.(evidence),
    timelineSection(evidence),
    contrastSection(evidence),
    senseSection(evidence),
    groupSection(evidence),
    exampleSection(evidence),
    originSection(evidence),
    detailSection(evidence));
  for (const summary of section.querySelectorAll("summary")) summary.parentElement.open = opened.includes(summary.textContent);
}

views.word = async ({ parts: [language, word = ""] }, isCurrent) => {
  const evidence = await source.evidence(language, word, isCurrent).catch((error) => ({ language, word, verdict: ["It cannot be shown.", error.message] }));
  if (isCurrent()) showEvidence(evidence);
  return withoutTag(evidence.word);
};
