// A paginated list of the solutions found so far.

import { createHtml, getControl, getElement, setText } from "./dom.js";
import { renderSolution, renderThumbnail } from "./shapes.js";

const PAGE_SIZE = 12;
/** Solutions are stored as JSON, which is far smaller than arrays, up to this many characters. */
const MAX_STORED_CHARACTERS = 100e6;

/** @typedef {{ number: number, objective: number | null, json: string }} Entry */

export class Gallery {
  found = 0;
  distinct = 0;
  /** @type {Record<string, Entry[]>} */
  #lists = { all: [], distinct: [] };
  #storedCharacters = 0;
  #page = 0;
  /** The solution numbers of the rendered page, to skip redundant redraws. @type {string | undefined} */
  #renderedNumbers;
  #scene;
  #save;

  /** @param {Scene} scene @param {SaveSolution} save */
  constructor(scene, save) {
    this.#scene = scene;
    this.#save = save;
    // With an objective, every solution is distinct.
    getElement("filter").hidden = scene.description.objective !== null;
    getControl("filter").onchange = () => this.#showPage(0);
    getControl("page").onchange = () =>
      this.#showPage(Math.floor(getControl("page").valueAsNumber - 1) || 0);
    getElement("previous-page").onclick = () => this.#showPage(this.#page - 1);
    getElement("next-page").onclick = () => this.#showPage(this.#page + 1);
  }

  /** @param {FoundSolution} solution */
  add({ placement, distinct: isDistinct, objective }) {
    this.found += 1;
    this.distinct += Number(isDistinct);
    if (this.#storedCharacters > MAX_STORED_CHARACTERS) return;
    const entry = { number: this.found, objective, json: JSON.stringify(placement) };
    this.#storedCharacters += entry.json.length;
    this.#lists.all.push(entry);
    if (isDistinct) this.#lists.distinct.push(entry);
  }

  draw() {
    const list = this.#lists[getControl("filter").value];
    const pageCount = Math.ceil(list.length / PAGE_SIZE) || 1;
    this.#page = Math.max(0, Math.min(this.#page, pageCount - 1));
    const storedCount = this.#lists.all.length;
    setText("pages", pageCount);
    setText(
      "truncation-note",
      storedCount < this.found
        ? `Only the first ${storedCount.toLocaleString("en")} are kept.`
        : "",
    );
    getElement("gallery").hidden = !storedCount;
    getControl("previous-page").disabled = this.#page === 0;
    getControl("next-page").disabled = this.#page === pageCount - 1;

    const entries = list.slice(this.#page * PAGE_SIZE, (this.#page + 1) * PAGE_SIZE);
    const numbers = entries.map(({ number }) => number).join();
    if (numbers === this.#renderedNumbers) return;
    this.#renderedNumbers = numbers;
    getControl("page").value = String(this.#page + 1);
    getElement("thumbnails").replaceChildren(...entries.map((entry) => this.#createButton(entry)));
  }

  /** @param {number} page */
  #showPage(page) {
    this.#page = page;
    this.#renderedNumbers = undefined;
    this.draw();
  }

  /** @param {Entry} entry */
  #createButton({ number, objective, json }) {
    const placement = JSON.parse(json);
    const score = objective === null ? "" : `, score ${objective}`;
    const name = `Solution ${number.toLocaleString("en")}${score}`;
    const button = createHtml("button", { "aria-label": name }, [
      renderThumbnail(this.#scene, placement),
      objective === null ? number.toLocaleString("en") : `Score ${objective}`,
    ]);
    button.onclick = () => {
      setText("enlarged-name", name);
      getElement("enlarged-board").replaceChildren(renderSolution(this.#scene, placement));
      getElement("save").onclick = () => this.#save(placement, number);
      /** @type {HTMLDialogElement} */ (getElement("enlarged")).showModal();
    };
    return button;
  }
}
