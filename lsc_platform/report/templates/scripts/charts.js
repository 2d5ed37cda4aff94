const AXIS_ROOM = 64;
const ERRORS_ONLY = 1; // Vega would warn of each word that has no turn to draw

async function draw(figure, spec, name) {
  const room = figure.parentElement.clientWidth - AXIS_ROOM;
  const mayNarrow = typeof spec.width === "number" && !spec.usermeta?.keepsWidth;
  const fitted = mayNarrow ? { ...spec, width: Math.min(spec.width, room) } : spec;
  const drawing = el("div", { class: "drawing", tabindex: "0" });
  const options = { renderer: "svg", actions: false, defaultStyle: false, logLevel: ERRORS_ONLY };
  const saveAs = (kind) => async () => {
    const { view } = await window.vegaEmbed(el("div"), structuredClone(spec), options); // at its full size
    save(`${name}.${kind}`, await view.toImageURL(kind, kind === "png" ? 3 : 1));
    view.finalize();
  };
  await window.vegaEmbed(drawing, structuredClone(fitted), options);
  fill(figure, drawing, el("figcaption", {}, "Save as ", button("SVG", saveAs("svg"), "link"), " or ", button("PNG", saveAs("png"), "link")));
}

// Charts are drawn as they come into view, so a long page opens at once.
const waitingCharts = new WeakMap();
const chartWatcher = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    if (!isIntersecting) continue;
    chartWatcher.unobserve(target);
    waitingCharts.get(target)?.();
    waitingCharts.delete(target);
  }
}, { rootMargin: "600px" });

function drawWhenSeen(figure, name, getSpec) {
  waitingCharts.set(figure, async () => draw(figure, await getSpec(), name));
  chartWatcher.observe(figure);
  return figure;
}

function wordChart(name, evidence) {
  const datasets = { [name]: evidence[name], change_points: evidence.change_points ?? [] };
  const getSpec = async () => {
    const spec = (await pack("word-charts"))[name];
    return { ...spec, datasets, title: { ...spec.title, text: `${withoutTag(evidence.word)}: ${spec.title.text.toLowerCase()}` } };
  };
  return evidence[name] && drawWhenSeen(el("figure"), `${evidence.word}-${name}`, getSpec);
}

for (const figure of document.querySelectorAll("[data-chart]")) {
  drawWhenSeen(figure, figure.dataset.chart, async () => (await pack("charts"))[figure.dataset.chart]);
}
