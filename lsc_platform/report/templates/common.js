// Text only ever enters the page as text nodes, so nothing in a corpus can become markup.
function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) if (value) element.setAttribute(name, value);
  element.append(...present(children));
  return element;
}

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);
const unique = (values) => [...new Set(values)];

async function unpack(id) {
  const text = atob(document.getElementById(id).textContent);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

const folded = (text) => text.toLowerCase().normalize("NFD").replace(/\p{M}/gu, "").replaceAll("ł", "l");
const decimal = (value) => (value === null ? "–" : value.toFixed(3));
const tiny = (value) => (value !== null && value < 0.001 ? "< 0.001" : decimal(value));
const wholeNumbers = new Intl.NumberFormat("en");
const whole = (value) => wholeNumbers.format(value);
const pairOf = (row) => `${row.period_from} → ${row.period_to}`;

const data = await unpack("data");
const columns = Object.keys(data.ranking);
const rows = data.ranking.word.map((word, at) => {
  const row = { folded: folded(word) };
  for (const name of columns) row[name] = data.ranking[name][at];
  row.pair = pairOf(row);
  return row;
});
const partOf = new Map(rows.map((row) => [`${row.language} ${row.word}`, row.part]));

function wordLink(language, word) {
  if (!partOf.has(`${language} ${word}`)) return word;
  return el("a", { href: `#word/${language}/${encodeURIComponent(word)}` }, word);
}

async function draw(figure, spec) {
  await window.vegaEmbed(figure, spec, { renderer: "svg", actions: false, defaultStyle: false });
}
