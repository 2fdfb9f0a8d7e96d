// Starts the playground and a headless browser, and drives the page. QUEENSIDE is the path of the
// executable. BROWSER is `chromium`, the default, or `firefox`.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { after, before, test } from "node:test";
import { chromium } from "playwright-core";
import { launchFirefox } from "./firefox.js";

export const program = process.env.QUEENSIDE;
const isFirefox = process.env.BROWSER === "firefox";
/** The timeout of each action, for a debug build on a loaded machine, in milliseconds. */
const TIMEOUT_MS = Number(process.env.TIMEOUT_MS ?? 120_000);
let sharedServer;
let browser;

/** Starts a server, which ends when it is disposed. */
export async function startServer(...options) {
  assert(program, "set QUEENSIDE to the program's path");
  const child = spawn(program, ["serve", "--port", "0", ...options], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  const exit = once(child, "exit");
  const [url] = await once(createInterface(child.stdout), "line");
  const stop = async () => {
    child.kill();
    await exit;
  };
  return { url, stop, [Symbol.asyncDispose]: stop };
}

function findExecutable(...names) {
  const directories = process.env.PATH.split(delimiter);
  const path = names
    .flatMap((name) => directories.map((path) => join(path, name)))
    .find(existsSync);
  assert(path, `there is no ${names[0]} on the path`);
  return path;
}

function launchBrowser() {
  if (isFirefox) return launchFirefox(findExecutable("firefox-esr", "firefox"));
  const args = ["--disable-gpu", "--disable-quic"];
  return chromium.launch({ executablePath: findExecutable("chromium"), args });
}

before(async () => {
  sharedServer = await startServer();
  browser = await launchBrowser();
});

after(async () => {
  await browser?.close();
  await sharedServer?.stop();
});

/** Defines a test with its own page and storage. An uncaught script error fails it. */
export function testPage(name, steps) {
  test(name, async () => {
    await using context = await browser.newContext({ viewport: { width: 1280, height: 900 } });
    context.setDefaultTimeout(TIMEOUT_MS);
    const page = await context.newPage();
    const errors = [];
    page.on("pageerror", (error) => errors.push(error));
    // Keeps the contents of each download, which not every driver can read.
    await page.addInitScript(() => {
      window.downloads = [];
      const createUrl = URL.createObjectURL;
      URL.createObjectURL = (blob) => {
        window.downloads.push(blob);
        return createUrl(blob);
      };
    });
    await steps(page);
    assert.deepEqual(errors, []);
  });
}

export const formatUrl = (link = {}, server = sharedServer) =>
  `${server.url}#${new URLSearchParams(link)}`;
export const waitForState = (page, state) => page.waitForSelector(`body[data-state=${state}]`);
export const waitForText = (page, id, text) => page.locator(`#${id}`, { hasText: text }).waitFor();
export const readCounters = (page) =>
  page.locator(".counters div:not([hidden]) dd").allTextContents();
export const readSize = (page) => page.inputValue("#param-n");

export const waitForCount = (page, selector, count) =>
  page.waitForFunction(
    ([target, expected]) => document.querySelectorAll(target).length === expected,
    [selector, count],
  );
export const waitForPieces = (page, count) => waitForCount(page, "#canvas .piece", count);

export async function openPage(page, link, server) {
  await page.goto(formatUrl(link, server));
  await waitForState(page, "ready");
}

export async function setBoardSize(page, n, expectedState = "ready") {
  await page.fill("#param-n", String(n));
  await page.press("#param-n", "Enter");
  await waitForState(page, expectedState);
}

export async function setModelText(page, text) {
  await page.fill("#text", text);
  await waitForState(page, "ready");
}

export async function selectModel(page, option) {
  await page.selectOption("#model", option);
  await waitForState(page, "ready");
}

/** Presses a button of the player, and waits until playback stops. */
export async function runPlayback(page, id) {
  await page.click(`#${id}`);
  await waitForText(page, "state", /waiting|finished|interrupted/);
}

/** Clicks the center of an element with no wait for it to be enabled. */
export async function clickCenter(page, selector) {
  // Query and measure atomically, since each repaint replaces the board's shapes.
  const box = await page.waitForFunction(
    (target) => document.querySelector(target)?.getBoundingClientRect().toJSON(),
    selector,
  );
  const { x, y, width, height } = await box.jsonValue();
  await page.mouse.click(x + width / 2, y + height / 2);
}

/** Clicks squares such as `a1 b3` on a board with `rowCount` rows. */
export async function clickSquares(page, names, rowCount) {
  for (const name of names.split(" ")) {
    const center = [
      (name.charCodeAt(0) - 96.5) * 100,
      (rowCount - Number(name.slice(1)) + 0.5) * 100,
    ];
    const [x, y] = await page.evaluate((point) => {
      const { x, y } = new DOMPoint(...point).matrixTransform(
        document.getElementById("canvas").getScreenCTM(),
      );
      return [x, y];
    }, center);
    await page.mouse.click(x, y);
  }
}

export async function readDownload(page, id) {
  await page.click(`#${id}`);
  await page.waitForFunction(() => window.downloads.length);
  return page.evaluate(() => window.downloads.pop().text());
}
