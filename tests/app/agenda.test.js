// The agenda in a real browser, through the official bridge, against the real server.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { SAMPLE_WEEK } from "./host.js";
import { lose, open, slowDown } from "./support.js";

test("it shows the overdue and the coming days, in the server's zone", async (context) => {
  const { app, sees, shoot } = await open(context, { query: "?tool=tickler_check" });
  await sees("Learn Welsh");
  const headings = ["Overdue", "Today25 December", "Tomorrow26 December", "Monday28 December", "Thursday31 December"];
  assert.deepEqual(await app.locator("h2").allTextContents(), [...headings, "Later", "Someday"]);
  assert.deepEqual((await app.locator(".time").allTextContents()).slice(0, 4), ["Thu 24 Dec", "Tue 22 Dec 09:00", "17:00", "all day"]);
  assert.equal(await app.getByRole("button", { name: "Done: Take the bins out" }).count(), 1);
  await shoot("week");
});

test("each action changes the store, can be undone, and is told to the model", async (context) => {
  const { app, page, sees, lacks, click, stored, shoot } = await open(context);
  await sees("Someday");
  await click("Done: Chase invoice");
  await lacks("Chase invoice");
  assert.equal(stored("invoice").status, "done");

  await click("Snooze: Renew");
  await shoot("snooze");
  await app.getByLabel("Snooze until").fill("whenever");
  await page.keyboard.press("Enter");
  await sees("Nothing was changed");
  await app.getByRole("button", { name: "Tomorrow", exact: true }).click();
  await sees("Snoozed “Renew the passport” until Sat 26 Dec.");

  await app.getByLabel("Add a reminder").fill("water the plants every sunday at 10am");
  await click("Add");
  await app.getByRole("button", { name: "Done: water the plants" }).waitFor();
  await sees("every week on Sunday at 10:00");

  await click("Undo: Added");
  await lacks("water the plants");
  await click("Undo: Snoozed");
  await sees("Undid this: Snoozed “Renew the passport”");
  assert.equal(stored("passport").dueLocal, "Thu 2026-12-24 00:00 Europe/Berlin");
  await page.locator("#context").getByText("Undid this: Snoozed").waitFor();
  assert.match(await page.locator("#context").textContent(), /Completed “Chase invoice 1042”[^]*Snoozed[^]*water the plants[^]*Undid/);
});

test("a double click completes one occurrence", async (context) => {
  const { app, host, sees } = await open(context, { ticklers: [["pill daily at 8pm"]] });
  await sees("0 overdue");
  await app.getByRole("button", { name: "Done: pill" }).dblclick({ delay: 60 });
  await sees("The next is due Sat 26 Dec 20:00");
  assert.equal(host.tickler("list", "--status", "done").total, 1);
});

test("the keyboard does all of it", async (context) => {
  const { app, page, sees, lacks, press, stored } = await open(context);
  await sees("Someday");
  await app.getByLabel("Add a reminder").focus();
  await press("ArrowDown", "d");
  await lacks("Renew the passport");
  await press("Enter");
  await sees("Sent to Acme");
  await press("Escape", "s", "Enter");
  await sees("Snoozed “Chase invoice 1042” until Fri 25 Dec 13:00.");
  await sees("0 overdue");
  await press("u");
  await sees("1 overdue");
  await press("a");
  await page.keyboard.type("dust the sauna today 9pm\n");
  await sees("21:00");
  assert.equal(stored("sauna").title, "dust the sauna");
});

test("it follows the theme, fits 320 px, and opens a body and a whole log", async (context) => {
  const prepare = (host) => {
    host.tickler("add", `${"unbroken".repeat(12)} today 6pm`, "--tag", "x".repeat(60));
    for (const note of ["Asked by mail.", "No answer.", "Left a message.", "They will pay on Monday."]) {
      host.tickler("note", "invoice", note);
    }
  };
  const { app, page, sees, click, overflows, shoot } = await open(context, { width: 320, prepare });
  const background = () => app.locator("body").evaluate((body) => getComputedStyle(body).backgroundColor);
  await sees("Someday");
  await click(/^Chase invoice/);
  await sees("Asked by mail.");
  assert.equal(await background(), "rgb(255, 255, 255)");
  await page.getByText("Switch the theme").click();
  await app.locator("html[style*=dark]").waitFor();
  assert.equal(await background(), "rgb(31, 31, 30)");
  await shoot("dark-narrow");
  await click("Snooze: Renew");
  assert.equal(await overflows(), false);
});

test("stored text stays text", async (context) => {
  const markup = "<img src=x onerror=alert(1)><b>bold</b></script>";
  const ticklers = [[markup, "--due", "now", "--body", markup, "--tag", markup, "--note", markup]];
  const { app, sees, click } = await open(context, { ticklers });
  await sees("1 overdue");
  await click(/^<img/);
  await app.locator(".details li").getByText(markup).waitFor();
  await click("Done:");
  await sees("Completed");
  assert.equal(await app.locator("img, b").count(), 0);
});

test("it says when the list is empty, cut or in error", async (context) => {
  const { app, host, sees, click, shoot } = await open(context, { ticklers: [] });
  await sees("Nothing is overdue or coming.");
  await shoot("empty");

  host.tickler("add", "first today");
  const due = (n) => new Date(Date.parse("2026-12-20T00:00:00Z") + n * 360_000).toISOString();
  const ticklers = Array.from({ length: 2000 }, (_, n) => ({ id: `id-${n}`, title: `Item ${n}`, due: due(n) }));
  writeFileSync(host.store, JSON.stringify({ ticklers }));
  await click("Refresh");
  await sees("1311 overdue");
  await sees("1281 not shown");
  await shoot("cut");
  await click("Show more");
  await sees("1221 not shown");

  writeFileSync(host.store, "{ broken");
  await click("Refresh");
  assert.match(await app.getByRole("alert").textContent(), /cannot be loaded, and some may be due/);
  await shoot("error");
});

test("a search shows its results, and a host that allows no calls still shows the first", async (context) => {
  const found = await open(context, { query: `?arguments=${JSON.stringify({ query: "invoice" })}` });
  await found.sees("1 found");
  assert.deepEqual(await found.app.locator(".title").allTextContents(), ["Chase invoice 1042"]);
  const limited = await open(context, { query: "?no-calls" });
  await limited.sees("Learn Welsh");
});

test("undo takes back the page's own change, and nothing after one that changed nothing", async (context) => {
  const { app, host, page, sees, lacks, click, stored } = await open(context);
  await click("Snooze: Collect");
  await app.getByLabel("Snooze until").fill("today 5pm");
  await click("Set");
  await sees("nothing changed");
  assert.equal(await app.getByRole("button", { name: "Undo" }).count(), 0);

  await click("Done: Chase invoice");
  await lacks("Chase invoice");
  await host.asModel("tickler_create", { id: stored("passport").id, title: "Renew both passports" });
  await app.getByRole("button", { name: "Undo" }).focus();
  await page.keyboard.press("Enter");
  await sees("2 overdue");
  assert.deepEqual([stored("invoice").status, stored("passport").title], ["pending", "Renew both passports"]);
});

test("on a slow host, typing and clicks survive each redraw", async (context) => {
  const { app, host, page, sees, lacks, click, stored } = await open(context);
  await sees("Someday");
  await slowDown(page, 700);
  await click("Done: Chase invoice");
  await click("Done: Call mum");
  await click("Snooze: Renew");
  await app.getByLabel("Snooze until").pressSequentially("wednesday at 3pm", { delay: 200 });
  await lacks("Call mum");
  await page.keyboard.press("Enter");
  await app.getByLabel("Add a reminder").pressSequentially("dentist and dad", { delay: 150 });
  await sees("until Wed 30 Dec 15:00");
  assert.equal(await app.getByLabel("Add a reminder").inputValue(), "dentist and dad");
  assert.equal(stored("parcel").status, "pending");
  assert.equal(host.tickler("list", "--status", "done").total, 2);
});

test("a click acts on the row that was seen, be the redraw just before it or during it", async (context) => {
  const ticklers = ["one", "two", "three", "four"].map((title, index) => [`${title} today ${index + 5}pm`]);
  const { app, host, page, sees, lacks } = await open(context, { ticklers });
  const changeBehind = async (title) => {
    host.tickler("done", title);
    await app.locator("#refresh").dispatchEvent("click");
  };
  await sees("four");
  await app.getByRole("button", { name: "Done: two" }).hover();
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 5000);
  await changeBehind("one");
  await lacks("one");
  await page.mouse.down();
  await page.mouse.up();
  await page.clock.resume();
  await sees("Completed “two”");
  await lacks("two");

  await app.getByRole("button", { name: "Done: four" }).hover();
  await page.mouse.down();
  await Promise.all([page.waitForResponse("**/call"), changeBehind("three")]);
  await page.mouse.up();
  await sees("Completed “four”");
});

test("after a lost reply it looks again, and says what is so", async (context) => {
  const { page, sees, lacks, click, stored } = await open(context);
  await lose(page, "tickler_complete", { isCarriedOut: true, isSilent: true });
  await click("Done: Chase invoice");
  await sees("Completed “Chase invoice 1042”.");
  await lacks("Chase invoice");

  await lose(page, "tickler_complete", { isCarriedOut: false, isSilent: false });
  await click("Done: Call mum");
  await sees("The change has not been made");
  await click("Undo");
  await sees("2 overdue");
  assert.deepEqual([stored("invoice").status, stored("mum").status], ["pending", "pending"]);
});

test("a frequent series is one row a day, and a search finds the rest", async (context) => {
  const { app, sees, lacks } = await open(context, { ticklers: [["stretch every 15 minutes"], ...SAMPLE_WEEK] });
  await sees("and 95 more that day");
  assert.equal(await app.locator(".title", { hasText: "stretch" }).count(), 8);
  await app.getByLabel("Search").fill("tax");
  await lacks("stretch");
  assert.deepEqual(await app.locator(".title").allTextContents(), ["File the tax return"]);
});

test("the presets for a later day are later, and keep the hour", async (context) => {
  const { sees, click } = await open(context, { ticklers: [["dinner thursday 7pm"]] });
  await click("Snooze: dinner");
  await click("1 day later");
  await sees("until Fri 1 Jan 19:00");
});

test("a nag, a pause, a whole day and a filter are each shown for what they are", async (context) => {
  const ticklers = [["pills today 8pm #home", "--nag", "30m"], ["gym every monday 6pm #home"], ["bake today #home"], ["report tomorrow"]];
  const prepare = (host) => host.tickler("pause", "gym");
  const { app, sees, click, shoot } = await open(context, { ticklers, prepare, query: '?arguments={"tag":"home"}' });
  await sees("Only: #home");
  await sees("nags every 30m");
  await sees("0 overdue");
  assert.deepEqual(await app.locator("h2").allTextContents(), ["Today25 December", "Paused"]);
  await click(/^gym/);
  await shoot("kinds");
  await click(/^Resume$/);
  await sees("28 December");
  await click("Show all");
  await sees("report");
});

test("a series can be ended or deleted, and both can be undone", async (context) => {
  const { app, sees, lacks, click, stored } = await open(context);
  await sees("every week on Monday and Thursday");
  await click(/^Take the bins/);
  await click("End the series");
  await app.getByText("31 December").waitFor({ state: "detached" });
  await click("Undo");
  await sees("31 December");
  await click(/^Take the bins/);
  await click("Delete the series");
  await lacks("Take the bins");
  await click("Undo");
  await sees("31 December");
  assert.equal(stored("bins").rule.includes("MO,TH"), true);
});

test("at 360 px a row near the bottom opens in view", async (context) => {
  const { app, sees, click, overflows, shoot } = await open(context, { width: 360 });
  await sees("Someday");
  await click("Snooze: Learn Welsh");
  const [panel, list] = [await app.locator(".panel").boundingBox(), await app.locator("#list").boundingBox()];
  assert.ok(panel.y + panel.height <= list.y + list.height + 1);
  assert.equal(await overflows(), false);
  await shoot("narrow");
});

test("the box moves, answers and offers choices, and a refusal is in a person's words", async (context) => {
  const { app, sees, lacks, click, say: type, stored, shoot } = await open(context, { ticklers: [["Call dad monday"], ...SAMPLE_WEEK] });
  await type("move the parcel to 6pm");
  await sees("18:00");
  await type("what is on tomorrow?");
  await app.locator("#answer").getByText("Call mum").waitFor();
  await type("delete the call reminder");
  await app.locator("#choices").getByText("Call dad").waitFor();
  await shoot("choices");
  await app.locator("#choices").getByText("Call dad").click();
  await lacks("Call dad");
  assert.equal(stored("mum").status, "pending");

  await click("Snooze: Renew");
  await app.getByLabel("Snooze until").fill('"whenever"');
  await click("Set");
  await sees("Nothing was changed");
  assert.doesNotMatch(await app.getByRole("alert").textContent(), /duration|\\/);
  await shoot("refusal");
});

test("last month's unanswered rent is overdue, and can be completed", async (context) => {
  const prepare = (host) => {
    host.tickler("create", "rent", "--due", "2026-11-01 09:00", "--recur", "monthly", "--tz", "local", "--catch-up");
    host.tickler("done", "rent");
    const store = JSON.parse(readFileSync(host.store, "utf8"));
    store.ticklers.find(({ status }) => status === "done").ended = { outcome: "unanswered" };
    writeFileSync(host.store, JSON.stringify(store));
  };
  const { sees, click, app } = await open(context, { ticklers: [], prepare });
  await sees("2 overdue");
  await app.locator(".row", { hasText: "unanswered" }).getByRole("button", { name: "Done: rent" }).click();
  await sees("1 overdue");
  await click("Undo: Completed");
  await sees("2 overdue");
});
