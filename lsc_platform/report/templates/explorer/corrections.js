const VERDICTS = { keep: "keep", topic: "only its topic", style: "only style", noise: "noise" };
const NO_SENSE = "none of these";
const MORE_USAGES = 20;

// Saves an edit, offers to undo it, and shows its effect.
async function saveEdit(path, body = {}) {
  if (document.body.ariaBusy === "true") return; // a second click
  document.body.ariaBusy = "true";
  try {
    const made = await ask(path, { body });
    if (made.number) tell(`Saved. ${made.description}. `, button("Undo", () => saveEdit(`/edits/${made.number}/undo`)));
    else tell(path.endsWith("undo") ? "Undone." : "That was so already.");
  } catch (error) {
    tell(error.message);
  }
  await catchUp();
  await showView();
}

const ofWord = ({ language, word }) => ({ language, word });

source.wordControls = (evidence) => {
  const given = evidence.scores?.[0].verdict;
  const verdictButton = ([verdict, label]) => {
    const click = () => saveEdit("/verdicts", { ...ofWord(evidence), verdict: verdict === given ? "" : verdict });
    return el("button", { type: "button", "aria-pressed": String(verdict === given), click }, label);
  };
  const everySentence = addressOf("lines", { query: evidence.word, language: hasLanguages && evidence.language });
  return [
    el("p", { class: "actions" }, evidence.scores && ["Your verdict:", Object.entries(VERDICTS).map(verdictButton)], el("a", { href: everySentence }, "Every sentence")),
    evidence.is_unread && el("p", { class: "warning reading" }, "Reading its sentences for the timeline. The first word takes longest, as the model is loaded."),
    evidence.is_relabelled && !evidence.is_unread && note("The senses and turns follow your edits. The rank and the tests will after ", el("code", {}, `lsc run ${settings.study}`), "."),
  ];
};

// A form with one text field, which takes the place of the control that asked for it.
function askForName(control, label, value, use) {
  const field = el("input", { type: "text", value, "aria-label": label, placeholder: label, required: "required", maxlength: "200" });
  const submit = (event) => {
    event.preventDefault();
    use(field.value);
  };
  const form = el("form", { class: "actions", submit }, field, el("button", { class: "main" }, "Save"), button("Cancel", () => form.replaceWith(control)));
  control.replaceWith(form);
  field.select();
}

// Choices are [label, what to do].
function menu(title, choices) {
  const details = el("details", { class: "menu" }, el("summary", {}, title), el("div", { class: "actions" }, choices.map(([label, act]) => button(label, () => act(details)))));
  return details;
}

const otherNames = (names, own) => Object.entries(names).filter(([sense, name]) => Number(sense) !== own && name !== NO_SENSE).map(([, name]) => name);

source.senseControls = (evidence, sense) => {
  const old = evidence.may_label && evidence.sense_names[sense];
  if (!old || old === NO_SENSE) return null;
  const rename = (name) => saveEdit("/renamings", { ...ofWord(evidence), old, new: name });
  const others = otherNames(evidence.sense_names, sense);
  const controls = el("div", { class: "actions" },
    button("Rename", () => askForName(controls, "The sense's name", old, rename)),
    others.length > 0 && menu("Merge into…", others.map((name) => [name, () => rename(name)])),
    el("a", { href: addressOf("lines", { query: evidence.word, language: hasLanguages && evidence.language, sense: old }) }, "Every sentence of this sense"));
  return controls;
};

source.usageControls = (evidence, usage) => {
  if (!evidence.may_label) return null;
  const sentence = { left: usage.whole_left ?? usage.left, target: usage.target, right: usage.whole_right ?? usage.right };
  const move = (sense, is_new = false) => saveEdit("/moves", { ...ofWord(evidence), ...sentence, sense, is_new });
  return menu("Move to sense…", [
    ...[...otherNames(evidence.sense_names, usage.sense), NO_SENSE].map((name) => [name, () => move(name)]),
    ["a new sense…", (control) => askForName(control, "The new sense's name", "", (name) => move(name, true))],
  ]);
};

source.moreUsages = (evidence, sense, quoted) => {
  const own = (evidence.usages ?? []).filter((usage) => usage.sense === sense);
  const list = el("div");
  const more = button("Show more", () => {
    list.append(...own.slice(list.children.length, list.children.length + MORE_USAGES).map(quoted));
    more.hidden = list.children.length >= own.length;
  }, "link");
  more.click();
  return own.length > 0 && folded(`The sentences read for the timeline of sense ${sense}, oldest first`, list, el("p", {}, more));
};
