// The model that all tabs share. It loads the model after each change, and hands it to the open tab.

import { Board } from "./board.js";
import { createHtml, formatError, getControl, getElement, isCancellation, setText } from "./dom.js";
import {
  copyDraft,
  createDraftId,
  findDraft,
  listBuiltIns,
  listOwnDrafts,
  storeDraft,
} from "./drafts.js";
import { highlightRange, showText } from "./editor.js";
import { JobSlot, ModelError } from "./job.js";
import { writeLink } from "./link.js";
import { ParamFields } from "./params.js";
import { Play } from "./play.js";
import { Pose } from "./pose.js";
import { showStatement, showTitle } from "./statement.js";
import { Watch } from "./watch.js";

/** The debounce delay between an edit and loading the model, in milliseconds. */
const DEBOUNCE_MS = 300;

/** @param {string} selectedId */
export function showModelList(selectedId) {
  /** @param {string} label @param {string[][]} entries */
  const createGroup = (label, entries) =>
    createHtml(
      "optgroup",
      { label },
      entries.map(([value, title]) => createHtml("option", { value }, [title])),
    );
  const own = listOwnDrafts().map(({ id, title, origin }, index) => [
    id,
    `${title} (${origin}, ${index + 1})`,
  ]);
  const builtIns = listBuiltIns().map(({ name, title }) => [name, title ?? name]);
  getElement("model").replaceChildren(
    ...(own.length ? [createGroup("Your models", own)] : []),
    createGroup("Built-in models", builtIns),
  );
  getControl("model").value = selectedId;
}

/** @implements {Host} */
export class Workspace {
  /** Undefined until a model is opened. @type {Draft | undefined} */
  draft;
  /** Undefined while the model is loading or invalid. @type {Session | undefined} */
  #session;
  #tab = "watch";
  #board = new Board();
  /** @type {Record<string, View>} */
  #views = {
    watch: new Watch(this.#board),
    play: new Play(this.#board, this),
    pose: new Pose(this.#board),
  };
  #paramFields = new ParamFields((name, value) => this.#setParam(name, value));
  #sceneSlot = new JobSlot();
  #debounceTimer = 0;
  /** Whether the board and the statement on the screen are those of another draft. */
  #isSceneStale = false;
  /** A button that was clicked while the model was loading. @type {HTMLElement | undefined} */
  #deferredButton;

  constructor() {
    document.addEventListener("click", (event) => this.#deferClick(event), { capture: true });
    window.addEventListener("storage", () => this.#detachFromOtherPage());
    for (const name of Object.keys(this.#views))
      getElement(`${name}-tab`).onclick = () => this.openTab(name);
  }

  /** @param {string} requestedName */
  openTab(requestedName) {
    this.#views[this.#tab].close();
    this.#deferredButton = undefined;
    this.#tab = Object.hasOwn(this.#views, requestedName) ? requestedName : "watch";
    document.body.dataset.tab = this.#tab;
    for (const name of Object.keys(this.#views)) {
      getElement(name).hidden = name !== this.#tab;
      getElement(`${name}-tab`).setAttribute("aria-pressed", String(name === this.#tab));
    }
    if (this.#session) this.#views[this.#tab].open(this.#session);
    if (this.draft) writeLink(this.draft, this.#tab);
  }

  /** Opens `draft` in the present entry of the browser's history. @param {Draft} draft */
  openDraft(draft) {
    getElement("consent").hidden = true;
    getElement("workspace").hidden = false;
    this.#isSceneStale = true;
    this.#setDraft(draft);
    this.#loadScene(draft);
  }

  /** Opens `draft` in a new entry of the browser's history. @param {Draft} draft */
  switchDraft(draft) {
    writeLink(draft, this.#tab, true);
    this.openDraft(draft);
  }

  closeDraft() {
    this.#unloadSession();
    this.draft = undefined;
    getElement("workspace").hidden = true;
  }

  /** @param {Params} params */
  setParams(params) {
    if (!this.draft) return;
    this.#setDraft({ ...this.draft, params });
    this.#loadScene(this.draft);
  }

  /** The first edit of a built-in model makes a copy of it. @param {string} text */
  setText(text) {
    if (!this.draft) return;
    const changes = { text, origin: /** @type {const} */ ("edited"), source: undefined };
    const isBuiltIn = this.draft.origin === "built-in";
    const draft = isBuiltIn ? copyDraft(this.draft, changes) : { ...this.draft, ...changes };
    this.#setDraft(draft);
    if (isBuiltIn) writeLink(draft, this.#tab);
    this.#debounceTimer = setTimeout(() => this.#loadScene(draft), DEBOUNCE_MS);
  }

  /** @param {string} name @param {number | undefined} value Undefined restores the default. */
  #setParam(name, value) {
    const { [name]: _, ...others } = this.draft?.params ?? {};
    this.setParams(value === undefined ? others : { ...this.draft?.params, [name]: value });
  }

  /** Replaces the draft without loading it. @param {Draft} draft */
  #setDraft(draft) {
    this.#unloadSession();
    this.draft = draft;
    storeDraft(draft);
    showModelList(draft.id);
    showText(draft.text);
    getElement("delete-model").hidden = draft.origin === "built-in";
  }

  #unloadSession() {
    clearTimeout(this.#debounceTimer);
    this.#sceneSlot.close();
    this.#views[this.#tab].close();
    for (const view of Object.values(this.#views)) view.unload();
    this.#session = this.#deferredButton = undefined;
    this.#setState("loading");
  }

  /** @param {Draft} draft */
  async #loadScene(draft) {
    writeLink(draft, this.#tab);
    try {
      let scene = await this.#sceneSlot.runQuery(draft, "scene");
      if (dropOutdatedParams(draft, scene)) scene = await this.#sceneSlot.runQuery(draft, "scene");
      this.#startSession(draft, scene);
    } catch (error) {
      if (!isCancellation(error)) this.#showFailure(draft, error);
    }
  }

  /** @param {Draft} draft @param {Scene} scene */
  #startSession(draft, scene) {
    const { name, text, params } = draft;
    this.#session = { draft, model: { name, text, params }, scene };
    this.#isSceneStale = false;
    draft.title = scene.title;
    storeDraft(draft);
    writeLink(draft, this.#tab);
    showModelList(draft.id);
    showTitle(scene.title);
    this.#board.setScene(scene);
    showStatement(scene);
    // The clues of a dealt puzzle fit only its own parameters.
    this.#paramFields.show(draft.origin === "dealt" ? [] : scene.description.params);
    setText("error", "");
    this.#setState("ready");
    this.#views[this.#tab].open(this.#session);
    if (this.#deferredButton?.offsetParent) this.#deferredButton.click();
  }

  /** @param {Draft} draft @param {unknown} error */
  #showFailure(draft, error) {
    this.#setState("invalid");
    setText("error", formatError(error));
    if (error instanceof ModelError) highlightRange(error.range);
    if (!this.#isSceneStale) return;
    showTitle(draft.title);
    showStatement(undefined);
    this.#board.setScene(undefined);
    this.#paramFields.show(Object.entries(draft.params).map(([name, value]) => ({ name, value })));
  }

  /** @param {"loading" | "ready" | "invalid"} state */
  #setState(state) {
    document.body.dataset.state = state;
    for (const element of document.querySelectorAll(".needs-scene"))
      element.toggleAttribute("inert", state === "invalid");
  }

  /** If another page has edited the open draft, this page goes on with a copy, so that neither overwrites the other. */
  #detachFromOtherPage() {
    const { draft } = this;
    if (!draft || (findDraft(draft.id) ?? draft).text === draft.text) return;
    draft.id = createDraftId();
    storeDraft(draft);
    writeLink(draft, this.#tab);
    showModelList(draft.id);
  }

  /** Holds back a click on a button that needs the model until that has loaded. @param {MouseEvent} event */
  #deferClick(event) {
    const button = event.target instanceof Element && event.target.closest("button");
    if (this.#session || !button || !button.closest(".needs-scene") || button.closest("dialog"))
      return;
    event.stopPropagation();
    this.#deferredButton = button;
  }
}

/**
 * A default that the user has edited takes effect, even if the parameter was set before. Returns
 * whether that changed the parameters.
 * @param {Draft} draft @param {Scene} scene
 */
function dropOutdatedParams(draft, { description }) {
  const defaults = Object.fromEntries(
    description.params.map((param) => [param.name, param.default]),
  );
  const entries = Object.entries(draft.params);
  const current = entries.filter(
    ([name]) => !defaults[name] || (draft.defaults[name] ?? defaults[name]) === defaults[name],
  );
  draft.defaults = defaults;
  draft.params = Object.fromEntries(current);
  return current.length < entries.length;
}
