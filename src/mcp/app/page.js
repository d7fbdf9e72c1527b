// What the page loads, and what each button and key does.

const DAYS_SHOWN = 7;
const SCOPE_ARGUMENTS = ["tag", "creator", "project"];
/** With one of these, the call that opened the page was a search, and its results are shown in place of the agenda. */
const SEARCH_ARGUMENTS = ["id", "query", "before", "after", "since"];
/** A reply's notes on paging speak to a model. The page counts what is left out by itself. */
const PAGING_NOTE = /were left out|only the last \d+ are shown|^Long text/;

const page = {
  /** @type {Record<string, unknown>} The arguments of the call that opened the page. */
  args: {},
  /** @type {Section[] | undefined} */
  sections: undefined,
  now: "",
  /** @type {Panel | undefined} */
  panel: undefined,
  /** @type {{tickler: Tickler, what: string}[]} The changes that can be undone, the newest last. */
  undoable: [],
  isChanging: false,
  lastLoad: 0,
};

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const sentenceInput = /** @type {HTMLInputElement} */ (byId("sentence"));
const rowOpeners = () => /** @type {HTMLElement[]} */ ([...document.querySelectorAll("button.open")]);
/** @param {Element | null} inside */
const rowOf = (inside) => /** @type {HTMLElement | null | undefined} */ (inside?.closest("[data-id]"));

/** @param {string} text An empty text hides the error. */
function showError(text) {
  byId("error").textContent = text;
  byId("error").hidden = text === "";
}

/** @param {unknown} error */
function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * Draws the list again. The focus stays on its row, or if that is gone, in its place.
 * @param {string} [focused] What to focus in that row.
 */
function draw(focused = ".open") {
  const row = rowOf(document.activeElement);
  const place = rowOpeners().findIndex((opener) => rowOf(opener) === row);
  const sections = page.sections ?? [];
  const isEmpty = sections.every((section) => section.ticklers.length === 0);
  const empty = isSearch() ? "No reminder matches." : "Nothing is overdue or coming. Add a reminder above.";
  byId("list").replaceChildren(
    ...sections.map((section) => sectionElement(section, page.now, page.panel, rowActions)),
    ...(isEmpty && page.sections ? [element("p", { class: "empty" }, empty)] : []),
  );
  if (row) {
    const openers = rowOpeners();
    const same = openers.find((opener) => rowOf(opener)?.dataset.id === row.dataset.id);
    const wanted = /** @type {HTMLElement | null | undefined} */ (rowOf(same ?? null)?.querySelector(focused));
    (wanted ?? openers[place] ?? openers.at(-1) ?? sentenceInput).focus();
  }
}

function isSearch() {
  return SEARCH_ARGUMENTS.some((name) => page.args[name]) || page.args.status === "done";
}

/**
 * @param {string} heading
 * @param {Reply} reply
 * @param {Tickler[]} [shownAbove]
 * @returns {Section}
 */
function flatSection(heading, reply, shownAbove = []) {
  const ticklers = reply.ticklers.filter(({ id }) => !shownAbove.some((other) => other.id === id));
  return { heading, ticklers, leftOut: reply.total - reply.ticklers.length };
}

/** @returns {Promise<{reply: Reply, sections: Section[], summary: string}>} */
async function fetchSections() {
  if (isSearch()) {
    const reply = await callTool("list", page.args);
    return { reply, sections: [flatSection("Found", reply)], summary: `${reply.total} found` };
  }
  const scope = Object.fromEntries(SCOPE_ARGUMENTS.map((name) => [name, page.args[name] ?? null]));
  const days = Number(page.args.days ?? DAYS_SHOWN);
  const [reply, later, undated] = await Promise.all([
    callTool("list", { ...scope, days }),
    callTool("list", { ...scope, status: "pending", after: days > 0 ? `in ${days} days` : "now" }),
    callTool("list", { ...scope, status: "pending", after: "someday" }),
  ]);
  const sections = agendaSections(reply);
  const overdue = sections[0].ticklers.length;
  const isCut = reply.total > reply.ticklers.length;
  const summary = isCut ? `${reply.ticklers.length} of ${reply.total} shown` : `${overdue} overdue`;
  sections.push(flatSection("Later", later, reply.ticklers), flatSection("Someday", undated));
  return { reply, sections, summary };
}

/** Loads the list. If that fails, what was shown stays, under the error. */
async function load() {
  const thisLoad = ++page.lastLoad;
  try {
    const { reply, sections, summary } = await fetchSections();
    if (thisLoad === page.lastLoad) {
      show(reply, sections, summary);
    }
  } catch (error) {
    showError(`The reminders cannot be loaded, and some may be due: ${messageOf(error)}`);
    draw();
  }
}

/**
 * @param {Reply} reply
 * @param {Section[]} sections
 * @param {string} summary
 */
function show(reply, sections, summary) {
  page.sections = sections;
  page.now = reply.now;
  byId("summary").textContent = summary;
  const notes = reply.notes.filter((note) => !PAGING_NOTE.test(note));
  byId("notes").replaceChildren(...notes.map((note) => element("li", {}, note)));
  draw();
}

/**
 * Makes one change, says so to the user and the model, and loads the list again. Returns whether it was made.
 * @param {"create" | "complete" | "snooze"} tool
 * @param {Record<string, unknown>} args
 * @param {(reply: Reply) => {sentence: string, id: string}} describe
 */
async function change(tool, args, describe) {
  // A second click while the first is under way would complete the next occurrence too.
  if (page.isChanging) {
    return false;
  }
  page.isChanging = true;
  try {
    const reply = await callTool(tool, args);
    const { sentence, id } = describe(reply);
    const notes = args.undo ? [] : reply.notes;
    byId("status-text").textContent = [sentence, ...notes].join(" ");
    byId("status").hidden = false;
    byId("undo").hidden = page.undoable.length === 0;
    tellModel(`${sentence} (id ${id})`);
    showError("");
    page.panel = undefined;
    await load();
    return true;
  } catch (error) {
    showError(`Nothing was changed: ${messageOf(error)}`);
    return false;
  } finally {
    page.isChanging = false;
  }
}

/**
 * Returns a `describe` for a change that can be undone.
 * @param {string} what
 * @param {(title: string, reply: Reply) => string} word
 */
function undoableAs(what, word) {
  /** @param {Reply} reply */
  return (reply) => {
    const [tickler] = reply.ticklers;
    page.undoable.push({ tickler, what });
    return { sentence: word(JSON.stringify(tickler.title), reply), id: tickler.id };
  };
}

/** @type {RowActions} */
const rowActions = {
  complete({ id }) {
    const describe = undoableAs("completion", (title, { ticklers: [, next], now }) => {
      return `Completed ${title}.${next ? ` The next is due ${describeDue(next, now)}.` : ""}`;
    });
    void change("complete", { id }, describe);
  },
  snooze({ id }, time) {
    const describe = undoableAs("snooze", (title, { ticklers: [moved], now }) => {
      return `Snoozed ${title} until ${describeDue(moved, now)}.`;
    });
    void change("snooze", { id, duration: time }, describe);
  },
  toggle({ id }, kind) {
    const isOpen = page.panel?.id === id && page.panel.kind === kind;
    page.panel = isOpen ? undefined : { id, kind };
    draw(kind === "details" ? ".open" : isOpen ? ".snooze" : ".choices button");
    if (page.panel?.kind === "details") {
      void loadWhole(page.panel);
    }
  },
};

/**
 * A list cuts long text and older notes, so an opened tickler is fetched whole.
 * @param {Panel} panel
 */
async function loadWhole(panel) {
  try {
    [panel.whole] = (await callTool("list", { id: panel.id })).ticklers;
    if (page.panel === panel) {
      draw();
    }
  } catch (error) {
    showError(`It cannot be shown in full: ${messageOf(error)}`);
  }
}

async function add() {
  const describe = undoableAs("adding", (title, { ticklers: [made], now }) => {
    return `Added ${title} for ${describeDue(made, now)}${made.repeats ? `, ${made.repeats}` : ""}.`;
  });
  const sentence = sentenceInput.value.trim();
  if (sentence && (await change("create", { sentence, creator: "user" }, describe))) {
    sentenceInput.value = "";
  }
}

async function undo() {
  const last = page.undoable.at(-1);
  if (!last) {
    return;
  }
  const { id, title } = last.tickler;
  const hadFocus = document.activeElement === byId("undo");
  await change("complete", { id, undo: true }, () => {
    page.undoable.pop();
    return { sentence: `Undid the ${last.what} of ${JSON.stringify(title)}.`, id };
  });
  if (hadFocus && page.undoable.length === 0) {
    (rowOpeners()[0] ?? sentenceInput).focus();
  }
}

/** @param {KeyboardEvent} event */
function pressKey(event) {
  const row = rowOf(document.activeElement);
  if (event.key === "Escape" && page.panel) {
    page.panel = undefined;
    draw();
  }
  const isTyping = event.target instanceof HTMLInputElement && event.key !== "ArrowDown";
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) {
    return;
  }
  const openers = rowOpeners();
  const place = openers.findIndex((opener) => rowOf(opener) === row);
  /** @param {string} selector */
  const click = (selector) => /** @type {HTMLElement | null | undefined} */ (row?.querySelector(selector))?.click();
  /** @type {Record<string, () => void>} */
  const keys = {
    ArrowDown: () => openers[place + 1]?.focus(),
    ArrowUp: () => (openers[place - 1] ?? sentenceInput).focus(),
    a: () => sentenceInput.focus(),
    d: () => event.repeat || click(".done"),
    s: () => click(".snooze"),
    u: () => event.repeat || undo(),
  };
  if (Object.hasOwn(keys, event.key)) {
    event.preventDefault();
    keys[event.key]();
  }
}

listeners.set("ui/notifications/tool-input", (params) => {
  page.args = params.arguments ?? {};
  void load();
});
listeners.set("ui/notifications/tool-result", (result) => {
  try {
    const reply = replyOf(result);
    // A host may allow no calls, and then this result is all that there is to show.
    if (!page.sections) {
      show(reply, reply.today ? agendaSections(reply) : [flatSection("Reminders", reply)], "");
    }
    void load();
  } catch (error) {
    showError(messageOf(error));
  }
});
document.addEventListener("keydown", pressKey);
onEnter(sentenceInput, add);
byId("add").addEventListener("click", add);
byId("undo").addEventListener("click", undo);
byId("refresh").addEventListener("click", () => {
  showError("");
  void load();
});
connect().then(load, (error) => showError(messageOf(error)));
