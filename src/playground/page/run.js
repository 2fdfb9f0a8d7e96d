// One run of Solve, Count or Cross-check, which keeps its best board however it ends.

import { formatError, isCancellation } from "./dom.js";
import { Job } from "./job.js";

/** The time that a cancelled job has to report its incumbent, in milliseconds. */
const GRACE_PERIOD_MS = 2000;

export class Run {
  isRunning = true;
  isCancelled = false;
  /** The changes of the objective and the bound, then their present values. @type {Sample[]} */
  samples = [];
  /** The number of solutions counted so far. */
  found = 0;
  /** @type {Placement | null} */
  placement = null;
  /** @type {Summary | undefined} */
  summary;
  /** Why the run ended early, unless the user cancelled it. */
  errorMessage = "";
  #job;

  /** @param {Model} model @param {string} query @param {() => void} onChange */
  constructor(model, query, onChange) {
    this.#job = new Job(model, query);
    this.#receiveMessages(onChange);
  }

  cancel() {
    if (!this.isRunning) return;
    this.isCancelled = true;
    this.#job.sendCommand("halt");
    setTimeout(() => this.#job.close(), GRACE_PERIOD_MS);
  }

  /** @param {() => void} onChange */
  async #receiveMessages(onChange) {
    try {
      while (!this.summary) {
        const { progress, result } = await this.#job.read();
        if (result) this.#applySummary(result);
        else this.#applyProgress(progress);
        onChange();
      }
      // At the time limit, an error follows the result.
      await this.#job.readOptional();
    } catch (error) {
      if (!isCancellation(error)) this.errorMessage = formatError(error);
    }
    this.isRunning = false;
    this.#job.close();
    onChange();
  }

  /** @param {Progress} progress */
  #applyProgress({ seconds, objective, bound, found, placement }) {
    this.found = found;
    this.placement = placement ?? this.placement;
    this.#addSample({ seconds, objective, bound });
  }

  /** @param {Summary} summary */
  #applySummary(summary) {
    this.summary = summary;
    this.placement = summary.placement;
    const [{ seconds, objective = null, bound = null }] = summary.reports;
    const last = this.samples.at(-1);
    // The report of a cross-check has the bound of one engine, and the samples that of all.
    this.#addSample({
      seconds: Math.max(seconds, last?.seconds ?? 0),
      objective,
      bound: summary.agreement && bound !== objective ? (last?.bound ?? bound) : bound,
    });
  }

  /** @param {Sample} sample */
  #addSample(sample) {
    const isUnchanged = (/** @type {Sample} */ { objective, bound }) =>
      objective === sample.objective && bound === sample.bound;
    if (this.samples.length > 1 && this.samples.slice(-2).every(isUnchanged)) this.samples.pop();
    this.samples.push(sample);
  }
}
