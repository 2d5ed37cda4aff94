const plain = (text) => text.toLowerCase().normalize("NFD").replace(/\p{M}/gu, "").replaceAll("ł", "l").replaceAll("ß", "ss").replaceAll("’", "'").replaceAll("œ", "oe").replaceAll("æ", "ae");

const vocabulary = () => once("vocabulary", async () => {
  const { words: columns, reasons } = await pack("vocabulary");
  const words = asRows(columns);
  // One long text is made plain much faster than many short ones.
  const spellings = plain(words.map(({ word, forms }) => ` ${word} ${word.replace(TAGS, "")} ${forms} `).join("\n")).split("\n");
  return { words, spellings, reasons };
});

// The words that have this form, and then those that have one which starts so, or has it inside.
async function wordsLike(query) {
  const typed = plain(query.trim()).split(/\s+/).join("_");
  const bare = typed.replace(/^\p{P}+|('s)?\p{P}*$/gu, ""); // as copied from a sentence, or with a wildcard
  const found = await wordsWith(typed);
  return found.length || !bare ? found : wordsWith(bare);
}

async function wordsWith(sought) {
  const { words, spellings } = await vocabulary();
  const found = [];
  spellings.forEach((text, place) => {
    if (!text.includes(sought)) return;
    const isExact = text.includes(` ${sought} `);
    if (!isExact && !text.slice(text.indexOf(" ", 1)).includes(sought)) return; // only in its tag
    found.push({ ...words[place], likeness: isExact ? 0 : text.includes(` ${sought}`) ? 1 : 2 });
  });
  return found;
}

let bestMatch = null; // even if it is hidden as noise
const searchBox = byId("find").firstElementChild;

searchBox.addEventListener("input", () => {
  if (address().view === "words") setFilters({ find: searchBox.value, rows: "" });
  else location.hash = addressOf("words", { find: searchBox.value });
});

byId("find").addEventListener("submit", async (event) => {
  event.preventDefault();
  await showView();
  if (bestMatch) location.hash = wordAddress(bestMatch.language, bestMatch.word);
});
