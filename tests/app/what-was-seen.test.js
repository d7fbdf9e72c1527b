// The agenda acts only on what its reader saw, however slow the host and however hasty the reader.
import assert from "node:assert/strict";
import { test } from "node:test";
import { SAMPLE_WEEK } from "./host.js";
import { lose, open, slowDown } from "./support.js";

const changeCount = (host) => host.tickler("history").history.filter((entry) => entry.via === "mcp" && entry.action !== "create").length;

test("every control that is pressed twice under a slow host acts once", async (context) => {
  const ticklers = [...SAMPLE_WEEK, ["Call dad monday"], ["gym every monday 6pm"]];
  const { app, host, page, sees, click, say, settled } = await open(context, { ticklers, prepare: (host) => host.tickler("pause", "gym") });
  await sees("Someday");
  await slowDown(page, 250);
  const calls = [];
  page.on("request", (request) => request.url().endsWith("/call") && calls.push(request.postDataJSON().name));
  const ways = [
    (control) => control.dblclick({ delay: 30 }),
    async (control) => {
      await control.focus();
      await page.keyboard.press("Enter");
      await page.keyboard.press("Enter");
    },
  ];
  const steps = [
    ["Done: Chase invoice"],
    ["Undo: Completed"],
    ["Tomorrow", () => click("Snooze: Renew")],
    ["Undo: Snoozed"],
    ["Set", () => click("Snooze: Collect").then(() => app.getByLabel("Snooze until").fill("1h"))],
    ["Skip this one", () => click(/^Take the bins/)],
    ["End the series", () => click(/^Take the bins/)],
    ["Undo: Ended"],
    [/^Resume$/, () => click(/^gym/)],
    ["Undo: Resumed"],
    [/^Delete$/, () => click(/^Call mum/)],
    ["Restore: Call mum", () => click(/^Bin$/)],
    [/^Delete Call dad/, () => click(/^Bin$/).then(() => say("delete the call reminder"))],
    ["Undo: Deleted \"Call dad"],
    [/^Add$/, () => app.getByLabel("Add a reminder").fill(`errand ${calls.length} at 9pm`)],
  ];
  for (const pressTwice of ways) {
    for (const [name, prepare] of steps) {
      await prepare?.();
      const control = app.getByRole("button", { name }).first();
      await control.waitFor();
      await settled();
      const before = calls.length;
      await pressTwice(control);
      assert.ok((await app.locator("[aria-disabled=true]").count()) > 0, `${name} shows no wait`);
      await settled();
      assert.equal(calls.slice(before).filter((tool) => tool !== "tickler_list").length, 1, String(name));
    }
  }
  assert.equal(host.tickler("search", "errand").total, 2);
  for (const name of ["Refresh", /^Bin$/]) {
    const before = calls.length;
    await ways[1](app.getByRole("button", { name }));
    await settled();
    assert.equal(calls.length - before, 1);
  }
});

test("after every refusal, typing corrects the text and runs no shortcut", async (context) => {
  const { app, host, page, sees, click, press, focused, settled } = await open(context);
  await click("Done: Call mum");
  await sees("Completed");
  await slowDown(page, 150);
  const snoozeField = app.getByLabel("Snooze until");
  const sentenceField = app.getByLabel("Add a reminder");
  const refusals = [
    [snoozeField, "tusday", () => press("Enter"), "Nothing was changed"],
    [snoozeField, "yesterday", () => click(/^Set$/), "in the future"],
    [snoozeField, "2d", () => lose(page, "tickler_snooze", {}).then(() => press("Enter")), "has not been made"],
    [sentenceField, "pay rent feb 30", () => click(/^Add$/), "Feb"],
    [sentenceField, "delete the zebra reminder", () => press("Enter"), "No reminder matches"],
  ];
  await click("Snooze: Renew");
  for (const [field, text, submit, refusal] of refusals) {
    await field.fill(text);
    await submit();
    await app.locator("#error, #answer").getByText(refusal).first().waitFor();
    await settled();
    assert.equal(await field.inputValue(), text);
    await page.keyboard.type("tuesday", { delay: 40 });
    assert.equal(await field.inputValue(), "tuesday");
  }
  assert.equal(changeCount(host), 1);

  await snoozeField.focus();
  await press("Enter");
  await page.keyboard.type("and dude, undo the dishes", { delay: 60 });
  await sees("until Tue 29 Dec");
  await settled();
  assert.equal(changeCount(host), 2);
  assert.match(await focused(), /^Renew the passport/, "a row that stays in view keeps the focus");
});

test("a choice answers its own question, and an Undo its own change", async (context) => {
  const ticklers = [["call mum monday"], ["call dad monday"], ["pay rent monday"], ["pay tax monday"]];
  const { app, host, page, sees, click, say, settled } = await open(context, { ticklers });
  await say("delete the call reminder");
  await sees("Delete call dad");
  await say("done with the pay reminder");
  await app.getByRole("button", { name: /^Done: pay rent \(/ }).dblclick();
  await sees('"pay rent"');
  await settled();
  assert.equal(host.tickler("list", "--status", "pending").total, 3);

  await click(/^Done: pay tax$/);
  await sees("Completed “pay tax”");
  await lose(page, "tickler_complete", {});
  await click("Undo: Completed “pay tax”");
  await sees("has not been made");
  await click("Undo: Completed “pay tax”");
  await sees("Undid this: Completed “pay tax”");
  assert.equal(host.tickler("list", "--status", "pending").total, 3);

  await say("undo");
  await sees("Undone.");
  await settled();
  assert.equal(await app.getByRole("button", { name: "Undo" }).count(), 0);
  assert.equal(host.tickler("list", "--status", "pending").total, 4);
});

test("at 360 px, a snooze to a far date leaves the focus on the next row in view", async (context) => {
  const ticklers = Array.from({ length: 14 }, (_, index) => [`errand ${index + 10} today 5:${index + 10}pm`]);
  const { app, page, sees, press, focused, stored } = await open(context, { ticklers, width: 360 });
  await sees("errand 23");
  await app.getByLabel("Add a reminder").focus();
  await press("ArrowDown", "s");
  await page.keyboard.type("march 3\n");
  await app.getByRole("heading", { name: "Later" }).waitFor();
  assert.match(await focused(), /^errand 11/);
  await press("d");
  await page.keyboard.press("d");
  await sees("Completed “errand 11”");
  assert.deepEqual([stored("errand 10").status, stored("errand 12").status], ["pending", "pending"]);
});

test("an open row follows a change, and what was deleted is in the bin after a reload", async (context) => {
  const { app, host, page, sees, lacks, click, say, stored } = await open(context);
  await click(/^Chase invoice/);
  await sees("Due Tue 22 Dec 09:00");
  host.tickler("note", "invoice", "They will pay.");
  await say("move the invoice to monday 10am");
  await app.locator(".details").getByText("Due Mon 28 Dec 10:00").waitFor();
  await sees("They will pay.");

  await click(/^Delete$/);
  await lacks("Chase invoice");
  await page.reload();
  await click(/^Bin$/);
  await click("Restore: Chase invoice");
  await sees("The bin is empty.");
  assert.equal(stored("#work").title, "Chase invoice 1042");
  await click(/^Bin$/);
  await app.getByLabel("Search").fill("#work");
  await lacks("Call mum");
  assert.deepEqual(await app.locator(".title").allTextContents(), ["Chase invoice 1042"]);
});

test("a pause is shown with its end, and only where it holds something back", async (context) => {
  const { app, host, sees, say, shoot } = await open(context, { ticklers: [["call mum tomorrow 9am"], ["swim tomorrow 8am"], ["tax march 31"]] });
  host.tickler("pause", "swim");
  await say("what is due tomorrow?");
  await app.locator("#answer").getByText(/^paused until it is resumed .*swim/).waitFor();
  await say("pause everything until monday");
  await sees("paused until Mon 2026-12-28");
  const factsOf = (title) => app.locator(".row", { hasText: title }).locator(".facts").textContent();
  await app.locator(".row", { hasText: "call mum" }).getByText("paused until Mon").waitFor();
  assert.doesNotMatch(await factsOf("tax"), /paused/);
  await shoot("pauses");
});

test("every time is in the user's zone, and any other zone is named", async (context) => {
  const ticklers = [["call", "--due", "9am", "--recur", "daily", "--tz", "America/Phoenix"]];
  const { app, host, sees, click, say, shoot } = await open(context, { ticklers });
  await sees("every day at 09:00 (America/Phoenix time)");
  host.tickler("note", "call", "rang once");
  await say("skip call on sunday");
  await sees("Sun 2026-12-27 17:00");
  await say("bake tomorrow");
  await click(/^bake/);
  await sees("Due Sat 26 Dec, all day; it rings at 09:00");
  await click(/^call/);
  await app.locator("time").getByText("25 Dec").waitFor();
  assert.doesNotMatch(await app.locator("main").textContent(), /UTC|\dZ|00:00/);
  await shoot("zones");
});
