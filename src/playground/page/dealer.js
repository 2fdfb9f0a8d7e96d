// Deals a newly generated puzzle, as a model of the user's own.

import { formatError, getControl, getElement, isCancellation, setText } from "./dom.js";
import { copyDraft, deleteDraft } from "./drafts.js";
import { JobSlot } from "./job.js";

/** The timeout for generating a puzzle, in milliseconds. */
const GENERATION_TIMEOUT_MS = 60_000;
const SEED_COUNT = 1_000_000;
const NO_CLUES_MESSAGE =
  "This model has only one solution already. To deal a new puzzle, remove its clues in Pose, or pick another model.";

/** @param {number} difficulty */
const formatDifficulty = (difficulty) =>
  difficulty
    ? `Difficulty ${difficulty.toLocaleString("en")}: the number of guesses that the solver took back.`
    : "Difficulty 0: the solver took no guess back.";

export class Dealer {
  #slot = new JobSlot();
  #host;

  /** @param {Host} host */
  constructor(host) {
    this.#host = host;
  }

  /** @param {Session} session */
  load(session) {
    getElement("clue-kind").hidden = !session.scene.kinds.length;
    if (session.scene.drawing?.region_labels.length) getControl("clue-kind").value = "regions";
    getElement("deal").onclick = () => this.#deal(session);
  }

  unload() {
    this.#slot.close();
    setText("deal-status", "");
  }

  /** @param {Session} session */
  async #deal({ draft, model, scene }) {
    const source = draft.source ?? model;
    const clueKind = scene.kinds.length ? getControl("clue-kind").value : "";
    const generate = {
      seed: Math.floor(Math.random() * SEED_COUNT),
      clues: clueKind ? [clueKind] : [],
    };
    setText("deal-status", "Generating…");
    try {
      /** @type {{ text: string, difficulty: number, clue_count: number }} */
      const { text, difficulty, clue_count } = await this.#slot.runQuery(
        source,
        { generate },
        GENERATION_TIMEOUT_MS,
      );
      if (!clue_count) return setText("deal-status", NO_CLUES_MESSAGE);
      const isUntouched =
        draft.origin === "dealt" && draft.history.every((entry) => entry.isInitial);
      if (isUntouched) deleteDraft(draft);
      this.#host.switchDraft(
        copyDraft(draft, { text, source, origin: "dealt", params: {}, defaults: {}, history: [] }),
      );
      setText("deal-status", formatDifficulty(difficulty));
    } catch (error) {
      if (!isCancellation(error)) setText("deal-status", formatError(error));
    }
  }
}
