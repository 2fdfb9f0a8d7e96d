// The Pose tab: the queries on the model in the editor.

import { getControl, getElement } from "./dom.js";
import { downloadResult } from "./job.js";
import { createEmptyPlacement } from "./placement.js";
import { showRun } from "./reports.js";
import { Run } from "./run.js";

const QUERIES = ["solve", "count", "crosscheck"];
/** The number of models whose last run is kept. */
const MAX_RUNS = 20;

/** @param {Model} model */
const getRunKey = ({ text, params }) => JSON.stringify([text, params]);

/** @implements {View} */
export class Pose {
  /** The last run on each model, so that a change of model loses no board. @type {Map<string, Run>} */
  #runs = new Map();
  /** @type {Session | undefined} */
  #session;
  /** The run on the session's model. @type {Run | undefined} */
  #run;
  /** What the board shows, to skip redundant redraws. Null is the empty board. @type {Placement | null | undefined} */
  #shownPlacement;
  #isOpen = false;
  #board;

  /** @param {import("./board.js").Board} board */
  constructor(board) {
    this.#board = board;
    for (const query of QUERIES) getElement(query).onclick = () => this.#startRun(query);
    getElement("cancel").onclick = () => this.#run?.cancel();
    getElement("save-image").onclick = () => this.#saveImage();
    getElement("export").onclick = () => this.#exportModel();
    getElement("format").onchange = () => this.#draw();
    window.addEventListener("beforeunload", (event) => {
      if (this.#run?.isRunning) event.preventDefault();
    });
  }

  /** @param {Session} session */
  open(session) {
    this.#session = session;
    this.#run = this.#runs.get(getRunKey(session.model));
    this.#isOpen = true;
    this.#shownPlacement = undefined;
    this.#draw();
  }

  close() {
    this.#isOpen = false;
  }

  unload() {
    this.#run?.cancel();
    this.#session = this.#run = undefined;
    this.#draw();
  }

  /** @param {string} query */
  #startRun(query) {
    if (!this.#session) return;
    const key = getRunKey(this.#session.model);
    this.#run = new Run(this.#session.model, query, () => this.#draw());
    this.#runs.delete(key);
    this.#runs.set(key, this.#run);
    if (this.#runs.size > MAX_RUNS) this.#runs.delete([...this.#runs.keys()][0]);
    this.#draw();
  }

  #saveImage() {
    if (this.#session)
      downloadResult(this.#session.model, { image: this.#run?.placement ?? [] }, ".svg");
  }

  async #exportModel() {
    const hasBound = !getElement("bound-field").hidden;
    if (!this.#session || (hasBound && !getControl("bound").reportValidity())) return;
    const format = getControl("format").value;
    const query = {
      export: { format, bound: hasBound ? getControl("bound").valueAsNumber : null },
    };
    getControl("export").disabled = true;
    await downloadResult(this.#session.model, query, format === "dimacs" ? ".cnf" : `.${format}`);
    getControl("export").disabled = false;
  }

  #draw() {
    const isRunning = this.#run?.isRunning ?? false;
    getElement("pose-tab").setAttribute("aria-busy", String(isRunning));
    for (const query of QUERIES) getControl(query).disabled = isRunning;
    getControl("cancel").disabled = !isRunning;
    if (!this.#session || !this.#isOpen) return;
    const { scene } = this.#session;
    getControl("save-image").disabled = !scene.drawing;
    // DIMACS is the only format that cannot hold an objective.
    getElement("bound-field").hidden =
      !scene.description.objective || getControl("format").value !== "dimacs";
    showRun(this.#run);
    const placement = this.#run?.placement ?? null;
    if (placement === this.#shownPlacement) return;
    this.#shownPlacement = placement;
    this.#board.show({
      placement: placement ?? createEmptyPlacement(scene),
      isSolution: Boolean(placement),
    });
  }
}
