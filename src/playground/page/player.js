// Plays the frames of a search on the board.

import { formatError, getControl, getElement, setText, showAlert } from "./dom.js";
import { Gallery } from "./gallery.js";
import { addSquare, createEmptyPlacement, includesSquare, removeSquare } from "./placement.js";

/** The time after which playback yields to the event loop, in milliseconds. */
const TIME_SLICE_MS = 12;
/** The minimum duration of an attack animation, in milliseconds. */
const MIN_ANIMATION_MS = 250;

/** @typedef {"step" | "next" | "all"} Target */

const TARGETS = /** @type {const} */ (["step", "next", "all"]);

/** Unlike a timer, a message is not throttled in a hidden tab. @returns {Promise<unknown>} */
function yieldToEventLoop() {
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(null);
  return new Promise((resolve) => {
    port1.onmessage = () => resolve(port1.close());
  });
}

/** Plays one search from its start. A reset creates a new player. */
export class Player {
  /** The playback target, or undefined while paused. @type {Target | undefined} */
  #target;
  #isPlaying = false;
  /** How the search ended. @type {{ state: "finished" | "interrupted", note: string } | undefined} */
  #ending;
  #isClosed = false;
  #isVisible = true;
  #moves = 0;
  /** The current partial placement. @type {Placement} */
  #placement;
  /** The displayed state. A solution may have more pieces than the partial placement. @type {BoardState} */
  #boardState;
  /** @type {BoardState | undefined} */
  #lastSolution;
  /** The objective of the last solution, which is the best. @type {number | null} */
  #objective = null;
  #wasConflict = false;
  /** Interrupts the current delay. */
  #interruptSleep = () => {};
  #board;
  #frameSource;
  #gallery;

  /**
   * @param {import("./board.js").Board} board @param {Scene} scene @param {FrameSource} frameSource
   * @param {SaveSolution} save
   */
  constructor(board, scene, frameSource, save) {
    this.#board = board;
    this.#frameSource = frameSource;
    this.#gallery = new Gallery(scene, save);
    this.#placement = createEmptyPlacement(scene);
    this.#boardState = { placement: this.#placement };
    for (const target of TARGETS) getElement(target).onclick = () => this.#setTarget(target);
    getElement("stop").onclick = () => this.#setTarget(undefined);
    getControl("animation").onchange = () => this.#interruptSleep();
    getControl("delay").oninput = () => this.#interruptSleep();
    getElement("distinct-counter").hidden = scene.description.objective !== null;
    getElement("best-counter").hidden = scene.description.objective === null;
    this.#draw();
  }

  /** Pauses, and stops drawing on the board until `resume` is called. */
  suspend() {
    this.#isVisible = false;
    this.#setTarget(undefined);
  }

  resume() {
    this.#isVisible = true;
    this.#draw();
  }

  close() {
    this.#isClosed = true;
    this.#frameSource.close();
    // A click on one of these is kept for the next player.
    for (const target of TARGETS) getControl(target).disabled = false;
  }

  /** @param {Target | undefined} target */
  #setTarget(target) {
    this.#target = target;
    this.#interruptSleep();
    if (!target) return;
    this.resume();
    if (!this.#isPlaying) this.#play();
  }

  async #play() {
    this.#isPlaying = true;
    this.#draw();
    try {
      await this.#consumeFrames();
    } catch (error) {
      this.#ending = { state: "interrupted", note: formatError(error) };
      if (!this.#isClosed && document.querySelector("dialog[open]")) showAlert(error);
    }
    this.#isPlaying = false;
    this.#draw();
  }

  /** Runs to the target. A fast-forward batch is always read to its end, which has the board. */
  async #consumeFrames() {
    let lastYieldTime = performance.now();
    while (
      !this.#ending &&
      !this.#isClosed &&
      (this.#target || this.#frameSource.isFastForwarding)
    ) {
      const fastForwardTarget =
        getControl("animation").value === "results" && this.#target !== "step" && this.#target;
      const frame = await this.#frameSource.next(fastForwardTarget || "steps");
      if (this.#isClosed) return;
      const displayTime = this.#applyFrame(frame);
      const isReached =
        this.#target === "step"
          ? displayTime !== undefined
          : this.#target === "next" && frame.event === "solution";
      if (isReached) this.#target = undefined;
      const isAnimated = this.#target && !fastForwardTarget && !this.#frameSource.isFastForwarding;
      const delay = isAnimated ? (displayTime ?? 0) : 0;
      if (
        delay > 0 ||
        frame.event === "snapshot" ||
        performance.now() - lastYieldTime > TIME_SLICE_MS
      ) {
        this.#draw();
        await (delay > 0 ? this.#sleep(delay) : yieldToEventLoop());
        lastYieldTime = performance.now();
      }
    }
  }

  /** @param {number} milliseconds @returns {Promise<void>} */
  #sleep(milliseconds) {
    return new Promise((resolve) => {
      this.#interruptSleep = resolve;
      setTimeout(resolve, milliseconds);
    });
  }

  /** Applies `frame`. Returns its display time, or undefined if it is not a separate step. @param {Frame} frame */
  #applyFrame(frame) {
    const delay = getControl("delay").valueAsNumber ** 2;
    const [hasMoved, wasConflict] = [frame.moves !== this.#moves, this.#wasConflict];
    this.#moves = frame.moves;
    if (frame.event !== "pause") this.#wasConflict = frame.event === "conflict";
    switch (frame.event) {
      case "place":
        this.#setPlacement(addSquare(this.#placement, frame.square, frame.kind));
        return delay;
      case "conflict":
        return this.#showConflict(frame.square, frame.with, delay);
      case "remove":
        this.#setPlacement(removeSquare(this.#placement, frame.square));
        return wasConflict ? undefined : delay;
      case "solution":
        this.#gallery.add(frame);
        this.#objective = frame.objective;
        this.#boardState = this.#lastSolution = { placement: frame.placement, isSolution: true };
        return 4 * delay;
      case "snapshot":
        this.#placement = frame.placement;
        if (hasMoved || !this.#boardState.isSolution) this.#setPlacement(frame.placement);
        return undefined;
      case "end":
        this.#ending = { state: "finished", note: this.#formatConclusion() };
        this.#boardState = this.#lastSolution ?? { placement: this.#placement.map(() => []) };
        return undefined;
      default:
        return undefined;
    }
  }

  #formatConclusion() {
    if (!this.#lastSolution) return "There is no solution.";
    if (this.#objective === null) return "The search is complete.";
    return `The search is complete: ${this.#objective} is optimal.`;
  }

  /** @param {Placement} placement */
  #setPlacement(placement) {
    this.#placement = placement;
    this.#boardState = { placement };
  }

  /** @param {Square} square @param {Square[]} attackers @param {number} delay */
  #showConflict(square, attackers, delay) {
    const animation = getControl("animation").value;
    if (animation !== "show" && animation !== "demonstrate") return undefined;
    this.#boardState = {
      placement: this.#placement,
      conflicting: [square, ...attackers],
      violated: [square],
    };
    if (animation === "show" || !attackers.length) return delay;
    const duration = MIN_ANIMATION_MS + 2 * delay;
    for (const from of attackers) {
      const kind = this.#placement.findIndex((squares) => includesSquare(squares, from));
      this.#board.animateAttack(from, square, Math.max(kind, 0), duration);
    }
    return duration;
  }

  #draw() {
    if (this.#isClosed) return;
    if (this.#isVisible) this.#board.show(this.#boardState);
    const state = this.#ending?.state ?? (this.#isPlaying ? "working" : "waiting");
    getElement("state").dataset.state = state;
    setText("state", state);
    setText("watch-note", this.#ending?.note ?? "");
    setText("best", this.#objective ?? "–");
    const { found, distinct } = this.#gallery;
    let digits = 0;
    for (const [id, count] of Object.entries({ moves: this.#moves, found, distinct })) {
      setText(id, count);
      digits += Math.max(getElement(id).textContent.length, 4);
    }
    getElement("workspace").style.setProperty("--digits", String(digits));
    for (const target of TARGETS) getControl(target).disabled = this.#ending !== undefined;
    getControl("stop").disabled = !this.#isPlaying;
    this.#gallery.draw();
  }
}
