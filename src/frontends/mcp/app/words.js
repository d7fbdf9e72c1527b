// Dates, facts and filters in words. Times are in the server's zone, which the browser's may not be.

const DAY_MS = 86_400_000;
/** @type {Record<string, (value: unknown) => string>} The arguments that narrow a list, each with its words. */
const FILTERS = {
  query: (words) => `“${words}”`,
  tag: (tag) => `#${tag}`,
  project: (project) => `@${project}`,
  creator: (creator) => `made by ${creator}`,
  id: () => "one reminder",
  after: (time) => `after ${time}`,
  before: (time) => `before ${time}`,
  since: (time) => `finished since ${time}`,
  status: (status) => String(status),
};

/** @param {Tickler} tickler */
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
 * Like `describeDue`. A pause that holds the tickler back is named with its due, or in its place if that will pass unnoticed.
 * @param {Tickler} tickler
 * @param {string} now
 */
function describeTime(tickler, now) {
  const heldBack = tickler.words?.heldBack;
  return heldBack ? `${heldBack} (${isSilenced(tickler, now) ? "would be due" : "then due"} ${describeDue(tickler, now)})` : describeDue(tickler, now);
}

/**
 * Whether the due lies inside the pause. Otherwise it has been moved to the pause's end.
 * @param {Tickler} tickler
 * @param {string} now
 */
function isSilenced({ due, pause }, now) {
  return !pause?.until || Date.parse(due) <= Date.parse(now);
}

/**
 * @param {string} date
 * @param {string} today
 */
function describeDay(date, today) {
  const daysAhead = (Date.parse(date) - Date.parse(today)) / DAY_MS;
  return ["Today", "Tomorrow"][daysAhead] ?? formatDate(date, { weekday: "long" });
}

/** @param {Tickler} tickler */
function quoted({ title }) {
  return `“${title}”`;
}

/**
 * Returns what sets a tickler apart from a plain one.
 * @param {Row} row
 * @returns {string[]}
 */
function factsOf({ tickler, moreThatDay }) {
  const facts = [
    moreThatDay && `and ${moreThatDay} more that day`,
    tickler.outcome,
    tickler.words?.heldBack,
    tickler.priority && `${tickler.priority} priority`,
    tickler.repeats && !tickler.projected && `↻ ${tickler.repeats}`,
    tickler.nag && `nags every ${tickler.nag.every}`,
    tickler.words?.awaited && `due ${tickler.words.awaited}`,
    tickler.notify !== "agent" && `→ ${tickler.notify}`,
    tickler.project && `@${tickler.project}`,
  ];
  return facts.filter(Boolean).map(String);
}

/**
 * Returns the label and the time of each snooze that is offered. Each is later than the due, and whole days keep its hour.
 * @param {Tickler} tickler
 * @param {string} today
 */
function snoozePresets(tickler, today) {
  const isLaterDay = !tickler.undated && localDue(tickler).date > today;
  if (!isLaterDay) {
    return [["1 hour", "1h"], ["Tomorrow", "tomorrow"], ["Next week", "next week"]];
  }
  return [["1 hour later", "1h"], ["1 day later", "1d"], ["1 week later", "1w"]].slice(tickler.allDay ? 1 : 0);
}

/** @param {unknown} error */
function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}
