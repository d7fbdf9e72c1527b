// What the page says above the list: its last changes, each with its own Undo, and the answer to a question.

/** @param {Confirmation} report */
function reportElement(report) {
  const undoButton = canUndo(report) && button("undo", { "aria-label": `Undo: ${report.sentence}` }, () => undo(report), "Undo");
  return owned(element("li", {}, element("p", { dir: "auto" }, report.text), undoButton), report.key);
}

/**
 * Each choice names its own question, so it cannot answer a later or an earlier one.
 * @param {Reply} reply
 */
function answerElements({ said, ticklers, now }) {
  if (!said) {
    return [];
  }
  const { kind, text, choices, question } = said;
  const owner = `question ${question}`;
  /** @param {Tickler} tickler */
  const line = (tickler) => element("li", { dir: "auto" }, `${describeTime(tickler, now)}: ${tickler.title}`);
  const buttons = choices.map((label, index) => button(`choice ${index}`, {}, () => say(String(index + 1), { question, owner }), label));
  return [
    text !== "" && element("p", { dir: "auto" }, text),
    kind === "listed" && element("ul", {}, ...ticklers.map(line)),
    buttons.length > 0 && owned(element("div", { id: "choices", class: "choices" }, ...buttons), owner),
  ].filter((part) => part !== false);
}

/** Draws the live region. What is unchanged is kept, or a screen reader would read it again. */
function drawStatus() {
  const parts = { reports: reports.map(reportElement), answer: page.answer ? answerElements(page.answer) : [] };
  for (const [id, children] of Object.entries(parts)) {
    const box = byId(id);
    if (children.length !== box.children.length || children.some((child, index) => !child.isEqualNode(box.children[index]))) {
      box.replaceChildren(...children);
    }
    box.hidden = children.length === 0;
  }
}

/** @param {string} text An empty text hides the error. */
function showError(text) {
  redraw(() => {
    byId("error").textContent = text;
    byId("error").hidden = text === "";
  });
}
