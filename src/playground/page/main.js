// The entry point. It connects the URL, the model list and the editor to the workspace.

import { getControl, getElement, setText } from "./dom.js";
import { deleteDraft, getDraft } from "./drafts.js";
import { saveModel } from "./editor.js";
import { readLink } from "./link.js";
import { bindKeyboardShortcuts } from "./shortcuts.js";
import { showModelList, Workspace } from "./workspace.js";

const workspace = new Workspace();

function openLink() {
  const { draft, tab, needsConsent } = readLink();
  workspace.closeDraft();
  workspace.openTab(tab);
  if (!needsConsent) return workspace.openDraft(draft);
  const settings = Object.entries(draft.params).map(([name, value]) => `${name} = ${value}`);
  showModelList(draft.id);
  setText("linked-model", [draft.text.trim(), ...settings].join("\n"));
  getElement("accept").onclick = () => workspace.openDraft(draft);
  getElement("consent").hidden = false;
}

function deleteOpenDraft() {
  const { draft } = workspace;
  if (!draft || !confirm(`Delete your model "${draft.title}" and its board?`)) return;
  deleteDraft(draft);
  workspace.switchDraft(getDraft(draft.name));
}

getControl("model").onchange = () => workspace.switchDraft(getDraft(getControl("model").value));
getControl("text").oninput = () => workspace.setText(getControl("text").value);
getElement("save-model").onclick = () => workspace.draft && saveModel(workspace.draft);
getElement("delete-model").onclick = deleteOpenDraft;
window.onpopstate = openLink;
bindKeyboardShortcuts();
openLink();
