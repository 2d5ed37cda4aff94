async function request(path, { query, body } = {}) {
  const options = { headers: { "X-LSC-Explorer": "1", "Content-Type": "application/json" } };
  if (body) Object.assign(options, { method: "POST", body: JSON.stringify(body) });
  const response = await fetch(query ? `${path}?${new URLSearchParams(query)}` : path, options).catch(() => {
    throw new Error(`The explorer has stopped. Start it again with: lsc explore ${settings.study}`);
  });
  if (response.ok) return response;
  throw new Error(response.status === 400 ? (await response.json()).error : "The explorer failed here; its terminal says why.");
}

const ask = async (path, options) => (await request(path, options)).json();

source.pack = async (name) => (await request(`/packs/${name}`)).text();

// What is stored comes at once. What has to be read from the corpus follows.
source.evidence = async (language, word, isCurrent) => {
  const query = { language, word }, isShown = byId("word").hasChildNodes();
  if (isShown) return ask("/word", { query: { ...query, read: true } }); // after an edit, the page stays until then
  const stored = await ask("/word", { query });
  if (!stored.is_unread) return stored;
  const showRead = (evidence) => isCurrent() && showEvidence(evidence);
  ask("/word", { query: { ...query, read: true } }).then(showRead, (error) => {
    showRead({ ...stored, is_unread: false });
    tell(error.message);
  });
  return stored;
};

source.searchHints = (query) => [
  el("a", { href: addressOf("lines", { query }) }, `Every sentence with “${query}”`),
  query.includes(" ") && [" · ", el("a", { href: wordAddress(filterForm.elements.language.value, query) }, "Its senses and timeline as a phrase")],
];
