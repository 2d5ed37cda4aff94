const RAW_NAMES = { cosine_similarity: "SGNS cosine", ...settings.methodNames };

function groupSection({ group_change: compared = [], group_senses: shares }) {
  const rows = compared.filter((row) => row.method === "consensus");
  const side = (row) => (row.side === "all others" ? `not ${row.group}` : row.side);
  return (shares || rows.some(passes)) && [
    el("h2", {}, "Among groups"),
    table(rows, [["Groups", (row) => `${row.group} against ${row.other}`], ["Evidence of a difference", sureness]]),
    shares && table(shares, [
      ["Sense", (row) => [swatch(row.sense), shortName(row)], "wraps"],
      ["Group", side],
      ["Share", (row) => `${percent(row.share)} (${counted(row.usages, "use")})`, "number"],
    ]),
  ];
}

function originSection({ etymology, cognates }) {
  return (etymology?.[0].etymon || cognates) && [
    el("h2", {}, "Etymon and cognates"),
    etymology?.[0].etymon && el("p", {}, "From ", el("i", {}, etymology[0].etymon), etymology[0].decided_by === "user" && " (your decision)", "."),
    cognates && el("ul", {}, cognates.map((row) => el("li", {}, `${settings.languages[row.language]}: `, wordLink(row.language, row.cognate)))),
  ];
}

function neighbourDetails(evidence) {
  const list = (own) => el("ol", {}, own.map((row) => el("li", {}, wordLink(evidence.language, row.neighbour))));
  return evidence.neighbours && folded("Words that are used like it",
    note("Its nearest neighbours in each period, by SGNS, which learns what company words keep."),
    byPeriod(evidence.neighbours, list),
    wordChart("neighbour_map", evidence));
}

function yearDetails(evidence) {
  const years = (row) => (row.year_from === row.year_to ? String(row.year_from) : `${row.year_from}–${row.year_to}`);
  const shares = evidence.sense_timeline ?? [];
  const shareOf = (sense) => (stretch) => {
    const row = shares.find((each) => each.sense === sense && each.year_from === stretch.year_from);
    return row ? `${percent(row.share)} (${row.usages} of ${row.sampled})` : "–";
  };
  return evidence.frequency_timeline && folded("Counts through the years",
    leadingChart(evidence) !== "frequency_timeline" && wordChart("frequency_timeline", evidence),
    evidence.sense_timeline && note("A share weights each sentence that was read by the uses of its year."),
    table(evidence.frequency_timeline, [
      ["Years", years],
      ["Uses", (row) => whole(row.count), "number"],
      ["Per million", (row) => decimal(row.per_million), "number"],
      ...unique(shares.map((row) => row.sense)).sort((a, b) => a - b).map((sense) => [`Sense ${sense}`, shareOf(sense), "number"]),
    ]));
}

function scoreDetails(evidence) {
  const { scores, raw_scores: raw = [], confounds, sense_change: changes } = evidence;
  const interval = (row) => (isMissing(row.score_low) ? "–" : `${decimal(row.score_low)} to ${decimal(row.score_high)}`);
  const rawValue = (measure) => (pair) => decimal(raw.find((row) => pairOf(row) === pair && row.measure === measure)?.value);
  const periods = ["Periods", pairOf];
  return scores && folded("Scores and tests",
    note("The verdict follows the headline, which weighs the methods together. A higher score is more change, and a lower q is surer."),
    table(scores, [
      periods,
      ["List", (row) => settings.methodNames[row.method]],
      ["Rank", (row) => whole(row.rank), "number"],
      ["Score", (row) => decimal(row.score), "number"],
      ["95% interval", interval, "number"],
      ["q", (row) => qValue(row.q_value), "number"],
    ]),
    wordChart("trajectory", evidence),
    changes && [
      el("h3", {}, "The shares of its senses, tested on their own"),
      table(changes, [periods, ["Senses", (row) => row.change.replace("stable", "no change shown")], ["q", (row) => qValue(row.q_value), "number"], ["Breadth of use", (row) => row.breadth]]),
    ],
    confounds && [
      el("h3", {}, "Is it only the mix of texts?"),
      table(confounds, [periods, ["Within each", (row) => row.column], ["The change", (row) => row.finding.replace("explains", "is explained")], ["Left of it", (row) => percent(row.kept), "number"]]),
    ],
    el("h3", {}, "The theses' raw measures"),
    note("A lower cosine is more change. The others are distances, so higher is more."),
    table(unique(raw.map(pairOf)), [["Periods", (pair) => pair], ...unique(raw.map((row) => row.measure)).map((name) => [RAW_NAMES[name], rawValue(name), "number"])]));
}

function detailSection(evidence) {
  const parts = [
    evidence.flags && folded("Why it may be noise", el("ul", {}, evidence.flags.map((row) => el("li", {}, el("strong", {}, row.flag), `: ${row.evidence}`)))),
    yearDetails(evidence),
    neighbourDetails(evidence),
    evidence.usage_map && folded("A map of its sentences", wordChart("usage_map", evidence)),
    scoreDetails(evidence),
  ];
  return parts.some(Boolean) && [el("h2", {}, "Behind the verdict"), parts];
}
