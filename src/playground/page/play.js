// The Play tab. It holds the user's placement, and the library checks it.

import { Dealer } from "./dealer.js";
import { createHtml, formatError, getControl, getElement, isCancellation, setText } from "./dom.js";
import { MoveHistory } from "./history.js";
import { JobSlot } from "./job.js";
import { addSquare, includesSquare, isSameSquare, removeSquare } from "./placement.js";
import { renderSwatch } from "./shapes.js";
import { isSolved, showCheck, showCheckFailure } from "./verdict.js";

/** The timeout for completing a board, in milliseconds. */
const COMPLETION_TIMEOUT_MS = 10_000;

/** @typedef {Session & { history: MoveHistory }} Game */

/** Why the user cannot change `square`, if so. @param {Scene} scene @param {Square} square */
function findRefusal({ drawing, givens }, square) {
  if (includesSquare(drawing?.holes ?? [], square)) return "That square is a hole.";
  if (includesSquare(givens.blocked, square)) return "That square stays empty.";
  return includesSquare(givens.pieces.flat(), square) ? "That piece is given." : undefined;
}

/** @param {Completion} completion */
function formatCompletion({ status, placement, hint }) {
  if (status === "impossible") return "No, this cannot be finished. Take something back.";
  if (!placement) return "No answer within the time limit.";
  return hint ? "Yes, this can still be finished." : "Yes, with nothing more to add.";
}

/** @implements {View} */
export class Play {
  /** Undefined while the tab is closed. @type {Game | undefined} */
  #game;
  /** @type {BoardState} */
  #boardState = { placement: [] };
  /** The kind that a click places. */
  #kind = 0;
  #checkSlot = new JobSlot();
  #completionSlot = new JobSlot();
  #dealer;
  #board;
  #host;

  /** @param {import("./board.js").Board} board @param {Host} host */
  constructor(board, host) {
    this.#board = board;
    this.#host = host;
    this.#dealer = new Dealer(host);
    /** @type {Record<string, (game: Game) => void>} */
    const actions = {
      undo: (game) => this.#undo(game),
      clear: (game) => this.#pushPlacement(game, game.scene.givens.pieces),
      "check-feasible": (game) => this.#requestCompletion(game, () => {}),
      hint: (game) =>
        this.#requestCompletion(game, ({ hint }) => this.#show({ ...this.#boardState, hint })),
      complete: (game) =>
        this.#requestCompletion(
          game,
          ({ placement }) => placement && this.#pushPlacement(game, placement),
        ),
    };
    for (const [id, action] of Object.entries(actions))
      getElement(id).onclick = () => this.#game && action(this.#game);
  }

  /** @param {Session} session */
  open(session) {
    const game = { ...session, history: new MoveHistory(session) };
    this.#game = game;
    this.#dealer.load(session);
    this.#showKinds(session.scene);
    for (const id of ["hint", "complete"]) getControl(id).disabled = !session.scene.drawing;
    this.#board.onSelect = (square) => this.#selectSquare(game, square);
    this.#checkBoard(game);
  }

  close() {
    this.#game = this.#board.onSelect = undefined;
    this.#checkSlot.close();
    this.#completionSlot.close();
  }

  unload() {
    this.#dealer.unload();
    // A click on one of these is kept for the next board.
    for (const id of ["undo", "hint", "complete"]) getControl(id).disabled = false;
  }

  /** @param {Scene} scene */
  #showKinds(scene) {
    if (this.#kind >= scene.kinds.length) this.#kind = 0;
    getElement("kinds").hidden = scene.kinds.length < 2;
    getElement("kinds").replaceChildren(
      ...scene.kinds.map((name, kind) => {
        const input = createHtml("input", { type: "radio", name: "kind", "aria-label": name });
        input.checked = kind === this.#kind;
        input.onchange = () => {
          this.#kind = kind;
        };
        return createHtml("label", { title: name }, [input, renderSwatch(scene, kind)]);
      }),
    );
  }

  /** Toggles `square`. On a visited square, truncates the tour to it. @param {Game} game @param {Square} square */
  #selectSquare(game, square) {
    const refusal = findRefusal(game.scene, square);
    if (refusal) return setText("completion-status", refusal);
    const { placement, hint } = this.#boardState;
    if (hint && isSameSquare(hint[0], square)) {
      this.#kind = hint[1];
      this.#showKinds(game.scene);
    }
    const squares = placement[this.#kind];
    const index = squares.findIndex((other) => isSameSquare(other, square));
    const isInsideTour = !game.scene.kinds.length && index < squares.length - 1;
    const remaining = removeSquare(placement, square);
    if (index < 0) this.#pushPlacement(game, addSquare(remaining, square, this.#kind));
    else this.#pushPlacement(game, isInsideTour ? [squares.slice(0, index + 1)] : remaining);
  }

  /** @param {Game} game @param {Placement} placement */
  #pushPlacement(game, placement) {
    game.history.push(placement);
    this.#checkBoard(game);
  }

  /** @param {Game} game */
  #undo(game) {
    const params = game.history.undo();
    if (params) this.#host.setParams(params);
    else this.#checkBoard(game);
  }

  /** @param {BoardState} state */
  #show(state) {
    this.#boardState = state;
    this.#board.show(state);
  }

  /** Shows the last board of the history, and then its check. @param {Game} game */
  async #checkBoard({ model, history }) {
    const { placement } = history;
    getControl("undo").disabled = !history.canUndo;
    this.#completionSlot.close();
    setText("completion-status", "");
    this.#show({ placement });
    try {
      /** @type {PartialCheck} */
      const check = await this.#checkSlot.runQuery(model, { check: placement });
      this.#show({
        ...this.#boardState,
        isSolution: isSolved(check),
        successors: check.successors,
        violated: check.violated.flatMap(({ squares }) => squares),
      });
      showCheck(check);
    } catch (error) {
      if (!isCancellation(error)) showCheckFailure(error);
    }
  }

  /** Requests a completion of the board, and displays whether one exists. @param {Game} game @param {(completion: Completion) => void} onCompletion */
  async #requestCompletion({ model, history }, onCompletion) {
    setText("completion-status", "Solving…");
    try {
      const query = { complete: history.placement };
      /** @type {Completion} */
      const completion = await this.#completionSlot.runQuery(model, query, COMPLETION_TIMEOUT_MS);
      setText("completion-status", formatCompletion(completion));
      onCompletion(completion);
    } catch (error) {
      if (!isCancellation(error)) setText("completion-status", formatError(error));
    }
  }
}
