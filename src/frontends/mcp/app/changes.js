// The changes that the page makes, one after another, and how each is reported and undone.

/**
 * @typedef {object} Change
 * @property {Tool} tool
 * @property {Record<string, unknown>} args
 * @property {string} [owner] The row or the group of controls that waits for it, and is disabled meanwhile.
 * @property {(reply?: Reply) => string} word Says what was done. It gets no reply if that was lost.
 * @property {Confirmation} [undoes]
 * @property {() => void} [onRefusal]
 */
/** @typedef {{key: string, change: string | undefined, text: string, sentence: string}} Confirmation One change, as the page names it beside its Undo. */

/** After this long without a reply, the page looks for itself. */
const PATIENCE_MS = 8_000;
const MAX_REPORTS = 3;

/** @type {Set<string | undefined>} The owners that wait for the server. */
const busy = new Set();
/** @type {Confirmation[]} The newest is first. */
const reports = [];
/** @type {Set<string | null | undefined>} The changes of this page that have been reported. */
const reported = new Set([null]);
let queue = Promise.resolve();
let reportCount = 0;

/** @param {Change} change */
function enqueue(change) {
  if (change.owner && busy.has(change.owner)) {
    return;
  }
  busy.add(change.owner);
  draw();
  queue = queue.then(() => carryOut(change));
}

/** @param {Change} change */
async function carryOut(change) {
  const answer = callTool(change.tool, change.args);
  /** @type {Promise<never>} */
  const impatience = new Promise((_, reject) => setTimeout(reject, PATIENCE_MS, new Error("The chat did not answer.")));
  const release = () => {
    busy.delete(change.owner);
    draw();
  };
  let isMade = true;
  try {
    const reply = await Promise.race([answer, impatience]);
    report(change, reply.change, reply);
  } catch (error) {
    if (error instanceof Refusal) {
      showError(`Nothing was changed: ${error.message}`);
      isMade = false;
    } else if (!(await lookFor(change, messageOf(error)))) {
      // The chat may be asking the user for permission, so the reply can still come.
      answer.then((reply) => report(change, reply.change, reply)).then(load, () => {});
      isMade = false;
    }
  }
  if (isMade) {
    // Until the list is current, the row still shows what it was before the change.
    void load().then(release);
  } else {
    release();
    redraw(() => change.onRefusal?.());
    void load();
  }
}

/**
 * Finds out whether a change whose reply is missing was made, and says so.
 * @param {Change} change
 * @param {string} cause
 */
async function lookFor(change, cause) {
  const { lastChange } = await callTool("list", { days: 0 }).catch(() => ({ lastChange: undefined }));
  if (lastChange && !reported.has(lastChange)) {
    report(change, lastChange);
    return true;
  }
  const state = lastChange === undefined ? "It is not known whether the change was made" : "The change has not been made";
  showError(`${state}: ${cause}`);
  return false;
}

/**
 * Tells the user and the model what was done, or shows the answer to a question.
 * @param {Change} change
 * @param {string | undefined} id
 * @param {Reply} [reply]
 */
function report(change, id, reply) {
  const sentence = change.word(reply);
  const text = [sentence, ...(reply?.notes ?? [])].join(" ");
  const kind = reply?.said?.kind ?? "changed";
  reported.add(id);
  page.undoable = reply?.undoable ?? [...page.undoable, ...(id && !change.undoes ? [id] : [])];
  if (kind === "changed") {
    tellModel(typeof change.args.id === "string" ? `${sentence} (id ${change.args.id})` : sentence);
    const made = { key: change.undoes?.key ?? `report ${++reportCount}`, change: id, text, sentence };
    // An undone change keeps its place, so that no other Undo moves under the pointer.
    const place = reports.findIndex(({ key }) => key === made.key);
    reports.splice(Math.max(place, 0), place < 0 ? 0 : 1, made);
    reports.splice(MAX_REPORTS);
  }
  page.answer = reply?.said && { ...reply, said: { ...reply.said, text: kind === "changed" ? "" : text } };
  if (page.panel?.id === change.owner) {
    page.closing = page.panel;
  }
  showError("");
  draw();
  if (["notFound", "inDoubt"].includes(kind)) {
    redraw(() => change.onRefusal?.());
  }
}

/**
 * Words what follows in a series.
 * @param {Reply} [reply]
 */
function nextIn(reply) {
  const next = reply?.ticklers.find((tickler) => !tickler.outcome);
  return reply && next ? ` The next is due ${describeDue(next, reply.now)}.` : "";
}

/**
 * Changes the tickler of one row.
 * @param {Tickler} tickler
 * @param {Tool} tool
 * @param {Record<string, unknown>} args
 * @param {Change["word"]} word
 * @param {() => void} [onRefusal]
 */
function changeRow({ id }, tool, args, word, onRefusal) {
  enqueue({ tool, args: { id, ...args }, owner: id, word, onRefusal });
}

/** @param {Tickler} tickler */
function complete(tickler) {
  changeRow(tickler, "complete", {}, (reply) => `Completed ${quoted(tickler)}.${nextIn(reply)}`);
}

/** @param {Tickler} tickler */
function skip(tickler) {
  changeRow(tickler, "complete", { skip: true }, (reply) => `Skipped ${quoted(tickler)}.${nextIn(reply)}`);
}

/**
 * @param {Tickler} tickler
 * @param {string} time
 */
function snooze(tickler, time) {
  /** @param {Reply} [reply] */
  const word = (reply) => `Snoozed ${quoted(tickler)}${reply ? ` until ${describeDue(reply.ticklers[0], reply.now)}` : ""}.`;
  const args = /^\d/.test(time) ? { duration: time } : { until: time };
  changeRow(tickler, "snooze", args, word, () => offerForCorrection(findControl({ id: tickler.id, name: "time" }), time));
}

/** @param {Tickler} tickler */
function resume(tickler) {
  changeRow(tickler, "snooze", { pause: false }, () => `Resumed ${quoted(tickler)}.`);
}

/** @param {Tickler} tickler */
function endSeries(tickler) {
  changeRow(tickler, "create", { clear: ["recur"] }, () => `Ended the series ${quoted(tickler)} after this one.`);
}

/** @param {Tickler} tickler */
function remove(tickler) {
  changeRow(tickler, "delete", {}, () => `Deleted ${quoted(tickler)}.`);
}

/** @param {Tickler} tickler */
function restore(tickler) {
  changeRow(tickler, "create", { view: { restores: true } }, () => `Restored ${quoted(tickler)}.`);
}

/**
 * Hands a sentence to the interpreter. What it adds gets the tag and the project that the list is narrowed to.
 * @param {string} sentence
 * @param {{question?: string, owner?: string, onRefusal?: () => void}} options `question` is what a number answers.
 */
function say(sentence, { question, owner, onRefusal }) {
  const { tag, project } = page.filter;
  const args = { say: sentence, question, creator: "user", tags: tag && [tag], project };
  enqueue({ tool: "create", args, owner, word: (reply) => reply?.said?.text ?? `Carried out “${sentence}”.`, onRefusal });
}

/** @param {Confirmation} report */
const canUndo = ({ change }) => change !== undefined && page.undoable.includes(change);

/**
 * Takes back the change that `undoes` names, and never another.
 * @param {Confirmation} undoes
 */
function undo(undoes) {
  const word = () => `Undid this: ${undoes.sentence}`;
  enqueue({ tool: "complete", args: { undo: true, change: undoes.change }, owner: undoes.key, word, undoes });
}
