// Keeps the keyboard on what the reader sees. A key acts on the focused row, so that row must be in view.

const keyboard = {
  /** When the page last moved the focus to another row or control. */
  movedAt: -Infinity,
  /** When a letter was last typed into a field, unless Enter or Escape has followed it. */
  typedAt: -Infinity,
};

/** A letter that follows another within this time belongs to the same word. */
const TYPING_PAUSE_MS = 1_000;

/** @param {Element} control */
function isInView(control) {
  const list = control.closest("#list")?.getBoundingClientRect();
  const { top, bottom } = control.getBoundingClientRect();
  return !list || (top >= list.top - 1 && Math.min(bottom, top + 32) <= list.bottom + 1);
}

/**
 * Runs `change`, and gives the focus back to its control. If that is gone, or has moved out of view, the next row gets it.
 * @param {() => void} change
 */
function keepingFocus(change) {
  const focused = document.activeElement;
  if (!document.hasFocus() || !focused || focused === document.body) {
    return change();
  }
  const control = controlOf(focused);
  const ids = rowOpeners().map((opener) => controlOf(opener).id);
  const place = ids.indexOf(control.id);
  const [wasInView, caret] = [isInView(focused), focused instanceof HTMLInputElement && focused];
  const selection = caret ? [caret.selectionStart, caret.selectionEnd] : [];
  change();
  const current = document.activeElement;
  if (current !== document.body && current && !current.closest("[hidden]") && (current !== focused || !control.id)) {
    return;
  }
  const same = findControl(control);
  if (same instanceof HTMLInputElement && same !== focused) {
    same.setSelectionRange(selection[0], selection[1]);
  }
  const own = same ?? findControl({ id: control.id, name: "open" });
  const stays = own && (own instanceof HTMLInputElement || !wasInView || isInView(own));
  const neighbours = place < 0 ? [] : [...ids.slice(place + 1), ...ids.slice(0, place).reverse()];
  const next = neighbours.map((id) => findControl({ id, name: "open" })).find(Boolean);
  const target = (stays ? own : next) ?? own ?? (place < 0 ? undefined : rowOpeners()[0]) ?? sentenceInput;
  target.focus({ preventScroll: true });
  if (wasInView && !isInView(target)) {
    target.scrollIntoView({ block: "nearest" });
  }
  if (target !== same) {
    keyboard.movedAt = performance.now();
  }
}

/**
 * Leaves the caret in the field whose text was refused, with that text selected, so that typing replaces it.
 * If the reader has gone on to something else, nothing moves.
 * @param {HTMLElement | undefined} field
 * @param {string} refused
 */
function offerForCorrection(field, refused) {
  if (field instanceof HTMLInputElement && field.value.trim() === refused.trim() && field === document.activeElement) {
    field.select();
  }
}

/**
 * Whether a letter is the rest of a word whose field has gone, and so is no shortcut.
 * @param {KeyboardEvent} event
 */
function continuesTyping(event) {
  const now = performance.now();
  const isLetter = event.key.length === 1;
  const isTyping = isLetter && (event.target instanceof HTMLInputElement || now - keyboard.typedAt < TYPING_PAUSE_MS);
  if (isTyping) {
    keyboard.typedAt = now;
  } else if (["Enter", "Escape", "Tab", "ArrowDown", "ArrowUp"].includes(event.key)) {
    keyboard.typedAt = -Infinity;
    keyboard.movedAt = event.key.startsWith("Arrow") ? -Infinity : keyboard.movedAt;
  }
  return isTyping;
}

/**
 * Whether the reader has had the time to see what has the focus. If it is out of view, it is brought into view.
 * @param {KeyboardEvent} event
 */
function hasSeenFocus(event) {
  const focused = document.activeElement;
  if (focused && !isInView(focused)) {
    focused.scrollIntoView({ block: "nearest" });
    return false;
  }
  return !event.repeat && performance.now() - keyboard.movedAt > REACTION_MS;
}

/** @param {KeyboardEvent} event */
function pressKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) {
    return;
  }
  if (event.key === "Escape" && page.panel) {
    findControl({ id: page.panel.id, name: "open" })?.focus();
    toggle(page.panel.id, page.panel.kind);
  }
  const isInField = event.target instanceof HTMLInputElement;
  if (continuesTyping(event) && !isInField) {
    event.preventDefault();
    return;
  }
  if (isInField && event.key !== "ArrowDown") {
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
  /** @type {Record<string, () => unknown>} */
  const keys = {
    ArrowDown: () => openers[place + 1]?.focus(),
    ArrowUp: () => (openers[place - 1] ?? sentenceInput).focus(),
    "/": () => searchInput.focus(),
    a: () => sentenceInput.focus(),
    d: () => hasSeenFocus(event) && findControl({ id, name: "done" })?.click(),
    s: () => findControl({ id, name: "snooze" })?.click(),
    // Only the newest change is undone by a key, and only if no newer one is on its way.
    u: () => event.repeat || busy.size > 0 || findControl({ id: reports[0]?.key, name: "undo" })?.click(),
  };
  if (Object.hasOwn(keys, event.key)) {
    event.preventDefault();
    keys[event.key]();
  }
}

document.addEventListener("keydown", pressKey);
