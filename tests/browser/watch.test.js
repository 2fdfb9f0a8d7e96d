// The Watch tab, and saved replays.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempDisposableSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import {
  openPage,
  program,
  readCounters,
  readDownload,
  runPlayback,
  selectModel,
  setBoardSize,
  startServer,
  testPage,
  waitForPieces,
  waitForText,
} from "./harness.js";

const HOSTILE_TITLE = "</script><script>window.ran = true</script>";
const HOSTILE_MODEL = `extends = "queens"\ntitle = "${HOSTILE_TITLE}"`;

/** Opens the replay of `solve` on a model with this text. */
async function openReplay(page, text) {
  using directory = mkdtempDisposableSync(join(tmpdir(), "queenside-"));
  const [model, replay] = ["titled.toml", "search.html"].map((name) => join(directory.path, name));
  writeFileSync(model, text);
  execFileSync(program, ["solve", model, "--image", replay], {
    stdio: "ignore",
  });
  await page.goto(pathToFileURL(replay).href);
  await page.selectOption("#animation", "results");
}

/** Runs the search to its end, and checks that it shows each score and the optimum. */
async function assertOptimumIsShown(page, optimum) {
  await runPlayback(page, "all");
  assert.equal(await page.textContent("#best"), String(optimum));
  const captions = await page.locator("#thumbnails button").allTextContents();
  assert(
    captions.every((caption) => /Score \d+$/.test(caption)),
    captions.join(),
  );
  assert.match(captions.at(-1), new RegExp(`Score ${optimum}$`));
  await page.selectOption("#animation", "moves");
  assert.equal(
    await page.textContent("#watch-note"),
    `The search is complete: ${optimum} is optimal.`,
  );
}

testPage(
  "main: 8 queens take 981 moves, and have 92 solutions of which 12 are distinct",
  async (page) => {
    await openPage(page);
    await page.fill("#delay", "0");
    await runPlayback(page, "next");
    assert.deepEqual((await readCounters(page)).slice(0, 2), ["981", "1"]);
    await page.selectOption("#animation", "results");
    await runPlayback(page, "all");
    assert.deepEqual((await readCounters(page)).slice(1), ["92", "12"]);

    await page.selectOption("#filter", "distinct");
    assert.equal(await page.locator("#thumbnails button").count(), 12);
    await page.locator("#thumbnails button").first().click();
    assert.match(await readDownload(page, "save"), /^<svg/);
  },
);

testPage("keys step and reset, and an attack is animated", async (page) => {
  await openPage(page);
  await page.selectOption("#animation", "demonstrate");
  await page.fill("#delay", "30");
  await page.focus("#animation");
  // The sprite is short-lived, so observe mutations from inside the page.
  await page.evaluate(() => {
    new MutationObserver(() => {
      window.sawAttackSprite ||= document.querySelector(".attack-sprite") !== null;
    }).observe(document.getElementById("canvas"), { childList: true, subtree: true });
  });
  for (let step = 0; step < 3; step++) {
    await page.keyboard.press("s");
    await waitForText(page, "state", "waiting");
  }
  assert.equal(await page.evaluate("window.sawAttackSprite"), true);
  await page.keyboard.press("r");
  assert.deepEqual(await readCounters(page), ["0", "0", "0"]);
});

for (const [name, n] of [
  ["queens", 30],
  ["knights-tour", 8],
]) {
  testPage(`Stop halts ${name} at full speed with no backlog`, async (page) => {
    await openPage(page, { name });
    await setBoardSize(page, n);
    await page.selectOption("#animation", "results");
    await page.click("#all");
    await waitForText(page, name === "queens" ? "moves" : "found", /\d,\d/);
    const [before, after] = await page.evaluate(async () => {
      const readFound = () =>
        Number(document.getElementById("found").textContent.replaceAll(",", ""));
      const found = readFound();
      document.getElementById("stop").click();
      while (document.getElementById("state").textContent !== "waiting")
        await new Promise(setTimeout);
      return [found, readFound()];
    });
    // A batch holds at most 313 tours of 64 squares, and the counter may lag by one batch.
    assert(after - before <= 2 * 313, `${after - before} solutions came after Stop`);
    const halted = await readCounters(page);
    await page.waitForTimeout(200);
    assert.deepEqual(await readCounters(page), halted);
  });
}

testPage("a search shows each score and the optimum", async (page) => {
  await openPage(page, { name: "colored-queens" });
  await setBoardSize(page, 5);
  await page.selectOption("#animation", "results");
  await assertOptimumIsShown(page, 19);
});

testPage("a constructed board outlasts a visit to Play, and can be saved", async (page) => {
  await openPage(page);
  await page.click("#construct");
  await waitForPieces(page, 8);
  await page.click("#play-tab");
  await waitForPieces(page, 0);
  await page.click("#watch-tab");
  await waitForPieces(page, 8);
  assert.equal((await readDownload(page, "save-construction")).match(/href="#kind0"/g).length, 8);
});

testPage("Construct shows only where it applies, and summarizes a huge board", async (page) => {
  await openPage(page, { name: "colored-queens" });
  assert.equal(await page.isVisible("#construct"), false);
  await selectModel(page, "queens");
  for (const [n, summary] of [
    [1000, /^$/],
    [20_000, /20,000 × 20,000/],
  ]) {
    await setBoardSize(page, n);
    await page.click("#construct");
    await waitForText(page, "construct-note", "Built");
    assert.match(await page.textContent("#board-summary"), summary);
  }
});

testPage("the chosen strategy returns after a board that does not support it", async (page) => {
  await openPage(page);
  await setBoardSize(page, 999);
  await setBoardSize(page, 8);
  assert.equal(await page.inputValue("#strategy"), "classic");
  await selectModel(page, "knights-tour");
  await page.selectOption("#strategy", "rim");
  await setBoardSize(page, 999);
  await setBoardSize(page, 8);
  assert.equal(await page.inputValue("#strategy"), "rim");
});

testPage("a search that loses its server stays interrupted", async (page) => {
  await using server = await startServer();
  await openPage(page, {}, server);
  await setBoardSize(page, 16);
  await page.selectOption("#animation", "results");
  await page.click("#all");
  await page.locator("#thumbnails button").first().click();
  await server.stop();
  await waitForText(page, "alert", "does not respond");
  await page.click("#save");
  await page.waitForSelector("#alert:popover-open");
  await page.click("#enlarged [type=submit]");
  await page.selectOption("#animation", "moves");
  assert.equal(await page.textContent("#state"), "interrupted");
  assert.match(await page.textContent("#watch-note"), /does not respond/);
});

testPage("a search that reaches the time limit is interrupted", async (page) => {
  await using server = await startServer("--time-limit", "2s");
  await openPage(page, {}, server);
  await page.selectOption("#animation", "results");
  await setBoardSize(page, 30);
  await runPlayback(page, "all");
  assert.equal(await page.textContent("#state"), "interrupted");
  assert.match(await page.textContent("#watch-note"), /time limit/);
});

testPage("main: a saved replay runs from a file, and saves a picture", async (page) => {
  await openReplay(page, HOSTILE_MODEL);
  await waitForText(page, "title", HOSTILE_TITLE);
  await runPlayback(page, "next");
  assert.equal(await page.textContent("#moves"), "981");
  await runPlayback(page, "all");
  assert.deepEqual((await readCounters(page)).slice(1), ["92", "12"]);
  assert.equal(await page.evaluate("window.ran"), undefined);
  await page.locator("#thumbnails button").first().click();
  assert.equal((await readDownload(page, "save")).match(/href="#kind0"/g).length, 8);
});

testPage("a saved replay shows each score and the optimum", async (page) => {
  await openReplay(page, 'extends = "queen-domination"\nparams = { n = 5 }');
  await assertOptimumIsShown(page, 3);
});
