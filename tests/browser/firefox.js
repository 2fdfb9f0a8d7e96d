// Drives a stock Firefox with Puppeteer, behind the part of Playwright's API that the main scenarios
// use. Playwright itself needs its own build of Firefox.

import { setTimeout as sleep } from "node:timers/promises";
import puppeteer from "puppeteer-core";

const POLL_INTERVAL_MS = 30;

export async function launchFirefox(executablePath) {
  const browser = await puppeteer.launch({ browser: "firefox", executablePath });
  async function newContext({ viewport }) {
    const context = await browser.createBrowserContext();
    let timeoutMs;
    return {
      setDefaultTimeout(milliseconds) {
        timeoutMs = milliseconds;
      },
      async newPage() {
        const page = await context.newPage();
        await page.setViewport(viewport);
        page.setDefaultTimeout(timeoutMs);
        return wrapPage(page, timeoutMs);
      },
      [Symbol.asyncDispose]: () => context.close(),
    };
  }
  return { newContext, close: () => browser.close() };
}

function wrapPage(page, timeoutMs) {
  async function waitUntil(getValue, description) {
    for (const start = Date.now(); Date.now() - start < timeoutMs; await sleep(POLL_INTERVAL_MS)) {
      const value = await getValue();
      if (value) return value;
    }
    throw new Error(`timeout of ${timeoutMs} ms while waiting for ${description}`);
  }
  const readAll = (selector, property) =>
    page.$$eval(selector, (elements, name) => elements.map((element) => element[name]), property);
  const click = (selector) => page.locator(selector).click();
  const focus = (selector) => page.$eval(selector, (element) => element.focus());
  async function press(selector, key) {
    await focus(selector);
    await page.keyboard.press(key);
  }
  async function fill(selector, text) {
    await focus(selector);
    const isTyped = await page.$eval(
      selector,
      (field, value) => {
        if (field.type !== "range") field.select();
        else field.value = value;
        return field.type !== "range";
      },
      text,
    );
    if (isTyped) await page.keyboard.type(text);
  }
  async function selectOption(selector, option) {
    const values = await readAll(`${selector} option`, "value");
    await page.select(selector, values[option.index] ?? option);
  }
  function locator(selector, { hasText = "" } = {}) {
    const matches = (text) =>
      hasText instanceof RegExp ? hasText.test(text) : text.includes(hasText);
    const allTextContents = () => readAll(selector, "textContent");
    return {
      allTextContents,
      count: async () => (await allTextContents()).length,
      first: () => ({ click: () => click(selector) }),
      press: (key) => press(selector, key),
      waitFor: () =>
        waitUntil(async () => (await allTextContents()).some(matches), `${hasText} in ${selector}`),
    };
  }
  const forwarded = ["evaluate", "goto", "on", "reload", "url"];
  return {
    ...Object.fromEntries(forwarded.map((name) => [name, page[name].bind(page)])),
    keyboard: page.keyboard,
    mouse: page.mouse,
    click,
    fill,
    locator,
    press,
    selectOption,
    addInitScript: (script) => page.evaluateOnNewDocument(script),
    inputValue: async (selector) => (await readAll(selector, "value"))[0],
    isVisible: (selector) => page.$eval(selector, (element) => element.checkVisibility()),
    textContent: async (selector) => (await readAll(selector, "textContent"))[0],
    waitForSelector: (selector) => locator(selector).waitFor(),
    async waitForFunction(predicate, argument) {
      const value = await waitUntil(() => page.evaluate(predicate, argument), predicate);
      return { jsonValue: () => value };
    },
  };
}
