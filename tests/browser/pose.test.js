// The Pose tab.

import assert from "node:assert/strict";
import {
  openPage,
  readDownload,
  readSize,
  setBoardSize,
  setModelText,
  startServer,
  testPage,
  waitForPieces,
  waitForState,
  waitForText,
} from "./harness.js";

/** Starts `query` on a board that it cannot finish, and waits for a first board. */
async function startLongRun(page, query, server) {
  await openPage(page, { tab: "pose", name: "colored-queens" }, server);
  await setBoardSize(page, 22);
  await page.click(`#${query}`);
  await page.waitForSelector("#canvas .piece");
}

/** The objective of colored queens is the number of pieces. */
async function assertBoardIsReported(page) {
  const report = await page.textContent("#reports tr");
  await waitForPieces(page, Number(report.match(/best (\d+)/)[1]));
}

testPage("main: an invalid model highlights its error, and runs once corrected", async (page) => {
  await openPage(page, { tab: "pose" });
  await page.fill("#text", 'extends = "queens"\nrules = ["a1 in Queen"]');
  await waitForText(page, "error", "Queen");
  assert.match(await page.textContent("#error"), /^Line 2/);
  assert.equal(await page.textContent("#highlights div:nth-child(2) mark"), "Queen");
  await page.fill("#text", 'extends = "queens"\nrules = ["a1 in Q"]');
  await waitForState(page, "ready");
  await page.click("#count");
  await waitForText(page, "reports", "4 placements");
  assert.match(await readDownload(page, "export"), /^p cnf/m);
});

testPage("Cancel ends a count", async (page) => {
  await openPage(page, { tab: "pose" });
  await setBoardSize(page, 24);
  await page.click("#count");
  await page.click("#cancel");
  await waitForText(page, "reports", "unknown");
});

testPage(
  "main: a solver outlasts a change of tab, a download and a change of size",
  async (page) => {
    await startLongRun(page, "solve");
    await page.click("#play-tab");
    await page.click("#pose-tab");
    assert.match(await readDownload(page, "save-image"), /href="#kind/);
    await page.waitForSelector("#plot .objective");
    assert.match(await page.textContent("#progress"), /^Working/);
    await setBoardSize(page, 8);
    await waitForPieces(page, 0);
    await setBoardSize(page, 22);
    await assertBoardIsReported(page);
  },
);

for (const query of ["solve", "count", "crosscheck"]) {
  testPage(`after Cancel, the board of ${query} is the one reported`, async (page) => {
    await startLongRun(page, query);
    await page.click("#cancel");
    await waitForText(page, "progress", "Cancelled");
    await assertBoardIsReported(page);
  });
}

testPage("a solver ends with its best board at the time limit", async (page) => {
  await using server = await startServer("--time-limit", "4s");
  await startLongRun(page, "solve", server);
  await waitForText(page, "progress", "time limit");
  await assertBoardIsReported(page);
});

testPage("parameters outlast an edit, are saved, and yield to an edited default", async (page) => {
  await openPage(page, { tab: "pose" });
  await setBoardSize(page, 22);
  const text = await page.inputValue("#text");
  await setModelText(page, `${text}# A comment`);
  assert.equal(await readSize(page), "22");
  assert.equal(
    await readDownload(page, "save-model"),
    `${text.replace("n = 8", "n = 22")}# A comment`,
  );
  await setModelText(page, text.replace("n = 8", "n = 5"));
  assert.equal(await readSize(page), "5");
});

testPage("DIMACS takes a bound on the objective", async (page) => {
  await openPage(page, { tab: "pose", name: "queen-domination" });
  await page.fill("#bound", "5");
  assert.match(await readDownload(page, "export"), /^p cnf/m);
  await page.selectOption("#format", "wcnf");
  assert.equal(await page.isVisible("#bound"), false);
});
