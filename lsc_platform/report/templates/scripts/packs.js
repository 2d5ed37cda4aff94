// Where the data come from. The explorer puts its server in the place of these.
const source = {
  pack: async (name) => byId(`pack-${name}`).textContent,
  async evidence(language, word) {
    const { part } = (await packRows("pages")).find((page) => page.word === word && page.language === language) ?? {};
    if (!isMissing(part)) return (await pack(`part-${part}`))[`${language} ${word}`];
    const { words, reasons } = await vocabulary();
    const found = words.find((entry) => entry.word === word && entry.language === language);
    if (!found) return { language, word, verdict: ["The corpus has no such word.", "Search for it above; that finds its other forms too."] };
    const frequencies = [...settings.periods, "other years"].map((period, place) => ({ period, count: found.counts[place] }));
    return { language, word, verdict: reasons[found.reason], frequencies: frequencies.filter((row) => row.count || row.period !== "other years") };
  },
};

const remembered = new Map();

function once(key, make) {
  if (!remembered.has(key)) remembered.set(key, make().catch((error) => remembered.delete(key) && Promise.reject(error)));
  return remembered.get(key);
}

const pack = (name) => once(`pack ${name}`, async () => {
  const text = atob(await source.pack(name));
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
});

function asRows(columns) {
  const names = Object.keys(columns);
  return (columns.word ?? []).map((_, at) => {
    const row = {};
    for (const name of names) row[name] = columns[name][at];
    return row;
  });
}

const packRows = (name) => once(`rows ${name}`, async () => asRows(await pack(name)));
