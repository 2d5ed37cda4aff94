// Text only ever enters the page as text nodes, so nothing in a corpus can become markup.
function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value) element.setAttribute(name, value);
  }
  return fill(element, children);
}

function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => (child && typeof child === "string") || child instanceof Node));
  return element;
}

const byId = (id) => document.getElementById(id);
const unique = (values) => [...new Set(values)];
const button = (label, click, kind) => el("button", { type: "button", class: kind, click }, label);
const note = (...children) => el("p", { class: "note" }, children);
const heading = (...children) => el("h1", { tabindex: "-1" }, children);
const folded = (title, ...children) => el("details", {}, el("summary", {}, title), children);

// A column is [title, show, class].
function table(rows, columns) {
  const header = columns.map(([title, , kind]) => el("th", { scope: "col", class: kind }, title));
  const cells = (row, place) => columns.map(([, show, kind]) => el("td", { class: kind }, show(row, place)));
  const body = rows.map((row, place) => el("tr", {}, cells(row, place)));
  return el("div", { class: "scroll", tabindex: "0" }, el("table", {}, el("thead", {}, el("tr", {}, header)), el("tbody", {}, body)));
}

// Choices are [value, label]. A select that leaves no choice is hidden.
function offer(select, choices) {
  fill(select, choices.map(([value, label]) => new Option(label, value)));
  select.parentElement.hidden = choices.length < 2;
}

function save(name, content) {
  const href = typeof content === "string" ? content : URL.createObjectURL(content);
  el("a", { href, download: `${settings.study}-${name}` }).click();
}

function saveCsv(name, rows, columns) {
  const cell = (value) => {
    if (typeof value !== "string") return value ?? "";
    return `"${value.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`; // never a formula
  };
  const lines = [columns, ...rows.map((row) => columns.map((column) => row[column]))].map((cells) => cells.map(cell).join(","));
  save(name, new Blob(["\ufeff", lines.join("\n"), "\n"], { type: "text/csv" }));
}

function tell(...content) {
  const message = byId("message");
  fill(message, el("span", {}, content), button("Close", () => (message.hidden = true), "quiet")).hidden = false;
}
