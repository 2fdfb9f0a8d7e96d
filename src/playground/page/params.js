// The fields for the model's parameters.

import { createHtml, getControl, getElement } from "./dom.js";

export class ParamFields {
  #onChange;

  /** @param {(name: string, value: number | undefined) => void} onChange An empty field gives undefined. */
  constructor(onChange) {
    this.#onChange = onChange;
    // On a touch screen a button does not take the focus, so it would act on the old value.
    document.addEventListener("pointerdown", ({ target }) => {
      const field = document.querySelector("#params input:focus");
      if (field instanceof HTMLInputElement && field !== target) field.blur();
    });
  }

  /** Reuses the existing inputs if possible, so that they keep the focus. @param {{ name: string, value: number, meaning?: string }[]} params */
  show(params) {
    const names = params.map(({ name }) => name);
    const row = getElement("params");
    if (row.dataset.names !== names.join()) {
      const size = names.includes("n") ? "n" : names[0];
      row.replaceChildren(...names.map((name) => this.#createStepper(name, name === size)));
      row.dataset.names = names.join();
    }
    for (const { name, value, meaning } of params) {
      const field = getControl(`param-${name}`);
      field.title = meaning ?? "";
      if (!field.dataset.isEdited) field.value = String(value);
    }
  }

  /** @param {string} name @param {boolean} hasKeys */
  #createStepper(name, hasKeys) {
    const field = createHtml("input", { id: `param-${name}`, type: "number" });
    /** @param {number} value */
    const commitValue = (value) => {
      delete field.dataset.isEdited;
      field.valueAsNumber = Math.round(value);
      this.#onChange(name, Number.isNaN(value) ? undefined : field.valueAsNumber);
    };
    /** @param {string} sign @param {number} delta @param {string} keys */
    const createButton = (sign, delta, keys) => {
      const button = createHtml(
        "button",
        { "aria-label": `${name} ${sign} 1`, "aria-keyshortcuts": hasKeys ? keys : "" },
        [sign],
      );
      button.onclick = () => commitValue((field.valueAsNumber || 0) + delta);
      return button;
    };
    field.oninput = () => {
      field.dataset.isEdited = "true";
    };
    const commitEdit = () => field.dataset.isEdited && commitValue(field.valueAsNumber);
    field.onchange = field.onblur = commitEdit;
    field.onkeydown = ({ key }) => {
      if (key !== "Enter") return;
      commitEdit();
      // Keys are shortcuts again.
      field.blur();
    };
    return createHtml("span", { class: "stepper" }, [
      createHtml("label", { for: field.id }, [name]),
      createButton("−", -1, "-"),
      field,
      createButton("+", 1, "+ ="),
    ]);
  }
}
