// What the page loads and shows.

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
  /** @type {Panel | undefined} A panel whose change has been made. It stays until the list shows that change. */
  closing: undefined,
  /** @type {Reply | undefined} The interpreter's last answer. */
  answer: undefined,
  /** @type {string[]} */
  undoable: [],
  /** Whether the bin was asked for, and whether `reply` is the bin. */
  wantsBin: false,
  showsBin: false,
  /** @type {Promise<void>} The newest load. What an earlier one brings is out of date. */
  loading: Promise.resolve(),
};

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const sentenceInput = /** @type {HTMLInputElement} */ (byId("sentence"));
const searchInput = /** @type {HTMLInputElement} */ (byId("search"));

function draw() {
  redraw(() => {
    const { reply, filter } = page;
    const filters = Object.entries(filter).map(([name, value]) => FILTERS[name](value));
    byId("filter").hidden = filters.length === 0;
    byId("filter-text").textContent = `Only: ${filters.join(", ")}`;
    byId("bin").ariaPressed = String(page.wantsBin);
    for (const id of ["bin", "refresh", "show-all"]) {
      byId(id).ariaDisabled = String(busy.has(id));
    }
    byId("add").ariaDisabled = String(busy.has(undefined));
    drawStatus();
    if (!reply) {
      return;
    }
    const sections = sectionsOf(reply).filter((section) => section.rows.length > 0);
    const isNarrowed = filters.length > 0 || searchInput.value !== "";
    const nothing = page.showsBin ? "The bin is empty." : "Nothing is overdue or coming. Add a reminder above.";
    const empty = isNarrowed ? "No reminder matches." : nothing;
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
  const { filter, wantsBin, panel, closing } = page;
  const isSearch = wantsBin || SEARCH_ARGUMENTS.some((name) => filter[name]);
  const query = [filter.query, searchInput.value].join(" ").trim() || undefined;
  const status = wantsBin ? "deleted" : filter.status;
  const list = callTool("list", { ...filter, status, query, days: isSearch ? undefined : page.days });
  /** @type {Promise<void>} */
  const loading = Promise.all([list, panel?.kind === "details" ? fetchWhole(panel.id).catch(() => undefined) : undefined]).then(
    ([reply, whole]) => {
      if (loading !== page.loading) {
        return page.loading;
      }
      Object.assign(page, { reply, showsBin: wantsBin, undoable: reply.undoable ?? page.undoable });
      if (panel) {
        panel.whole = whole;
      }
      if (closing === page.panel) {
        page.panel = undefined;
      }
      return draw();
    },
    (error) => showError(`The reminders cannot be loaded, and some may be due: ${messageOf(error)}`),
  );
  page.loading = loading;
  return loading;
}

/**
 * Changes what is listed, and disables the control that asked for it until the list is there.
 * @param {string} owner
 * @param {() => void} change
 */
function reload(owner, change) {
  change();
  busy.add(owner);
  draw();
  void load().then(() => {
    busy.delete(owner);
    draw();
  });
}

function showMore() {
  view.rows *= 3;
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
 * @param {string} id
 */
async function fetchWhole(id) {
  return (await callTool("list", { id })).ticklers[0];
}

/** @param {Panel} panel */
async function loadWhole(panel) {
  try {
    const whole = await fetchWhole(panel.id);
    // A load that has ended meanwhile has brought a newer one.
    panel.whole ??= whole;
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
  sentenceInput.focus();
  if (sentence) {
    const onRefusal = () => {
      sentenceInput.value ||= sentence;
      offerForCorrection(sentenceInput, sentence);
    };
    say(sentence, { onRefusal });
  }
}

listeners.set("ui/notifications/tool-input", (params) => {
  const { days, ...given } = params.arguments ?? {};
  // The agenda holds all that is pending, and the bin all that is deleted, so those statuses narrow nothing.
  const narrows = Object.keys(FILTERS).filter((name) => given[name] && !(name === "status" && ["pending", "deleted"].includes(given[name])));
  page.wantsBin = given.status === "deleted";
  page.filter = Object.fromEntries(narrows.map((name) => [name, given[name]]));
  page.days = Number(days ?? DAYS_SHOWN);
  void load();
});
listeners.set("ui/notifications/tool-result", async (result) => {
  await load();
  try {
    // A host may allow no calls, and then this result is all that there is to show.
    page.showsBin = page.reply ? page.showsBin : page.wantsBin;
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
onEnter(sentenceInput, submitSentence);
onPress(byId("add"), submitSentence);
onPress(byId("show-all"), () => reload("show-all", () => (page.filter = {})));
onPress(byId("bin"), () => reload("bin", () => (page.wantsBin = !page.wantsBin)));
onPress(byId("refresh"), () => reload("refresh", () => showError("")));
connect().then(load, (error) => showError(messageOf(error)));
