// Shows the progress and the reports of a run.

import { createHtml, getElement, setText } from "./dom.js";
import { renderPlot } from "./plot.js";

/** @typedef {import("./run.js").Run} Run */

/** @param {{ objective?: number | null, bound?: number | null }} values */
const formatValues = ({ objective, bound }) => [
  objective != null && `best ${objective}`,
  bound != null && `bound ${bound}`,
];

/** @param {EngineReport} report */
function renderReportRow(report) {
  const { engine, status, seconds, count, at_least, counted, reason } = report;
  const parts = [
    count && `${count} ${counted}`,
    at_least && `at least ${at_least}`,
    ...formatValues(report),
    reason,
  ];
  const description = [createHtml("b", {}, [status]), ` ${parts.filter(Boolean).join(", ")}`];
  return createHtml(
    "tr",
    {},
    [[engine], description, [`${seconds.toFixed(3)} s`]].map((cell) => createHtml("td", {}, cell)),
  );
}

/** @param {Summary} summary */
function formatAgreement({ agreement }) {
  if (!agreement) return "";
  if (!agreement.agree) return "The engines disagree.";
  return agreement.confirmed
    ? "The engines agree."
    : "Too few independent engines finished to confirm the answer.";
}

/** @param {Run} run */
function formatStatus({ isRunning, isCancelled, samples, found, summary, errorMessage }) {
  const last = samples.at(-1);
  const values = [...formatValues(last ?? {}), found && `${found.toLocaleString("en")} so far`];
  if (isRunning && !summary) {
    const activity = isCancelled ? "Cancelling" : `Working for ${last?.seconds.toFixed(1) ?? 0} s`;
    return [activity, ...values].filter(Boolean).join(", ");
  }
  const lastValues = values.filter(Boolean).join(", ");
  const sentences = [
    errorMessage ? `Interrupted. ${errorMessage}` : isCancelled && "Cancelled.",
    summary ? formatAgreement(summary) : lastValues && `Last progress: ${lastValues}.`,
  ];
  return sentences.filter(Boolean).join(" ");
}

/** @param {Run | undefined} run */
export function showRun(run) {
  setText("progress", run ? formatStatus(run) : "");
  getElement("progress").classList.toggle("interrupted", Boolean(run?.errorMessage));
  getElement("reports").replaceChildren(...(run?.summary?.reports ?? []).map(renderReportRow));
  const samples = run?.samples ?? [];
  const hasPlot = samples.length > 1 && samples.at(-1)?.objective != null;
  getElement("plot").hidden = !hasPlot;
  getElement("plot").replaceChildren(...(hasPlot ? [renderPlot(samples)] : []));
}
