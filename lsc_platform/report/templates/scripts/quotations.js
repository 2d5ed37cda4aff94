function citation(usage) {
  const title = usage.source ?? usage.document;
  const linked = /^https?:\/\//i.test(usage.link ?? "") ? el("a", { href: usage.link, target: "_blank", rel: "noopener noreferrer" }, title) : title;
  return el("cite", { title: usage.document }, linked, usage.date && [", ", el("time", {}, usage.date)]);
}

function quotation(usage, language, ...controls) {
  const text = el("p", { lang: language, dir: "auto" });
  const show = (left, right, ...more) => fill(text, left, el("mark", {}, usage.target), right, more);
  const expand = () => show(usage.whole_left, usage.whole_right);
  show(usage.left, usage.right, !isMissing(usage.whole_left) && [" ", button("Show all", expand, "link")]);
  return el("blockquote", {}, text, el("footer", {}, citation(usage), controls));
}

// A column for each period, and for the other years if there are entries from them.
function byPeriod(entries, show, lack = "None here.") {
  const column = (period) => {
    const own = entries.filter((entry) => entry.period === period);
    return el("div", {}, el("h4", {}, period), own.length ? show(own) : note(lack));
  };
  return el("div", { class: "columns" }, unique([...settings.periods, ...entries.map((entry) => entry.period)]).map(column));
}
