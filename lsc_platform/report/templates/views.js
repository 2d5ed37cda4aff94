// Charts are drawn as they come into view, so a long page opens at once.
const waitingCharts = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    if (!isIntersecting) continue;
    waitingCharts.unobserve(target);
    draw(target, data.charts[target.dataset.chart]);
  }
}, { rootMargin: "600px" });
document.querySelectorAll("[data-chart]").forEach((figure) => waitingCharts.observe(figure));

async function route(event) {
  const [name, language, word] = location.hash.slice(1).split("/");
  const sections = [...document.querySelectorAll("main > section")];
  const current = sections.find((section) => section.id === name) ?? sections[0];
  if (current.id === "word") await showWord(current, language, decodeURIComponent(word ?? ""));
  for (const section of sections) section.hidden = section !== current;
  for (const link of document.querySelectorAll("nav a")) {
    if (link.hash === `#${current.id}`) link.setAttribute("aria-current", "page");
    else link.removeAttribute("aria-current");
  }
  window.scrollTo(0, 0);
  if (event) current.querySelector("h1").focus({ preventScroll: true });
}

window.addEventListener("hashchange", route);
await route();
document.body.dataset.ready = "true";
