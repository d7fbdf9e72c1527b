// What the page loads and shows, and what each key does.

const DAYS_SHOWN = 7;
const SEARCH_DELAY_MS = 200;
/** With one of these, the call that opened the page was a search, and its results are shown in place of the agenda. */
const SEARCH_ARGUMENTS = ["id", "query", "before", "after", "since", "status"];

const page = {
  /** @type {Record<string, unknown>} The arguments by which the call that opened the page narrowed its list. */
  filter: {},
  days: DAYS_SHOWN,
  /** @type {Reply | undefined} */
  reply: undefined,
  /** @type {Panel | undefined} */
  panel: undefined,
  /** @type {Promise<void>} The newest load. What an earlier one brings is out of date. */
  loading: Promise.resolve(),
};

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const sentenceInput = /** @type {HTMLInputElement} */ (byId("sentence"));
const searchInput = /** @type {HTMLInputElement} */ (byId("search"));

/** @param {string} text An empty text hides the error. */
function showError(text) {
  redraw(() => {
    byId("error").textContent = text;
    byId("error").hidden = text === "";
  });
}

/**
 * @param {string} text
 * @param {Reply} [reply] The interpreter may answer with a list, or with choices.
 */
function showStatus(text, reply) {
  const listed = reply?.said?.kind === "listed" ? reply.ticklers : [];
  const lines = listed.map((tickler) => element("li", { dir: "auto" }, `${describeDue(tickler, reply?.now ?? "")}: ${tickler.title}`));
  const choices = (reply?.said?.choices ?? []).map((label, index) => button(label, {}, () => say(String(index + 1), undefined, reply?.said?.question), label));
  redraw(() => {
    byId("status-text").textContent = text;
    byId("answer").replaceChildren(...lines);
    byId("choices").replaceChildren(...choices);
    byId("status").hidden = false;
    // Beside a question or a list, the button would seem to be about that.
    byId("undo").hidden = undoable.length === 0 || (reply?.said?.kind ?? "changed") !== "changed";
  });
}

function draw() {
  redraw(() => {
    const { reply, filter } = page;
    const filters = Object.entries(filter).map(([name, value]) => FILTERS[name](value));
    byId("filter").hidden = filters.length === 0;
    byId("filter-text").textContent = `Only: ${filters.join(", ")}`;
    if (!reply) {
      return;
    }
    const sections = sectionsOf(reply).filter((section) => section.rows.length > 0);
    const isNarrowed = filters.length > 0 || searchInput.value !== "";
    const empty = isNarrowed ? "No reminder matches." : "Nothing is overdue or coming. Add a reminder above.";
    byId("list").replaceChildren(...sections.map((section) => sectionElement(section, reply)));
    if (sections.length === 0) {
      byId("list").append(element("p", { class: "empty" }, empty));
    }
    byId("summary").textContent = reply.totals ? `${reply.totals.overdue ?? 0} overdue` : `${reply.total} found`;
    byId("notes").replaceChildren(...reply.notes.map((note) => element("li", {}, note)));
  });
}

/** Loads the list, and settles when it is current. If that fails, what was shown stays, under the error. */
function load() {
  const isSearch = SEARCH_ARGUMENTS.some((name) => page.filter[name]);
  const query = [page.filter.query, searchInput.value].join(" ").trim() || undefined;
  /** @type {Promise<void>} */
  const loading = callTool("list", { ...page.filter, query, days: isSearch ? undefined : page.days }).then(
    (reply) => {
      if (loading !== page.loading) {
        return page.loading;
      }
      page.reply = reply;
      return draw();
    },
    (error) => showError(`The reminders cannot be loaded, and some may be due: ${messageOf(error)}`),
  );
  page.loading = loading;
  return loading;
}

function showMore() {
  view.rows *= 3;
  void load();
}

/**
 * Unfolds a panel below a row and brings it into view, or folds it.
 * @param {string} id
 * @param {Panel["kind"]} kind
 */
function toggle(id, kind) {
  const isOpen = page.panel?.id === id && page.panel.kind === kind;
  page.panel = isOpen ? undefined : { id, kind, typed: "" };
  draw();
  redraw(() => {
    all(".panel.choices button")[0]?.focus();
    // The reader moved the rows themselves, and expects it.
    pointer.lastRedraw = undefined;
    revealPanel();
  });
  if (page.panel?.kind === "details") {
    void loadWhole(page.panel);
  }
}

function revealPanel() {
  all(".panel")[0]?.parentElement?.scrollIntoView({ block: "nearest" });
}

/**
 * A list cuts long text and older notes, so an opened tickler is fetched whole.
 * @param {Panel} panel
 */
async function loadWhole(panel) {
  try {
    [panel.whole] = (await callTool("list", { id: panel.id })).ticklers;
    if (page.panel === panel) {
      draw();
      redraw(revealPanel);
    }
  } catch (error) {
    showError(`It cannot be shown in full: ${messageOf(error)}`);
  }
}

/** The box is emptied at once, for the next sentence, and gets a refused one back. */
function submitSentence() {
  const sentence = sentenceInput.value.trim();
  sentenceInput.value = "";
  if (sentence) {
    say(sentence, () => {
      sentenceInput.value ||= sentence;
    });
  }
}

/** @param {KeyboardEvent} event */
function pressKey(event) {
  if (event.key === "Escape" && page.panel) {
    findControl({ id: page.panel.id, name: "open" })?.focus();
    toggle(page.panel.id, page.panel.kind);
  }
  const isTyping = event.target instanceof HTMLInputElement && event.key !== "ArrowDown";
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) {
    return;
  }
  // Letters that are typed in a panel of snoozes are the start of a time.
  if (event.key.length === 1 && event.key !== " " && document.activeElement?.closest(".panel.choices")) {
    all(".panel input")[0].focus();
    return;
  }
  const { id } = controlOf(document.activeElement);
  const openers = rowOpeners();
  const place = openers.findIndex((opener) => controlOf(opener).id === id);
  /** @type {Record<string, () => void>} */
  const keys = {
    ArrowDown: () => openers[place + 1]?.focus(),
    ArrowUp: () => (openers[place - 1] ?? sentenceInput).focus(),
    "/": () => searchInput.focus(),
    a: () => sentenceInput.focus(),
    d: () => event.repeat || findControl({ id, name: "done" })?.click(),
    s: () => findControl({ id, name: "snooze" })?.click(),
    u: () => event.repeat || undo(),
  };
  if (Object.hasOwn(keys, event.key)) {
    event.preventDefault();
    keys[event.key]();
  }
}

listeners.set("ui/notifications/tool-input", (params) => {
  const { days, ...given } = params.arguments ?? {};
  // The agenda holds all that is pending, so that status narrows nothing.
  const narrows = Object.keys(FILTERS).filter((name) => given[name] && !(name === "status" && given[name] === "pending"));
  page.filter = Object.fromEntries(narrows.map((name) => [name, given[name]]));
  page.days = Number(days ?? DAYS_SHOWN);
  void load();
});
listeners.set("ui/notifications/tool-result", async (result) => {
  await load();
  try {
    // A host may allow no calls, and then this result is all that there is to show.
    page.reply ??= replyOf(result);
    draw();
  } catch (error) {
    showError(messageOf(error));
  }
});
let searchTimer = 0;
searchInput.addEventListener("input", () => {
  clearTimeout(searchTimer);
  searchTimer = setTimeout(load, SEARCH_DELAY_MS);
});
document.addEventListener("keydown", pressKey);
onEnter(sentenceInput, submitSentence);
byId("add").addEventListener("click", submitSentence);
byId("undo").addEventListener("click", undo);
byId("show-all").addEventListener("click", () => {
  page.filter = {};
  void load();
});
byId("refresh").addEventListener("click", () => {
  showError("");
  void load();
});
connect().then(load, (error) => showError(messageOf(error)));
