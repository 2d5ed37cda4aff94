const wholeNumbers = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const threeDigits = new Intl.NumberFormat("en", { minimumSignificantDigits: 3, maximumSignificantDigits: 3 });
const isMissing = (value) => value === null || value === undefined;
const whole = (value) => (isMissing(value) ? "–" : wholeNumbers.format(value));
const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
const percent = (share) => (isMissing(share) ? "–" : `${Math.round(100 * share)}%`);
const pairOf = (row) => `${row.period_from} → ${row.period_to}`;
const passes = (row) => !isMissing(row.q_value) && row.q_value < settings.significance;
const hasLanguages = Object.keys(settings.languages).length > 1;

function decimal(value) {
  if (isMissing(value)) return "–";
  if (Math.abs(value) >= 100 || value === 0) return whole(value);
  return Math.abs(value) < 0.1 ? value.toFixed(3) : threeDigits.format(value);
}

function qValue(q) {
  if (isMissing(q)) return "–";
  return q < 0.001 ? "< 0.001" : q.toFixed(3);
}

function sureness(row) {
  const q = row.q_value;
  if (isMissing(q)) return el("span", { class: "tag" }, "not tested");
  const [name, kind] = q < 0.001 ? ["very strong", "tag real"] : q < 0.01 ? ["strong", "tag real"] : passes(row) ? ["moderate", "tag fair"] : ["not shown", "tag"];
  return el("span", { class: kind, title: `q ${q < 0.001 ? "" : "= "}${qValue(q)}` }, name);
}

const TAGS = /_(adj|adp|adv|aux|cconj|det|intj|noun|num|part|pron|propn|sconj|verb|x)$/;
const withoutTag = (word) => word.replace(TAGS, "").replaceAll("_", " ");

function wordName(word) {
  const tag = word.match(TAGS)?.[1];
  return [withoutTag(word), tag && [" ", el("small", {}, tag)]];
}
