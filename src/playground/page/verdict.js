// Shows the check of the Play tab's board.

import { createHtml, formatError, getElement, setText } from "./dom.js";
import { renderStatement } from "./statement.js";

const STATUS_LABELS = { violated: "broken", pending: "open" };

/** @param {keyof typeof STATUS_LABELS} status @param {Finding} finding */
const renderFinding = (status, finding) =>
  createHtml("li", { class: status }, [
    createHtml("b", {}, [STATUS_LABELS[status]]),
    renderStatement(finding),
    createHtml("span", {}, [finding.detail]),
  ]);

/** @param {string} text @param {boolean} isSolution @param {HTMLElement[]} items */
function showVerdict(text, isSolution, items) {
  setText("verdict", text);
  getElement("verdict").classList.toggle("good", isSolution);
  getElement("violations").replaceChildren(...items);
}

/** @param {PartialCheck} check */
export const isSolved = ({ violated, pending }) => !violated.length && !pending.length;

/** @param {PartialCheck} check */
export function showCheck(check) {
  const { violated, pending, objective } = check;
  const success = objective === null ? "Solved!" : "Every rule holds";
  const failure = violated.length ? "A rule is broken" : "Not finished yet";
  const verdict = isSolved(check) ? success : failure;
  showVerdict(objective === null ? verdict : `${verdict}. Score: ${objective}`, isSolved(check), [
    ...violated.map((finding) => renderFinding("violated", finding)),
    ...pending.map((finding) => renderFinding("pending", finding)),
  ]);
}

/** @param {unknown} error */
export function showCheckFailure(error) {
  const item = createHtml("li", { class: "interrupted" }, [formatError(error)]);
  showVerdict("This board is not checked", false, [item]);
}
