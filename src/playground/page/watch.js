// The Watch tab: the player, driven by a search that runs in the library.

import { createHtml, formatError, getControl, getElement, isCancellation, setText } from "./dom.js";
import { storeDraft } from "./drafts.js";
import { downloadResult, Job, JobSlot } from "./job.js";
import { Player } from "./player.js";

/** @type {Record<string, string>} */
const STRATEGY_LABELS = {
  classic: "Classic: column by column",
  warnsdorff: "Warnsdorff: fewest remaining moves",
  rim: "Rim: nearest the edge",
  "": "The backtracker's own",
};

/** @type {Record<string, string>} */
const CONSTRUCTION_FAILURES = {
  impossible: "There is no solution.",
  unknown: "Nothing was built.",
};

/** @param {EngineReport} report */
function formatConstruction({ status, seconds, objective }) {
  const quality = status === "optimal" ? "is optimal" : "may not be the best";
  const score = objective === undefined ? "" : ` Its score, ${objective}, ${quality}.`;
  return CONSTRUCTION_FAILURES[status] ?? `Built and checked in ${seconds.toFixed(3)} s.${score}`;
}

/** @param {Job} job @returns {FrameSource} */
function createFrameSource(job) {
  let hasActiveCommand = false;
  return {
    isFastForwarding: false,
    async next(command) {
      if (!hasActiveCommand) {
        job.sendCommand(command);
        this.isFastForwarding = command !== "steps";
      }
      const frame = await job.read();
      hasActiveCommand = frame.event !== "pause";
      this.isFastForwarding &&= hasActiveCommand;
      return frame;
    },
    close: () => job.close(),
  };
}

/** @implements {View} */
export class Watch {
  /** @type {Session | undefined} */
  #session;
  /** @type {Player | undefined} */
  #player;
  /** A constructed board, which is shown instead of the search until that resumes. @type {Placement | null} */
  #construction = null;
  #constructionSlot = new JobSlot();
  #isOpen = false;
  #board;

  /** @param {import("./board.js").Board} board */
  constructor(board) {
    this.#board = board;
    for (const id of ["step", "next", "all"])
      getElement(id).addEventListener("click", () => this.#discardConstruction());
  }

  /** @param {Session} session */
  open(session) {
    this.#isOpen = true;
    if (session === this.#session) this.#draw();
    else this.#load(session);
  }

  close() {
    this.#isOpen = false;
    this.#player?.suspend();
  }

  unload() {
    this.#discardConstruction();
    this.#player?.close();
    this.#session = this.#player = undefined;
  }

  /** @param {Session} session */
  #load(session) {
    this.#session = session;
    const { draft, model, scene } = session;
    const names = [...scene.strategies, ""];
    const strategyList = getControl("strategy");
    strategyList.replaceChildren(
      ...names.map((value) => createHtml("option", { value }, [STRATEGY_LABELS[value] ?? value])),
    );
    // The choice stays in the draft while a board does not support it.
    strategyList.value = names.find((name) => name === draft.strategy) ?? names[0];
    strategyList.onchange = () => {
      draft.strategy = strategyList.value;
      storeDraft(draft);
      if (session === this.#session) this.#reset(session);
    };
    getElement("reset").onclick = () => this.#reset(session);
    getElement("construction").hidden = !scene.can_construct;
    getElement("construct").onclick = () => this.#construct(model);
    getElement("save-construction").onclick = () =>
      downloadResult(model, "construct_image", ".svg");
    this.#reset(session);
  }

  /** @param {Session} session */
  #reset({ model, scene }) {
    this.#discardConstruction();
    this.#player?.close();
    const job = new Job(model, { search: getControl("strategy").value || null });
    this.#player = new Player(this.#board, scene, createFrameSource(job), (placement, number) =>
      downloadResult(model, { image: placement }, `-${number}.svg`),
    );
  }

  /** @param {Model} model */
  async #construct(model) {
    this.#player?.suspend();
    setText("construct-note", "Building…");
    try {
      /** @type {Summary} */
      const { placement, reports } = await this.#constructionSlot.runQuery(model, "construct");
      const [report] = reports;
      setText("construct-note", formatConstruction(report));
      getElement("save-construction").hidden = report.status in CONSTRUCTION_FAILURES;
      this.#construction = placement;
      this.#draw();
    } catch (error) {
      if (!isCancellation(error)) setText("construct-note", formatError(error));
    }
  }

  #discardConstruction() {
    this.#constructionSlot.close();
    this.#construction = null;
    getElement("save-construction").hidden = true;
    setText("construct-note", "");
  }

  #draw() {
    if (!this.#isOpen) return;
    if (this.#construction) this.#board.show({ placement: this.#construction, isSolution: true });
    else this.#player?.resume();
  }
}
