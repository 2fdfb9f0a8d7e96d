// The Play tab.

import assert from "node:assert/strict";
import {
  clickCenter,
  clickSquares,
  openPage,
  readSize,
  setBoardSize,
  setModelText,
  startServer,
  testPage,
  waitForCount,
  waitForPieces,
  waitForState,
  waitForText,
} from "./harness.js";

const NUMBER_PATH = `title = "Clued path"
board = { size = 3 }
tour = { moves = "wazir" }
data = { clues = "1 . 3\\n. . .\\n. . 9" }
rules = ["for s in clues: step(s) == clues[s]"]`;

testPage("a tour is played to its end", async (page) => {
  await openPage(page, { tab: "play", name: "knights-tour" });
  await setBoardSize(page, 6);
  await page.locator("#canvas").press("Enter");
  await page.waitForSelector(".successors");
  assert.deepEqual(await page.locator(".successors").allTextContents(), ["5", "5"]);
  for (let step = 2; step <= 36; step++) {
    await page.click("#hint");
    await clickCenter(page, ".hint");
    await page.locator(".last", { hasText: String(step) }).waitFor();
  }
  await waitForText(page, "verdict", "Solved");
});

testPage("main: an attack shows on the board, and can be undone", async (page) => {
  await openPage(page, { tab: "play" });
  for (const key of ["Enter", "ArrowRight", "Enter"]) await page.locator("#canvas").press(key);
  await page.waitForSelector("#canvas .violated");
  await page.click("#check-feasible");
  await waitForText(page, "completion-status", "cannot be finished");
  await page.click("#undo");
  await waitForText(page, "verdict", "Not finished");
  await page.click("#complete");
  await waitForText(page, "verdict", "Solved");
});

testPage("clue numbers are shown, and a contradicted clue is reported", async (page) => {
  await openPage(page, { tab: "pose" });
  await page.fill("#text", NUMBER_PATH);
  await waitForText(page, "title", "Clued path");
  const clues = await page.locator("#clues text").allTextContents();
  assert.deepEqual(clues.map(Number), [9, 1, 3]);
  await page.click("#play-tab");
  for (const key of ["ArrowRight", "ArrowRight", "Enter"]) await page.locator("#canvas").press(key);
  await page.waitForSelector("#violations .violated");
  await page.click("#undo");
  await page.click("#complete");
  await waitForText(page, "verdict", "Solved");
});

testPage("main: Undo restores the board after a change of size", async (page) => {
  await openPage(page, { tab: "play" });
  await clickSquares(page, "a1 b3", 8);
  for (const key of ["+", "+"]) {
    await page.keyboard.press(key);
    await waitForState(page, "ready");
  }
  await waitForPieces(page, 0);
  await page.click("#undo");
  await waitForPieces(page, 2);
  assert.equal(await readSize(page), "8");
  await page.click("#undo");
  await waitForPieces(page, 1);
});

testPage("only the stars of an overfull region are crossed", async (page) => {
  await openPage(page, { tab: "play", name: "star-battle" });
  await clickSquares(page, "b4 e2 i1 g5 g8 a9 c9 a7", 9);
  await waitForText(page, "violations .violated", "region A has 3 stars.");
  await waitForCount(page, "#canvas .violated", 3);
  assert.equal(await page.locator("#violations li").count(), 2);
  assert.doesNotMatch(await page.textContent("#violations"), /count\(/);
});

testPage("a click on a hole or on a given piece is refused", async (page) => {
  await openPage(page, { tab: "pose" });
  await setModelText(page, 'extends = "queens-completion"\nboard = { holes = "a1" }');
  await page.click("#play-tab");
  for (const [square, refusal] of [
    ["a1", "hole"],
    ["b4", "given"],
  ]) {
    await clickSquares(page, square, 8);
    await waitForText(page, "completion-status", refusal);
    await waitForPieces(page, 2);
  }
  assert.equal(await page.isDisabled("#undo"), true);
});

testPage("a click on a hint places the hinted color", async (page) => {
  await openPage(page, { tab: "play", name: "colored-queens" });
  await setBoardSize(page, 3);
  await page.click("#hint");
  const hinted = await page.getAttribute(".hint use", "href");
  await page.click(`#kinds label:not(:has([href="${hinted}"]))`);
  await clickCenter(page, ".hint");
  assert.equal(await page.getAttribute("#canvas .piece use", "href"), hinted);
});

testPage("a verdict does not outlast its server", async (page) => {
  await using server = await startServer();
  await openPage(page, { tab: "play" }, server);
  await page.click("#complete");
  await waitForText(page, "verdict", "Solved");
  await server.stop();
  await page.click("#undo");
  await waitForText(page, "verdict", "not checked");
});

testPage("each deal is a new puzzle that can be solved", async (page) => {
  await openPage(page, { tab: "play" });
  await setBoardSize(page, 6);
  await page.click("#deal");
  await waitForText(page, "about", "exactly one solution");
  await page.waitForSelector("#canvas :is(.given, .blocked)");
  await page.click("#complete");
  await waitForText(page, "verdict", "Solved");
  await page.selectOption("#clue-kind", "regions");
  await page.click("#deal");
  await waitForCount(page, "#canvas .region-label", 6);
  await waitForCount(page, "#canvas :is(.given, .blocked)", 0);
});
