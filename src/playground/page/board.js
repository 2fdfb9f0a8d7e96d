// The main board, with its pointer and keyboard input.

import { createSvg, getControl, getElement, setText } from "./dom.js";
import {
  CELL,
  createCircle,
  createOutline,
  createSymbol,
  getCorner,
  parseEmptyBoard,
  placeOnSquare,
  renderContents,
  renderGivens,
} from "./shapes.js";

/** @type {Record<string, Square>} */
const ARROW_OFFSETS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};

export class Board {
  /** Called with each square that is selected by pointer or keyboard. @type {((square: Square) => void) | undefined} */
  onSelect;
  /** @type {Scene | undefined} */
  #scene;
  /** The state to draw at the next repaint. @type {BoardState | undefined} */
  #pending;
  /** @type {Square} */
  #cursor = [1, 1];
  #root = createSvg("svg", {
    id: "canvas",
    tabindex: 0,
    role: "application",
    "aria-label": "The board",
  });
  #layers = {
    givens: createSvg("g"),
    contents: createSvg("g"),
    clues: createSvg("g"),
    overlays: createSvg("g"),
    cursor: createSvg("g"),
  };

  constructor() {
    getElement("stage").append(this.#root);
    getControl("zoom").oninput = () =>
      this.#root.style.setProperty("--zoom", getControl("zoom").value);
    this.#root.onclick = (event) => this.#handleClick(event);
    this.#root.onkeydown = (event) => this.#handleKey(event);
  }

  /** Shows the empty board of `scene`, or no board. @param {Scene | undefined} scene */
  setScene(scene) {
    this.#scene = scene?.drawing ? scene : undefined;
    this.#pending = undefined;
    this.#root.classList.toggle("absent", !this.#scene);
    const size = [scene?.cols, scene?.rows].map((side) => side?.toLocaleString("en")).join(" × ");
    setText(
      "board-summary",
      scene && !scene.drawing ? `This board of ${size} squares is too large to draw here.` : "",
    );
    if (!scene?.drawing) return;
    const image = parseEmptyBoard(scene);
    // The margin for the coordinates, whose font size is proportional to the board's side.
    const side = Math.max(scene.cols, scene.rows, 16);
    const margin = side * (String(side).length + 2) * 1.2;
    const [width, height] = [scene.cols, scene.rows].map(
      (squares) => squares * CELL + 1.25 * margin,
    );
    this.#root.setAttribute("viewBox", `${-margin} ${-margin / 4} ${width} ${height}`);
    this.#root.style.setProperty("--aspect-ratio", String(width / height));
    const layers = Object.values(this.#layers);
    for (const layer of layers) layer.replaceChildren();
    this.#layers.givens.append(createSvg("g", {}, renderGivens(scene)));
    this.#layers.clues.append(createSvg("use", { href: "#clues" }));
    this.#root.replaceChildren(
      ...image.querySelectorAll("defs"),
      createSvg("use", { href: "#board" }),
      ...layers,
    );
    this.#moveCursor([1, scene.rows]);
  }

  /** Schedules a redraw. Calls are coalesced to one per animation frame. @param {BoardState} state */
  show(state) {
    if (!this.#pending) requestAnimationFrame(() => this.#draw());
    this.#pending = state;
  }

  /** Animates a translucent piece from `from` to `to`. @param {Square} from @param {Square} to @param {number} kind @param {number} duration */
  animateAttack(from, to, kind, duration) {
    const scene = this.#scene;
    if (!scene) return;
    const sprite = createSvg("g", { class: "attack-sprite" }, createSymbol(scene, kind));
    const endpoints = [from, to].map((square) => getCorner(scene, square));
    const keyframes = endpoints.map(({ x, y }) => ({ transform: `translate(${x}px, ${y}px)` }));
    this.#layers.overlays.append(sprite);
    sprite.animate(keyframes, { duration, easing: "ease-in-out" }).onfinish = () => sprite.remove();
  }

  #draw() {
    const [scene, state] = [this.#scene, this.#pending];
    this.#pending = undefined;
    if (!scene || !state) return;
    const { violated = [], successors = [], hint } = state;
    const createCross = () => createSvg("path", { d: "M72 13l15 15m0-15l-15 15" });
    const shapes = [
      ...renderContents(scene, state),
      ...violated.map((square) =>
        placeOnSquare(scene, square, "violated", [createOutline(), createCross()]),
      ),
      ...(hint
        ? [
            placeOnSquare(scene, hint[0], "hint", [
              createOutline(),
              ...(scene.kinds.length ? createSymbol(scene, hint[1]) : []),
            ]),
          ]
        : []),
      ...successors.map(([square, moves]) =>
        placeOnSquare(scene, square, "successors", createCircle(String(moves))),
      ),
    ];
    this.#layers.contents.replaceChildren(createSvg("g", {}, shapes));
  }

  /** Moves the cursor, unless the square is off the board. @param {Square} square */
  #moveCursor([col, row]) {
    const scene = this.#scene;
    if (!scene || col < 1 || row < 1 || col > scene.cols || row > scene.rows) return false;
    this.#cursor = [col, row];
    this.#layers.cursor.replaceChildren(
      placeOnSquare(scene, this.#cursor, "cursor", [createOutline()]),
    );
    this.#root.setAttribute("aria-label", `The board, at column ${col}, row ${row}`);
    return true;
  }

  /** @param {MouseEvent} event */
  #handleClick({ clientX, clientY }) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(
      this.#root.getScreenCTM()?.inverse(),
    );
    const row = (this.#scene?.rows ?? 0) - Math.floor(y / CELL);
    if (this.#moveCursor([Math.floor(x / CELL) + 1, row])) this.onSelect?.(this.#cursor);
  }

  /** @param {KeyboardEvent} event */
  #handleKey(event) {
    const arrow = ARROW_OFFSETS[event.key];
    if (!this.onSelect || !(arrow || event.key === "Enter" || event.key === " ")) return;
    event.preventDefault();
    if (arrow) this.#moveCursor([this.#cursor[0] + arrow[0], this.#cursor[1] + arrow[1]]);
    else this.onSelect(this.#cursor);
  }
}
