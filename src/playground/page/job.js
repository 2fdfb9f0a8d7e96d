// The client of the worker protocol. A job runs for as long as its response stream is open.

import { downloadFile, showAlert } from "./dom.js";

const DISCONNECTED_MESSAGE = "The playground does not respond. Is `queenside serve` running?";

/** An error from the library, optionally with a range in the model's text. */
export class ModelError extends Error {
  /** @param {{ message: string, range?: [number, number] | null }} error */
  constructor({ message, range }) {
    super(message);
    this.range = range;
  }
}

export class Job {
  #abortController = new AbortController();
  /** @type {(id: string) => void} */
  #resolveId = () => {};
  /** Resolves to the job's id once all earlier commands are delivered. @type {Promise<string>} */
  #commandQueue = new Promise((resolve) => {
    this.#resolveId = resolve;
  });
  #messages;

  /** The job starts when it is first read. @param {Model} model @param {unknown} query */
  constructor({ name, text, params }, query) {
    this.#messages = this.#receive({ name, text, params, query });
  }

  /** Reads the next message, or undefined at the end of the stream. */
  async readOptional() {
    const { value } = await this.#messages.next();
    this.#abortController.signal.throwIfAborted();
    if (value?.error) throw new ModelError(value.error);
    return value;
  }

  async read() {
    return (await this.readOptional()) ?? this.#throwDisconnected();
  }

  /** Skips any progress, and closes the job. */
  async waitForResult() {
    try {
      for (;;) {
        const message = await this.read();
        if ("result" in message) return message.result;
      }
    } finally {
      this.close();
    }
  }

  /** @param {Command} command */
  sendCommand(command) {
    this.#commandQueue = this.#commandQueue.then(async (id) => {
      // If the job has ended, its own response stream reports the cause.
      await this.#post(`jobs/${id}`, command).catch(() => {});
      return id;
    });
  }

  close() {
    this.#abortController.abort();
  }

  /** @returns {never} */
  #throwDisconnected() {
    throw this.#abortController.signal.reason ?? new Error(DISCONNECTED_MESSAGE);
  }

  /** @param {string} path @param {unknown} body */
  async #post(path, body) {
    const { signal } = this.#abortController;
    const response = await fetch(path, {
      method: "POST",
      body: JSON.stringify(body),
      signal,
    }).catch(() => this.#throwDisconnected());
    if (!response.ok || !response.body) throw new Error(await response.text());
    return response.body;
  }

  /** @param {unknown} request */
  async *#receive(request) {
    const body = await this.#post("jobs/", request);
    const reader = body.pipeThrough(new TextDecoderStream()).getReader();
    const readChunk = () => reader.read().catch(() => this.#throwDisconnected());
    let partialLine = "";
    for (let chunk = await readChunk(); !chunk.done; chunk = await readChunk()) {
      const lines = chunk.value.split("\n");
      lines[0] = partialLine + lines[0];
      partialLine = lines.pop() ?? "";
      for (const message of lines.map(parseLine).filter(Boolean)) {
        if (message.job) this.#resolveId(message.job);
        else yield message;
      }
    }
  }
}

/** A job that is killed may leave a truncated line, which the server's error follows. @param {string} line */
function parseLine(line) {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

/** Holds one job at a time, so that a stale result is never delivered. */
export class JobSlot {
  /** @type {Job | undefined} */
  #job;

  /** @param {Model} model @param {unknown} query @param {number} [timeoutMs] The time after which the job is halted. */
  async runQuery(model, query, timeoutMs) {
    this.close();
    const job = new Job(model, query);
    this.#job = job;
    const timer = timeoutMs && setTimeout(() => job.sendCommand("halt"), timeoutMs);
    try {
      return await job.waitForResult();
    } finally {
      clearTimeout(timer);
    }
  }

  close() {
    this.#job?.close();
  }
}

/** Saves the result of `query` in a job of its own, which disturbs no other. @param {Model} model @param {unknown} query @param {string} suffix */
export async function downloadResult(model, query, suffix) {
  try {
    downloadFile(model.name + suffix, await new Job(model, query).waitForResult());
  } catch (error) {
    showAlert(error);
  }
}
