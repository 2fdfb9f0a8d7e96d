// The undo history of the Play tab. It is part of the draft, and spans changes of the board's size.

import { storeDraft } from "./drafts.js";

/** The history drops its oldest boards beyond this many squares in all, since it is stored. */
const MAX_STORED_SQUARES = 20_000;

export class MoveHistory {
  #session;

  /** Continues with the last board that fits the scene, or else starts one. @param {Session} session */
  constructor(session) {
    this.#session = session;
    const { draft, scene } = session;
    const fitsScene = (/** @type {HistoryEntry | undefined} */ entry) =>
      entry?.layoutHash === scene.layout_hash;
    // One Undo skips the sizes that the user only passed through.
    if (!fitsScene(draft.history.at(-1)) && draft.history.at(-1)?.isInitial)
      draft.history = draft.history.slice(0, -1);
    if (!fitsScene(draft.history.at(-1))) {
      const earlier = draft.history.findLast(fitsScene);
      this.#addEntry(earlier?.placement ?? scene.givens.pieces, true);
    }
  }

  get placement() {
    const { history } = this.#session.draft;
    return history[history.length - 1].placement;
  }

  /** False also if an edit of the text changed the layout, since no parameter restores it. */
  get canUndo() {
    const { draft, scene } = this.#session;
    const previous = draft.history.at(-2);
    if (!previous) return false;
    const hasOtherParams = JSON.stringify(previous.params) !== JSON.stringify(draft.params);
    return previous.layoutHash === scene.layout_hash || hasOtherParams;
  }

  /** @param {Placement} placement */
  push(placement) {
    this.#addEntry(placement, false);
  }

  /** Returns the parameters of the previous board, if it has another layout. */
  undo() {
    const { draft, scene } = this.#session;
    draft.history = draft.history.slice(0, -1);
    storeDraft(draft);
    const { layoutHash, params } = draft.history[draft.history.length - 1];
    return layoutHash === scene.layout_hash ? undefined : params;
  }

  /** @param {Placement} placement @param {boolean} isInitial */
  #addEntry(placement, isInitial) {
    const { draft, scene } = this.#session;
    let squareCount = 0;
    const lastDroppedIndex = draft.history.slice(0, -1).findLastIndex((entry) => {
      squareCount += entry.placement.flat().length + 1;
      return squareCount > MAX_STORED_SQUARES;
    });
    draft.history = [
      ...draft.history.slice(lastDroppedIndex + 1),
      { placement, params: draft.params, layoutHash: scene.layout_hash, isInitial },
    ];
    storeDraft(draft);
  }
}
