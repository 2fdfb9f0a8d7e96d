// What the tabs share: the model list, the URL, the parameters and the keys.

import assert from "node:assert/strict";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { pipeline } from "node:stream";
import {
  clickCenter,
  clickSquares,
  formatUrl,
  openPage,
  readCounters,
  readSize,
  runPlayback,
  selectModel,
  setBoardSize,
  setModelText,
  testPage,
  waitForCount,
  waitForPieces,
  waitForState,
  waitForText,
} from "./harness.js";

const HOSTILE_TITLE = "</script><script>window.ran = true</script>";
const HOSTILE_MODEL = `extends = "queens"\ntitle = "${HOSTILE_TITLE}"`;

testPage("a linked model waits for a click, and its title stays text", async (page) => {
  let jobCount = 0;
  page.on("request", (request) => {
    jobCount += Number(request.method() === "POST");
  });
  await page.goto(formatUrl({ text: HOSTILE_MODEL }));
  await waitForText(page, "linked-model", HOSTILE_TITLE);
  await page.waitForTimeout(500);
  assert.equal(jobCount, 0);
  await page.click("#accept");
  await waitForText(page, "title", HOSTILE_TITLE);
  assert.equal(await page.evaluate("window.ran"), undefined);
});

testPage(
  "main: edits, parameters and the board outlast a switch, a reload and Back",
  async (page) => {
    const text = 'extends = "queens"\ntitle = "Mine"';
    const assertWorkIsShown = async () => {
      await waitForText(page, "title", "Mine");
      await waitForPieces(page, 2);
      assert.deepEqual([await page.inputValue("#text"), await readSize(page)], [text, "6"]);
      assert.equal(await page.isVisible("#consent"), false);
    };
    await openPage(page, { tab: "pose" });
    await setModelText(page, text);
    await setBoardSize(page, 6);
    await page.click("#play-tab");
    await clickSquares(page, "a2 b4", 6);
    const url = page.url();

    await selectModel(page, "kings");
    await page.evaluate(() => history.back());
    await assertWorkIsShown();
    await page.reload();
    await assertWorkIsShown();
    await selectModel(page, "costas");
    await page.reload();
    await waitForState(page, "ready");
    await selectModel(page, { index: 0 });
    await assertWorkIsShown();
    await page.goto("about:blank");
    await page.goto(url);
    await assertWorkIsShown();
  },
);

testPage("two pages on one model do not overwrite each other's edits", async (page) => {
  const [firstText, secondText] = ['extends = "kings"', 'extends = "costas"'];
  await openPage(page, { tab: "pose" });
  await setModelText(page, firstText);
  const other = await page.context().newPage();
  await other.goto(page.url());
  await waitForState(other, "ready");
  await setModelText(other, secondText);
  await setBoardSize(page, 5);
  for (const [tab, expected] of [
    [page, firstText],
    [other, secondText],
  ]) {
    await tab.reload();
    await waitForState(tab, "ready");
    assert.equal(await tab.inputValue("#text"), expected);
  }
});

testPage("every tab states the puzzle in words", async (page) => {
  await openPage(page, { name: "colored-queens" });
  for (const tab of ["watch", "play", "pose"]) {
    await page.click(`#${tab}-tab`);
    await waitForText(page, "about", "as many queens as possible");
    await waitForText(page, "aim", "Make the number of queens as large as possible.");
    await waitForText(page, "parameters", "k = 3 is the number of colors.");
    await waitForCount(page, "#legend .swatch", 3);
  }
});

testPage("main: after Enter in the size field, keys are shortcuts", async (page) => {
  await openPage(page);
  await setBoardSize(page, 12);
  await page.keyboard.press("-");
  await waitForText(page, "parameters", "n = 11");
});

testPage("main: a button acts on a size that was just typed", async (page) => {
  await openPage(page);
  await page.selectOption("#animation", "results");
  // In the second round, the button is disabled until the size changes.
  for (const [n, solutionCount] of [
    ["5", "10"],
    ["6", "4"],
  ]) {
    await page.fill("#param-n", n);
    await clickCenter(page, "#all");
    await waitForText(page, "found", new RegExp(`^${solutionCount}$`));
    await waitForText(page, "state", "finished");
  }
});

testPage("keys do nothing while the size is invalid, or in the model list", async (page) => {
  await openPage(page);
  await setBoardSize(page, 0, "invalid");
  for (const key of ["s", "r", "a", "c"]) await page.keyboard.press(key);
  await page.waitForTimeout(200);
  assert.deepEqual(await readCounters(page), ["0", "0", "0"]);
  assert.equal(await page.textContent("#construct-note"), "");

  await setBoardSize(page, 8);
  await page.press("#model", "+");
  assert.deepEqual([await readSize(page), await readCounters(page)], ["8", ["0", "0", "0"]]);
});

testPage("the page works through a forwarded port", async (page) => {
  const { hostname, port } = new URL(formatUrl());
  const forwarder = createServer((client) => {
    const upstream = connect(port, hostname);
    pipeline(client, upstream, client, () => {});
  });
  await once(forwarder.listen(0, hostname), "listening");
  forwarder.unref();
  await openPage(page, {}, { url: `http://${hostname}:${forwarder.address().port}/` });
  await runPlayback(page, "step");
  await waitForPieces(page, 1);
  forwarder.close();
});
