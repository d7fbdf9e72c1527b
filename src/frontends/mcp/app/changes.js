// The changes that the page makes, one after another, and how each is reported and undone.

/**
 * @typedef {object} Change
 * @property {Tool} tool
 * @property {Record<string, unknown>} args
 * @property {string} [id] The row that it is about.
 * @property {(reply?: Reply) => string} word Says what was done. It gets no reply if that was lost.
 * @property {Undoable} [undoes]
 * @property {() => void} [onRefusal]
 */
/** @typedef {{change: string | undefined, sentence: string}} Undoable */

/** After this long without a reply, the page looks for itself. */
const PATIENCE_MS = 8_000;

/** @type {Set<string | undefined>} The rows with a change under way. */
const busy = new Set();
/** @type {Undoable[]} The newest is last. */
const undoable = [];
/** @type {Set<string | null | undefined>} The changes of this page that have been reported. */
const reported = new Set([null]);
let queue = Promise.resolve();

/** @param {Change} change */
function enqueue(change) {
  // A second click on the same row would complete the next occurrence too.
  if (change.id && busy.has(change.id)) {
    return;
  }
  busy.add(change.id);
  draw();
  queue = queue.then(() => carryOut(change));
}

/** @param {Change} change */
async function carryOut(change) {
  const answer = callTool(change.tool, change.args);
  /** @type {Promise<never>} */
  const impatience = new Promise((_, reject) => setTimeout(reject, PATIENCE_MS, new Error("The chat did not answer.")));
  try {
    const reply = await Promise.race([answer, impatience]);
    report(change, reply.change, reply);
  } catch (error) {
    if (error instanceof Refusal) {
      showError(`Nothing was changed: ${error.message}`);
      change.onRefusal?.();
    } else if (!(await lookFor(change, messageOf(error)))) {
      // The chat may be asking the user for leave, so the reply can still come.
      answer.then((reply) => report(change, reply.change, reply)).then(load, () => {});
    }
  }
  void load().then(() => {
    busy.delete(change.id);
    draw();
  });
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
  change.onRefusal?.();
  return false;
}

/**
 * Tells the user and the model what was done.
 * @param {Change} change
 * @param {string | undefined} id
 * @param {Reply} [reply]
 */
function report(change, id, reply) {
  const sentence = change.word(reply);
  const isChange = (reply?.said?.kind ?? "changed") === "changed";
  reported.add(id);
  if (isChange && !change.undoes) {
    undoable.push({ change: id, sentence });
  }
  if (isChange) {
    tellModel(change.id ? `${sentence} (id ${change.id})` : sentence);
  }
  if (page.panel?.id === change.id) {
    page.panel = undefined;
  }
  showError("");
  showStatus([sentence, ...(change.undoes ? [] : (reply?.notes ?? []))].join(" "), reply);
}

/**
 * Words what follows in a series.
 * @param {Reply} [reply]
 */
function nextIn(reply) {
  const next = reply?.ticklers.find((tickler) => !tickler.outcome);
  return reply && next ? ` The next is due ${describeDue(next, reply.now)}.` : "";
}

/** @param {Tickler} tickler */
function complete(tickler) {
  const { id } = tickler;
  enqueue({ tool: "complete", args: { id }, id, word: (reply) => `Completed ${quoted(tickler)}.${nextIn(reply)}` });
}

/** @param {Tickler} tickler */
function skip(tickler) {
  const { id } = tickler;
  enqueue({ tool: "complete", args: { id, skip: true }, id, word: (reply) => `Skipped ${quoted(tickler)}.${nextIn(reply)}` });
}

/**
 * @param {Tickler} tickler
 * @param {string} time
 */
function snooze(tickler, time) {
  const { id } = tickler;
  /** @param {Reply} [reply] */
  const word = (reply) => `Snoozed ${quoted(tickler)}${reply ? ` until ${describeDue(reply.ticklers[0], reply.now)}` : ""}.`;
  // The focus leaves the field now, while it is certain that nothing more is being typed there.
  findControl({ id, name: "open" })?.focus();
  enqueue({ tool: "snooze", args: /^\d/.test(time) ? { id, duration: time } : { id, until: time }, id, word });
}

/** @param {Tickler} tickler */
function resume(tickler) {
  const { id } = tickler;
  enqueue({ tool: "snooze", args: { id, pause: false }, id, word: () => `Resumed ${quoted(tickler)}.` });
}

/** @param {Tickler} tickler */
function endSeries(tickler) {
  const { id } = tickler;
  enqueue({ tool: "create", args: { id, clear: ["recur"] }, id, word: () => `Ended the series ${quoted(tickler)} after this one.` });
}

/** @param {Tickler} tickler */
function remove(tickler) {
  const { id } = tickler;
  enqueue({ tool: "delete", args: { id }, id, word: () => `Deleted ${quoted(tickler)}.` });
}

/**
 * Hands a sentence to the interpreter. What it adds gets the tag and the project that the list is narrowed to.
 * @param {string} sentence
 * @param {() => void} [onRefusal]
 * @param {string} [question] The question that a number answers.
 */
function say(sentence, onRefusal, question) {
  const { tag, project } = page.filter;
  const args = { say: sentence, question, creator: "user", tags: tag && [tag], project };
  enqueue({ tool: "create", args, word: (reply) => reply?.said?.text ?? `Carried out “${sentence}”.`, onRefusal });
}

/** Takes back the page's own last change, once those that are under way have been made. */
function undo() {
  queue = queue.then(async () => {
    const last = undoable.pop();
    const nothing = "That had changed nothing, so nothing was undone.";
    if (last?.change) {
      /** @param {Reply} [reply] */
      const word = (reply) => (reply?.undone?.length === 0 ? nothing : `Undid this: ${last.sentence}`);
      await carryOut({ tool: "complete", args: { undo: true, change: last.change }, word, undoes: last });
    }
    if (last && !last.change) {
      showStatus(nothing);
    }
  });
}
