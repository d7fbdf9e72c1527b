// Turns a reply into the sections and rows of the page. Stored text only ever becomes a text node.

/** @typedef {{tickler: Tickler, moreThatDay?: number}} Row */
/** @typedef {{name?: SectionName, heading: string, date?: string, rows: Row[], leftOut: number}} Section */
/** @typedef {{id: string, kind: "snooze" | "details", typed: string, whole?: Tickler}} Panel What is unfolded below one row. */

/** @type {[SectionName, string][]} */
const SECTIONS = [["overdue", "Overdue"], ["coming", ""], ["later", "Later"], ["paused", "Paused"], ["someday", "Someday"]];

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
 * @param {string} control The name by which the button is found again after a redraw.
 * @param {Record<string, string>} attributes
 * @param {() => void} onClick
 * @param {(Node | string)[]} children
 */
function button(control, attributes, onClick, ...children) {
  const made = element("button", { type: "button", "data-control": control, ...attributes }, ...children);
  onPress(made, onClick);
  return made;
}

/**
 * A disabled button keeps the focus and ignores a press. The second click of a double click is ignored too, since it
 * would land on whatever has taken the button's place.
 * @param {HTMLElement} control
 * @param {() => void} act
 */
function onPress(control, act) {
  control.addEventListener("click", (event) => event.detail > 1 || control.ariaDisabled === "true" || act());
}

/**
 * Gives a row or a group of controls its owner, and disables its buttons while that waits for the server.
 * @param {HTMLElement} group
 * @param {string} owner
 */
function owned(group, owner) {
  group.dataset.id = owner;
  group.ariaBusy = String(busy.has(owner));
  for (const control of group.querySelectorAll("button")) {
    control.ariaDisabled = group.ariaBusy;
  }
  return group;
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
 * @param {Reply} reply
 * @returns {Section[]}
 */
function sectionsOf({ ticklers, total, places, totals = {}, today = "" }) {
  if (!places) {
    return [{ heading: page.showsBin ? "Deleted in the last 30 days" : "Found", rows: ticklers.map((tickler) => ({ tickler })), leftOut: total - ticklers.length }];
  }
  const all = ticklers.map((tickler, index) => ({ tickler, ...places[index] }));
  return SECTIONS.flatMap(([name, heading]) => {
    const rows = all.filter((row) => row.section === name);
    const leftOut = (totals[name] ?? 0) - rows.length;
    return name === "coming" ? daySections(rows, leftOut, today) : [{ name, heading, rows, leftOut }];
  });
}

/**
 * @param {Row[]} rows
 * @param {number} leftOut
 * @param {string} today
 * @returns {Section[]}
 */
function daySections(rows, leftOut, today) {
  const dates = [...new Set(rows.map((row) => localDue(row.tickler).date))];
  return dates.map((date) => ({
    heading: describeDay(date, today),
    date,
    rows: rows.filter((row) => localDue(row.tickler).date === date),
    leftOut: date === dates.at(-1) ? leftOut : 0,
  }));
}

/**
 * @param {Section} section
 * @param {Reply} reply
 */
function sectionElement({ name, heading, date, rows, leftOut }, reply) {
  /** @param {Tickler} tickler */
  const timeOf = (tickler) => {
    const hour = tickler.allDay ? "all day" : localDue(tickler).time;
    return date ? hour : describeDue(tickler, reply.now);
  };
  const day = date ? element("span", {}, formatDate(date, { day: "numeric", month: "long" })) : undefined;
  const more = button("more", {}, () => reload(`more ${name}`, showMore), "Show more");
  return element(
    "section",
    { class: name ?? "" },
    element("h2", {}, heading, day),
    element("ul", {}, ...rows.map((row) => rowElement(row, timeOf(row.tickler), reply))),
    leftOut > 0 && owned(element("p", { class: "cut" }, more, `${leftOut} not shown`), `more ${name}`),
  );
}

/**
 * An occurrence that is still to follow, and a finished tickler, have nothing to complete or snooze.
 * @param {Row} row
 * @param {string} time
 * @param {Reply} reply
 */
function rowElement(row, time, reply) {
  const { tickler } = row;
  const { id, title, projected, outcome } = tickler;
  const isFinished = Boolean(outcome) && !tickler.isOutstanding;
  const facts = element(
    "span",
    { class: "facts" },
    !tickler.undated && element("span", { class: "time" }, time),
    ...factsOf(row).map((fact) => element("span", {}, fact)),
    ...tickler.tags.map((tag) => element("span", { class: "tag" }, `#${tag}`)),
  );
  const text = [element("span", { class: "title", dir: "auto" }, title), facts];
  if (projected) {
    const mark = element("span", { class: "mark", title: "This occurrence follows an earlier one" }, "↻");
    return element("li", { class: "row projected" }, mark, element("div", { class: "open" }, ...text));
  }
  if (page.showsBin) {
    const restoreButton = button("restore", { "aria-label": `Restore: ${title}` }, () => restore(tickler), "Restore");
    return owned(element("li", { class: "row finished" }, element("span", { class: "mark" }, "–"), element("div", { class: "open" }, ...text), restoreButton), id);
  }
  const panel = page.panel?.id === id ? page.panel : undefined;
  /** @param {Panel["kind"]} kind */
  const expanded = (kind) => ({ "aria-expanded": String(panel?.kind === kind) });
  const snoozeAttributes = { class: "quiet", "aria-label": `Snooze: ${title}`, ...expanded("snooze") };
  const made = element(
    "li",
    { class: `row ${isFinished ? "finished" : (tickler.priority ?? "")}` },
    isFinished
      ? element("span", { class: "mark" }, outcome === "done" ? "✓" : "–")
      : button("done", { class: "done", "aria-label": `Done: ${title}`, title: "Done" }, () => complete(tickler)),
    button("open", { class: "open", ...expanded("details") }, () => toggle(id, "details"), ...text),
    !outcome && button("snooze", snoozeAttributes, () => toggle(id, "snooze"), "Snooze"),
    panel?.kind === "snooze" && snoozeElement(tickler, panel, reply.today ?? reply.now.slice(0, 10)),
    panel?.kind === "details" && detailsElement(panel.whole ?? tickler, reply.now),
  );
  return owned(made, id);
}

/**
 * @param {Tickler} tickler
 * @param {Panel} panel
 * @param {string} today
 */
function snoozeElement(tickler, panel, today) {
  const presets = snoozePresets(tickler, today).map(([label, time]) => button(time, {}, () => snooze(tickler, time), label));
  const input = element("input", { "data-control": "time", "aria-label": "Snooze until", placeholder: "or type: friday 3pm" });
  input.value = panel.typed;
  input.addEventListener("input", () => {
    panel.typed = input.value;
  });
  const submit = () => {
    input.focus();
    if (input.value.trim()) {
      snooze(tickler, input.value);
    }
  };
  onEnter(input, submit);
  const entry = element("div", { class: "entry" }, input, button("set", {}, submit, "Set"));
  return element("div", { class: "panel choices" }, ...presets, entry);
}

/**
 * @param {Tickler} tickler
 * @param {string} now
 */
function detailsElement(tickler, now) {
  const { body, log = [], repeats, outcome, allDay, words } = tickler;
  const notes = log.map(({ at, text }, index) => element("li", { dir: "auto" }, element("time", { datetime: at }, words?.noteDays[index]), " ", text));
  const facts = [
    `Due ${describeDue(tickler, now)}${allDay && words ? `, all day; it rings at ${words.ringsAt}` : ""}`,
    repeats && `Repeats ${repeats}`,
    words?.awaited && `Comes due ${words.awaited}`,
    words?.pause && `Paused ${words.pause}`,
  ].filter(Boolean);
  const isOpenSeries = Boolean(repeats) && !outcome;
  return element(
    "div",
    { class: "panel details" },
    body !== "" && element("p", { dir: "auto" }, body),
    notes.length > 0 && element("ul", {}, ...notes),
    element("p", { class: "faint" }, facts.join("\n")),
    element(
      "div",
      { class: "choices" },
      Boolean(tickler.pause) && !outcome && button("resume", {}, () => resume(tickler), "Resume"),
      isOpenSeries && button("skip", {}, () => skip(tickler), "Skip this one"),
      isOpenSeries && button("end", {}, () => endSeries(tickler), "End the series after this one"),
      button("delete", { class: "danger" }, () => remove(tickler), isOpenSeries ? "Delete the series" : "Delete"),
    ),
  );
}
