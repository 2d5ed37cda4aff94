let knownVersion = null;
let knownSettings = null;

// Another tab, a spreadsheet or a run may have changed things since this page last looked.
async function catchUp() {
  const state = await ask("/edits").catch((error) => tell(error.message));
  if (!state) return null;
  if (knownSettings !== null && state.settings !== knownSettings) location.reload(); // a run changed the study's shape
  knownSettings = state.settings;
  const hasChanged = knownVersion !== null && state.version !== knownVersion;
  knownVersion = state.version;
  if (hasChanged) for (const key of remembered.keys()) if (!key.includes("filters")) remembered.delete(key);
  const lost = state.edits.filter((edit) => edit.state === "overwritten").length;
  const warnings = [
    lost > 0 && [`${counted(lost, "edit")} of yours ${lost === 1 ? "is" : "are"} no longer in the file; a spreadsheet may have saved an older copy. `, el("a", { href: "#edits" }, "Restore or dismiss"), ". "],
    state.faults.map((fault) => `${fault} `),
    state.is_outdated && ["The lists, the tests and the report are from before the latest changes. To bring them up to date: ", el("code", {}, `lsc run ${settings.study}`)],
  ];
  fill(byId("outdated"), warnings).hidden = !warnings.flat().some(Boolean);
  return { ...state, hasChanged };
}

function editActions({ number, state }) {
  const act = (label, action) => button(label, () => saveEdit(`/edits/${number}/${action}`));
  return {
    "in effect": act("Undo", "undo"),
    undone: [el("span", { class: "note" }, "undone "), act("Redo", "again")],
    replaced: el("span", { class: "note" }, "changed by a later edit"),
    overwritten: [el("span", { class: "tag caveat" }, "no longer in the file"), " ", act("Restore", "again"), " ", act("Dismiss", "undo")],
  }[state];
}

views.edits = async () => {
  await catchUp();
  const { edits, folder } = await ask("/edits");
  const when = (edit) => new Date(edit.time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
  fill(byId("edits"),
    heading("Your edits"),
    el("p", { class: "lead" }, "Each is saved at once to words.csv or senses.csv in ", el("code", {}, folder), ". You can edit those in a spreadsheet too."),
    edits.length ? table(edits, [
      ["Word", (edit) => [wordLink(edit.language, edit.word), hasLanguages && note(settings.languages[edit.language])], "word"],
      ["Edit", (edit) => edit.description, "wraps"],
      ["Time", when, "wide-only"],
      ["", editActions],
    ]) : note("None yet. On a word's page you can give a verdict, name and merge senses, and move sentences."));
  return "Your edits";
};

window.addEventListener("focus", async () => {
  const isTyping = document.activeElement.matches("main input");
  if (!isTyping && (await catchUp())?.hasChanged) showView();
});
await catchUp();
