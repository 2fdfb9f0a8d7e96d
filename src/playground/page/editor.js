// The model editor. A copy of its text lies behind the textarea, with line numbers and a highlight.

import { createHtml, downloadFile, getControl, getElement } from "./dom.js";
import { Job } from "./job.js";

/** @param {string} text */
export function showText(text) {
  // An assignment would move the caret.
  if (getControl("text").value !== text) getControl("text").value = text;
  highlightRange();
}

/** @param {[number, number] | null} [range] */
export function highlightRange(range) {
  const lines = document.createDocumentFragment();
  let offset = 0;
  for (const line of getControl("text").value.split("\n")) {
    const [start, end] = (range ?? [-1, -1]).map((position) => position - offset);
    const markStart = Math.max(start, 0);
    const parts =
      end < 0 || start > line.length
        ? [line]
        : [
            line.slice(0, markStart),
            createHtml("mark", {}, [line.slice(markStart, end)]),
            line.slice(end),
          ];
    lines.append(createHtml("div", {}, parts));
    offset += line.length + 1;
  }
  getElement("highlights").replaceChildren(lines);
}

/** Saves the text with the parameters as its defaults or, if the library cannot, in comments. @param {Model} model */
export async function saveModel(model) {
  const comments = Object.entries(model.params).map(([name, value]) => `# ${name} = ${value}\n`);
  const text = await new Job(model, "source")
    .waitForResult()
    .catch(() => comments.join("") + model.text);
  downloadFile(`${model.name}.toml`, text);
}
