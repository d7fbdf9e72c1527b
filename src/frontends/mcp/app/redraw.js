// Keeps the button that the reader is about to press through a redraw.

/** @typedef {{id: string | undefined, name: string | undefined}} Control A button or field, and the row that it is in. */

/** A press that comes sooner than this after a redraw was aimed at what was there before. */
const REACTION_MS = 500;

const pointer = {
  isDown: false,
  position: "",
  /** @type {(() => void)[]} The redraws that wait for the press to end. */
  held: [],
  /** @type {{at: number, position: string, boxes: {control: Control, box: DOMRect}[]} | undefined} */
  lastRedraw: undefined,
  /** @type {Control | undefined} What the present press was aimed at, if that has moved away. */
  aimedAt: undefined,
};

/** @param {string} selector */
const all = (selector) => /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);
const rowOpeners = () => all("button.open");

/**
 * @param {Element | null} inside
 * @returns {Control}
 */
function controlOf(inside) {
  const id = inside?.closest("[data-id]")?.getAttribute("data-id") ?? undefined;
  return { id, name: inside?.closest("[data-control]")?.getAttribute("data-control") ?? undefined };
}

/** @param {Control} control */
function findControl({ id, name }) {
  return all("[data-control]").find((each) => controlOf(each).id === id && controlOf(each).name === name);
}

/**
 * Runs `change`, which may replace or move any part of the page. While a button is held down, it waits.
 * @param {() => void} change
 */
function redraw(change) {
  if (pointer.isDown) {
    pointer.held.push(change);
    return;
  }
  const controls = all("[aria-busy=false] [data-control]");
  const boxes = controls.map((each) => ({ control: controlOf(each), box: each.getBoundingClientRect() }));
  // Of several redraws in quick succession, the reader has seen none.
  if (!pointer.lastRedraw || performance.now() - pointer.lastRedraw.at > REACTION_MS) {
    pointer.lastRedraw = { at: performance.now(), position: pointer.position, boxes };
  }
  keepingFocus(change);
}

/** @param {PointerEvent} event */
function press({ clientX: x, clientY: y, pointerType }) {
  const last = pointer.lastRedraw;
  const isUnaware = pointerType === "touch" || last?.position === `${x} ${y}`;
  const boxes = last && isUnaware && performance.now() - last.at < REACTION_MS ? last.boxes : [];
  pointer.aimedAt = boxes.find(({ box }) => x >= box.left && x < box.right && y >= box.top && y < box.bottom)?.control;
  pointer.isDown = true;
}

function release() {
  // The click follows the release, and must find the page as it was.
  setTimeout(() => {
    pointer.isDown = false;
    pointer.aimedAt = undefined;
    pointer.held.splice(0).forEach(redraw);
  });
}

/** @param {MouseEvent} event */
function redirectClick(event) {
  const { aimedAt } = pointer;
  pointer.aimedAt = undefined;
  const meant = aimedAt && findControl(aimedAt);
  if (aimedAt && event.detail === 1 && !meant?.contains(/** @type {Node} */ (event.target))) {
    event.stopPropagation();
    meant?.focus();
    meant?.click();
  }
}

document.addEventListener("pointermove", ({ clientX, clientY, buttons }) => {
  pointer.position = `${clientX} ${clientY}`;
  // A release outside the frame is not reported.
  if (pointer.isDown && buttons === 0) {
    release();
  }
});
document.addEventListener("pointerdown", press);
document.addEventListener("pointerup", release);
document.addEventListener("pointercancel", release);
window.addEventListener("blur", release);
document.addEventListener("click", redirectClick, { capture: true });
