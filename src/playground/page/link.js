// The page's URL, which holds the tab, the model and its parameters.

import { copyDraft, findDraft, getDraft, getLastDraft, listOwnDrafts } from "./drafts.js";

/** @param {Draft} draft @param {string} tab @param {boolean} isNewEntry Whether Back returns to the present URL. */
export function writeLink(draft, tab, isNewEntry = false) {
  const link = new URLSearchParams({ tab, name: draft.name });
  if (draft.origin !== "built-in") link.set("text", draft.text);
  for (const [name, value] of Object.entries(draft.params)) link.set(`.${name}`, String(value));
  // The state survives a reload and Back, but no link can set it.
  history[isNewEntry ? "pushState" : "replaceState"]({ draftId: draft.id }, "", `#${link}`);
}

/** A link needs consent unless it holds an unmodified built-in model or the user's own work. */
export function readLink() {
  const link = new URLSearchParams(location.hash.slice(1));
  const tab = link.get("tab") ?? "watch";
  if (!link.size) return { draft: getLastDraft(), tab, needsConsent: false };

  const settings = [...link].filter(([key]) => key.startsWith("."));
  const params = Object.fromEntries(settings.map(([key, value]) => [key.slice(1), Number(value)]));
  const base = getDraft(link.get("name"));
  // The editor normalizes line endings, and error ranges must index its text.
  const text = link.get("text")?.replace(/\r\n?/g, "\n") ?? base.text;
  const visitedId = history.state?.draftId ?? null;
  const known =
    findDraft(visitedId) ?? [base, ...listOwnDrafts()].find((draft) => draft.text === text);
  const isOwnWork =
    known && Object.entries(params).every(([name, value]) => known.params[name] === value);
  const draft = known ?? copyDraft(base, { text, origin: "linked", defaults: {}, history: [] });
  return { draft: { ...draft, params }, tab, needsConsent: !visitedId && !isOwnWork };
}
