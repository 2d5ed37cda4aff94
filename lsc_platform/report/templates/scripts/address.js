// An address is #view/part/part?filter=value. All that a view shows follows from it.
const views = {};

function address() {
  const [path, query] = location.hash.slice(1).split("?");
  const [view, ...parts] = path.split("/");
  const decoded = (part) => new URLSearchParams(`part=${part}`).get("part"); // it forgives a stray %
  return { view: Object.hasOwn(views, view) ? view : "words", parts: parts.map(decoded), filters: Object.fromEntries(new URLSearchParams(query)) };
}

function addressOf(view, filters = {}) {
  const query = new URLSearchParams(Object.entries(filters).filter(([, value]) => value)).toString();
  return `#${view}${query && "?"}${query}`;
}

const wordAddress = (language, word) => `#word/${language}/${encodeURIComponent(word)}`;
const wordLink = (language, word) => el("a", { href: wordAddress(language, word), lang: language }, wordName(word));

// A filter is no step of its own for the Back button.
function setFilters(changes) {
  const { view, filters } = address();
  history.replaceState(null, "", addressOf(view, { ...filters, ...changes }));
  return showView();
}

function bindFilters(form) {
  form.addEventListener("input", ({ target }) => setFilters({ [target.name]: target.value, rows: "" }));
  form.addEventListener("submit", (event) => event.preventDefault());
}

// Shows the filters in the form, and gives its values. A select falls back on its first choice.
function chosenIn(form, filters) {
  for (const field of form.querySelectorAll("[name]")) {
    const value = filters[field.name] ?? "";
    if (field.value !== value) field.value = value;
    if (field.selectedIndex === -1) field.selectedIndex = 0;
  }
  return Object.fromEntries(new FormData(form));
}
