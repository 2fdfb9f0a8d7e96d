// DOM helpers. Strings are inserted as text, never as markup.

/** @typedef {Record<string, string | number>} Attributes */

/** @template {Element} E @param {E} node @param {Attributes} attributes @param {(Node | string)[]} children */
function populateElement(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  for (const child of children) node.append(child);
  return node;
}

/** @template {keyof HTMLElementTagNameMap} T @param {T} tag @param {Attributes} attributes @param {(Node | string)[]} children */
export function createHtml(tag, attributes = {}, children = []) {
  return populateElement(document.createElement(tag), attributes, children);
}

/** @template {keyof SVGElementTagNameMap} T @param {T} tag @param {Attributes} attributes @param {(Node | string)[]} children */
export function createSvg(tag, attributes = {}, children = []) {
  return populateElement(
    document.createElementNS("http://www.w3.org/2000/svg", tag),
    attributes,
    children,
  );
}

/** @param {string} id */
export const getElement = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** A control with a value, or a button. @param {string} id */
export const getControl = (id) => /** @type {HTMLInputElement} */ (getElement(id));

/** @param {string} id @param {string | number} text */
export function setText(id, text) {
  const formatted = typeof text === "number" ? text.toLocaleString("en") : text;
  // Screen readers would announce unchanged text again.
  if (getElement(id).textContent !== formatted) getElement(id).textContent = formatted;
}

/** Whether `error` only says that the page closed the job. @param {unknown} error */
export const isCancellation = (error) => error instanceof Error && error.name === "AbortError";

/** The message of `error` as a sentence. @param {unknown} error */
export function formatError(error) {
  const message = error instanceof Error ? error.message : String(error);
  return message.charAt(0).toUpperCase() + message.slice(1) + (/[.?)]$/.test(message) ? "" : ".");
}

/** Shows `error` above everything else, including an open dialog. @param {unknown} error */
export function showAlert(error) {
  setText("alert", formatError(error));
  // The element that was shown last is on top.
  getElement("alert").hidePopover();
  getElement("alert").showPopover();
}

/** @param {string} name @param {string} text */
export function downloadFile(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  createHtml("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
