// Opens the agenda in Chromium for one test. With SCREENSHOTS set to a directory, each test leaves its pictures there.
import assert from "node:assert/strict";
import { after } from "node:test";
import { chromium } from "playwright-core";
import { SAMPLE_WEEK, startHost } from "./host.js";

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  args: ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
});
after(() => browser.close());

/** Runs in the page. After every change to it, a focused control of the list must be within the list's box. */
function watchFocus() {
  const check = () => {
    const [control, list] = [document.activeElement, document.activeElement?.closest("#list")];
    const [box, frame] = [control?.getBoundingClientRect(), list?.getBoundingClientRect()];
    if (list && (box.bottom < frame.top || box.top > frame.bottom)) {
      window.reportLostFocus(control.textContent);
    }
  };
  new MutationObserver(check).observe(document, { childList: true, subtree: true });
}

export async function open(context, { ticklers = SAMPLE_WEEK, width = 680, query = "", prepare = () => {} } = {}) {
  const host = await startHost();
  const page = await browser.newPage({ viewport: { width, height: 1000 }, timezoneId: "Asia/Tokyo" });
  const errors = [];
  page.on("pageerror", (error) => errors.push(error));
  page.setDefaultTimeout(15_000);
  context.after(async () => {
    await page.close();
    await host.stop();
    assert.deepEqual(errors, []);
  });
  for (const args of ticklers) {
    host.tickler("add", ...args);
  }
  prepare(host);
  await page.exposeFunction("reportLostFocus", (control) => errors.push(`the focus is out of view, on ${control}`));
  await page.addInitScript(watchFocus);
  await page.goto(host.url + query);
  const app = page.frameLocator("iframe");
  return {
    host,
    page,
    app,
    sees: (text) => app.getByText(text).first().waitFor(),
    lacks: (title) => app.getByRole("button", { name: `Done: ${title}` }).waitFor({ state: "detached" }),
    click: (name) => app.getByRole("button", { name }).first().click(),
    /** Presses each key after the time that a person takes to see where the focus is. */
    async press(...keys) {
      for (const key of keys) {
        await page.waitForTimeout(key === "d" ? 550 : 0);
        await page.keyboard.press(key);
      }
    },
    async say(sentence) {
      await app.getByLabel("Add a reminder").fill(sentence);
      await page.keyboard.press("Enter");
    },
    settled: () => app.locator("[aria-disabled=true]").first().waitFor({ state: "detached" }),
    focused: () => app.locator(":focus").evaluate((control) => control.getAttribute("aria-label") ?? control.textContent),
    stored: (words) => host.tickler("search", words).ticklers[0],
    overflows: () => app.locator("#list").evaluate((list) => [list, document.body].some((box) => box.scrollWidth > box.clientWidth)),
    async shoot(name) {
      if (process.env.SCREENSHOTS) {
        await page.waitForTimeout(300);
        await page.locator("iframe").screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png` });
      }
    },
  };
}

/** Makes the host take `delay` ms over each call, from now on. */
export const slowDown = (page, delay) => page.route("**/call", (route) => setTimeout(() => route.continue().catch(() => {}), delay));

/** Loses the next call of `tool`: its reply if `isCarriedOut`, and else the call itself. An error comes in its place, or nothing. */
export function lose(page, tool, { isCarriedOut, isSilent }) {
  let isLost = false;
  return page.route("**/call", async (route) => {
    if (isLost || route.request().postDataJSON().name !== tool) {
      return route.continue();
    }
    isLost = true;
    if (isCarriedOut) {
      await route.fetch();
    }
    return isSilent || route.abort();
  });
}
