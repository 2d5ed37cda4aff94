views.experiments = async () => "Experiments";
views.methods = async () => "Methods";
let latestShowing = 0;

// Shows what the address says. A view may take its time, so it must ask whether it is still the one wanted.
async function showView() {
  const asked = address(), showing = ++latestShowing;
  const isCurrent = () => showing === latestShowing;
  if (asked.view === "words" && searchBox.value !== (asked.filters.find ?? "") && document.activeElement !== searchBox) searchBox.value = asked.filters.find ?? "";
  document.body.ariaBusy = "true";
  try {
    const title = await views[asked.view](asked, isCurrent);
    if (!isCurrent()) return false;
    document.title = `${title} · ${settings.study}`;
  } catch (error) {
    if (isCurrent()) tell(error.message);
    return false;
  } finally {
    if (isCurrent()) document.body.ariaBusy = "false";
  }
  for (const section of document.querySelectorAll("main > section")) section.hidden = section.id !== asked.view;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${asked.view}` ? "page" : null;
  return true;
}

// After a link or the Back button. The history keeps which link was followed, and how far down the page was.
async function arrive() {
  const { view, filters } = address(), isTyping = document.activeElement === searchBox && view === "words" && filters.find === searchBox.value;
  if (!isTyping) searchBox.value = filters.find ?? "";
  const { top = 0, followed } = history.state ?? {};
  if (view === "word") fill(byId("word"));
  byId("message").hidden = true;
  if (!(await showView())) return;
  window.scrollTo(0, top);
  const link = [...byId(view).querySelectorAll("a")].find((each) => each.getAttribute("href") === followed);
  if (!isTyping) (link ?? byId(view).querySelector("h1")).focus({ preventScroll: true });
}

document.addEventListener("click", ({ target }) => {
  const followed = target.closest("a[href^='#']")?.getAttribute("href");
  if (followed) history.replaceState({ top: window.scrollY, followed }, "");
  const saving = target.closest("[data-save]")?.dataset;
  if (saving) save(saving.save, new Blob([saving.text], { type: "text/plain" }));
});

window.addEventListener("scrollend", () => document.body.ariaBusy === "false" && history.replaceState({ ...history.state, top: window.scrollY }, ""));
history.scrollRestoration = "manual";
window.addEventListener("hashchange", arrive);
await arrive();
document.body.dataset.ready = "true";
