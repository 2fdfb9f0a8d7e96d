// Starts the page that `solve --image search.html` writes.

import { Board } from "./board.js";
import { downloadFile, getElement, setText } from "./dom.js";
import { Player } from "./player.js";
import { parseEmptyBoard } from "./shapes.js";
import { bindKeyboardShortcuts } from "./shortcuts.js";
import { showStatement, showTitle } from "./statement.js";

/** The properties that the page's style sheet gives to the shapes of a solution. */
const STYLED_PROPERTIES = ["fill", "stroke", "stroke-width", "font-size"];

/** @type {{ scene: Scene, frames: Frame[] }} */
const recording = JSON.parse(getElement("recording").textContent ?? "");
const length = `${recording.frames.length.toLocaleString("en")} steps`;

/** @returns {FrameSource} */
function createFrameSource() {
  const frames = recording.frames.values();
  const next = async () => {
    const frame = frames.next().value;
    if (!frame)
      throw new Error(`The recording ends here, after ${length}. The search is not complete.`);
    return frame;
  };
  return { isFastForwarding: false, next, close() {} };
}

/** With no server to draw it, copies the enlarged solution into the image of the empty board. @type {SaveSolution} */
function saveEnlargedSolution(_placement, number) {
  const contents = /** @type {Element} */ (document.querySelector("#enlarged-board .contents"));
  const copy = /** @type {Element} */ (contents.cloneNode(true));
  const originals = contents.querySelectorAll("*");
  for (const [index, shape] of copy.querySelectorAll("*").entries()) {
    const style = getComputedStyle(originals[index]);
    for (const name of STYLED_PROPERTIES) shape.setAttribute(name, style.getPropertyValue(name));
  }
  const image = parseEmptyBoard(recording.scene);
  image.querySelector('use[href="#board"]')?.after(copy);
  downloadFile(`solution-${number}.svg`, new XMLSerializer().serializeToString(image));
}

const board = new Board();
const createPlayer = () =>
  new Player(board, recording.scene, createFrameSource(), saveEnlargedSolution);
board.setScene(recording.scene);
let player = createPlayer();
getElement("reset").onclick = () => {
  player.close();
  player = createPlayer();
};
showTitle(recording.scene.title);
showStatement(recording.scene);
setText(
  "recording-length",
  recording.frames.at(-1)?.event === "end"
    ? "The whole search"
    : `The first ${length} of the search`,
);
bindKeyboardShortcuts();
