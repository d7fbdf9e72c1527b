// Turns ticklers into the sections and rows of the page. Stored text only ever becomes a text node.

/** @typedef {{heading: string, date?: string, isOverdue?: boolean, ticklers: Tickler[], leftOut?: number}} Section */
/** @typedef {{id: string, kind: "snooze" | "details", whole?: Tickler}} Panel What is unfolded below one row. */
/**
 * @typedef {object} RowActions
 * @property {(tickler: Tickler) => void} complete
 * @property {(tickler: Tickler, time: string) => void} snooze
 * @property {(tickler: Tickler, kind: Panel["kind"]) => void} toggle
 */

const DAY_MS = 86_400_000;
const SNOOZE_CHOICES = [["1 hour", "1h"], ["Tomorrow", "tomorrow"], ["Next week", "next week"]];

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string | false | undefined)[]} children Those that are absent are left out.
 */
function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    made.setAttribute(name, value);
  }
  made.append(...children.filter((child) => child !== false && child !== undefined));
  return made;
}

/**
 * @param {Record<string, string>} attributes
 * @param {() => void} onClick
 * @param {(Node | string)[]} children
 */
function button(attributes, onClick, ...children) {
  const made = element("button", { type: "button", ...attributes }, ...children);
  // The second click of a double click would land on whichever row has moved up meanwhile.
  made.addEventListener("click", (event) => event.detail > 1 || onClick());
  return made;
}

/**
 * A sandboxed page cannot submit a form, so Enter is handled here.
 * @param {HTMLInputElement} input
 * @param {() => void} submit
 */
function onEnter(input, submit) {
  input.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && !event.isComposing) {
      event.preventDefault();
      submit();
    }
  });
}

/**
 * Returns the date and the time in the server's zone, which the browser's may not be.
 * @param {Tickler} tickler
 */
function localDue(tickler) {
  const [, date = "", time = ""] = tickler.dueLocal.split(" ");
  return { date, time };
}

/**
 * @param {string} date As in 2027-01-05.
 * @param {Intl.DateTimeFormatOptions} parts
 */
function formatDate(date, parts) {
  return new Date(date).toLocaleDateString("en-GB", { ...parts, timeZone: "UTC" });
}

/**
 * Words a due: `Tue 5 Jan 09:00`, with the year if it is far from `now`.
 * @param {Tickler} tickler
 * @param {string} now
 */
function describeDue(tickler, now) {
  if (tickler.undated) {
    return "someday";
  }
  const { date, time } = localDue(tickler);
  const isFar = Math.abs(Date.parse(tickler.due) - Date.parse(now)) > 180 * DAY_MS;
  const day = formatDate(date, { weekday: "short", day: "numeric", month: "short", year: isFar ? "numeric" : undefined });
  return (tickler.allDay ? day : `${day} ${time}`).replace(",", "");
}

/**
 * Splits an agenda into what is overdue and its days.
 * @param {Reply} agenda
 * @returns {Section[]}
 */
function agendaSections({ ticklers, now, today = "", total }) {
  const overdue = ticklers.filter((tickler) => tickler.due <= now);
  /** @type {Section[]} */
  const sections = [{ heading: "Overdue", isOverdue: true, ticklers: overdue }];
  for (const tickler of ticklers.slice(overdue.length)) {
    const { date } = localDue(tickler);
    if (sections.at(-1)?.date !== date) {
      const daysAhead = (Date.parse(date) - Date.parse(today)) / DAY_MS;
      const heading = ["Today", "Tomorrow"][daysAhead] ?? formatDate(date, { weekday: "long" });
      sections.push({ heading, date, ticklers: [] });
    }
    sections.at(-1)?.ticklers.push(tickler);
  }
  overdue.sort((a, b) => Number(b.priority === "high") - Number(a.priority === "high"));
  return [...sections, { heading: "", ticklers: [], leftOut: total - ticklers.length }];
}

/**
 * @param {Section} section
 * @param {string} now
 * @param {Panel | undefined} panel
 * @param {RowActions} actions
 */
function sectionElement(section, now, panel, actions) {
  const date = section.date && element("span", {}, formatDate(section.date, { day: "numeric", month: "long" }));
  const rows = section.ticklers.map((tickler) => {
    const hour = tickler.allDay ? "all day" : localDue(tickler).time;
    const time = section.date ? hour : describeDue(tickler, now);
    const isUnfolded = panel?.id === tickler.id && !tickler.projected;
    return rowElement(tickler, time, isUnfolded ? panel : undefined, actions);
  });
  return element(
    "section",
    { class: section.isOverdue ? "overdue" : "" },
    rows.length > 0 && element("h2", {}, section.heading, date || undefined),
    element("ul", {}, ...rows),
    Boolean(section.leftOut) &&
      element("p", { class: "cut" }, `${section.leftOut} more are not shown. Ask for them by tag, words or date.`),
  );
}

/**
 * An occurrence that is still to follow, and a finished tickler, have nothing to complete or snooze.
 * @param {Tickler} tickler
 * @param {string} time
 * @param {Panel | undefined} panel
 * @param {RowActions} actions
 */
function rowElement(tickler, time, panel, actions) {
  const { id, title, projected, outcome } = tickler;
  const text = [element("span", { class: "title", dir: "auto" }, title), factsElement(tickler, time)];
  if (projected) {
    const mark = element("span", { class: "mark", title: "This occurrence follows an earlier one" }, "↻");
    return element("li", { class: "row projected" }, mark, element("div", { class: "open" }, ...text));
  }
  /** @param {Panel["kind"]} kind */
  const expanded = (kind) => ({ "aria-expanded": String(panel?.kind === kind) });
  const toggleDetails = () => actions.toggle(tickler, "details");
  const toggleSnooze = () => actions.toggle(tickler, "snooze");
  return element(
    "li",
    { class: `row ${outcome ? "finished" : (tickler.priority ?? "")}`, "data-id": id },
    outcome
      ? element("span", { class: "mark" }, outcome === "done" ? "✓" : "–")
      : button({ class: "done", "aria-label": `Done: ${title}`, title: "Done" }, () => actions.complete(tickler)),
    button({ class: "open", ...expanded("details") }, toggleDetails, ...text),
    !outcome &&
      button({ class: "snooze quiet", "aria-label": `Snooze: ${title}`, ...expanded("snooze") }, toggleSnooze, "Snooze"),
    panel?.kind === "snooze" && snoozeElement(tickler, actions),
    panel?.kind === "details" && detailsElement(panel.whole ?? tickler),
  );
}

/**
 * @param {Tickler} tickler
 * @param {string} time
 */
function factsElement(tickler, time) {
  const facts = [
    tickler.outcome,
    tickler.paused && "paused",
    tickler.priority && `${tickler.priority} priority`,
    tickler.rule && !tickler.projected && "↻ repeats",
    tickler.when && "waits for something",
    tickler.notify !== "agent" && `→ ${tickler.notify}`,
    tickler.project && `@${tickler.project}`,
  ];
  return element(
    "span",
    { class: "facts" },
    !tickler.undated && element("span", { class: "time" }, time),
    ...facts.map((fact) => Boolean(fact) && element("span", {}, String(fact))),
    ...tickler.tags.map((tag) => element("span", { class: "tag" }, `#${tag}`)),
  );
}

/**
 * @param {Tickler} tickler
 * @param {RowActions} actions
 */
function snoozeElement(tickler, actions) {
  const choices = SNOOZE_CHOICES.map(([label, time]) => button({}, () => actions.snooze(tickler, time), label));
  const input = element("input", { "aria-label": "Snooze until", placeholder: "or type: friday 3pm" });
  onEnter(input, () => input.value.trim() && actions.snooze(tickler, input.value));
  return element("div", { class: "panel choices" }, ...choices, input);
}

/** @param {Tickler} tickler */
function detailsElement({ body, log = [], rule, when, dueLocal }) {
  const notes = log.map(({ at, text }) => {
    const day = new Date(at).toLocaleDateString("en-GB", { day: "numeric", month: "short" });
    return element("li", { dir: "auto" }, element("time", { datetime: at }, day), " ", text);
  });
  const facts = [`Due ${dueLocal}`, rule, when && `Comes due when ${when}`].filter(Boolean);
  return element(
    "div",
    { class: "panel details" },
    body !== "" && element("p", { dir: "auto" }, body),
    notes.length > 0 && element("ul", {}, ...notes),
    element("p", { class: "faint" }, facts.join("\n")),
  );
}
