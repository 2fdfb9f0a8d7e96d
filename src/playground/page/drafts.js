// The built-in models and the user's own, each with the work on it, kept in `localStorage`.

import { showAlert } from "./dom.js";

const KEY_PREFIX = "queenside.draft.";
const LAST_ID_KEY = "queenside.last-draft";

/** @type {{ name: string, title: string | null, text: string }[]} */
const builtIns = await (await fetch("models.json")).json();
/** The entries that the browser refused to store. They last until the page closes. @type {Map<string, string>} */
const unstoredEntries = new Map();

/** @param {string} key */
function readEntry(key) {
  try {
    return JSON.parse(unstoredEntries.get(key) ?? localStorage.getItem(key) ?? "null");
  } catch {
    return null;
  }
}

/** @param {string} key @param {unknown} value */
function writeEntry(key, value) {
  const json = JSON.stringify(value);
  try {
    localStorage.setItem(key, json);
    unstoredEntries.delete(key);
  } catch {
    if (!unstoredEntries.size)
      showAlert("The browser's storage is full or disabled. Use Save model before you leave.");
    unstoredEntries.set(key, json);
  }
}

function listStoredKeys() {
  try {
    return Object.keys(localStorage);
  } catch {
    return [];
  }
}

/** @param {string | null} id @returns {Draft | undefined} */
export function findDraft(id) {
  const stored = readEntry(KEY_PREFIX + id) ?? undefined;
  const builtIn = builtIns.find(({ name }) => name === id);
  if (!builtIn) return stored;
  const { name, title, text } = builtIn;
  const work = { params: {}, defaults: {}, history: [], ...stored };
  return { ...work, id: name, name, title: title ?? name, text, origin: "built-in" };
}

/** The draft `id`, or else n queens. @param {string | null} id @returns {Draft} */
export const getDraft = (id) => findDraft(id) ?? getDraft("queens");

export const getLastDraft = () => getDraft(readEntry(LAST_ID_KEY));

export const listBuiltIns = () => builtIns;

/** The user's own models, oldest first. */
export function listOwnDrafts() {
  const keys = [...new Set([...listStoredKeys(), ...unstoredEntries.keys()])];
  return keys
    .filter((key) => key.startsWith(`${KEY_PREFIX}own-`))
    .toSorted()
    .flatMap((key) => findDraft(key.slice(KEY_PREFIX.length)) ?? []);
}

/** Ids sort by the time of their creation. */
export const createDraftId = () => `own-${Date.now()}-${Math.random().toString(36).slice(2)}`;

/** A copy of `base` with its own id. @param {Draft} base @param {Partial<Draft>} changes @returns {Draft} */
export const copyDraft = (base, changes) => ({ ...base, ...changes, id: createDraftId() });

/** @param {Draft} draft */
export function storeDraft(draft) {
  writeEntry(KEY_PREFIX + draft.id, draft);
  writeEntry(LAST_ID_KEY, draft.id);
}

/** @param {Draft} draft */
export function deleteDraft({ id }) {
  unstoredEntries.delete(KEY_PREFIX + id);
  if (listStoredKeys().includes(KEY_PREFIX + id)) localStorage.removeItem(KEY_PREFIX + id);
}
