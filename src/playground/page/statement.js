// Shows the puzzle in words, which the library provides.

import { createHtml, getElement, setText } from "./dom.js";
import { renderSwatch } from "./shapes.js";

/** A rule in words, or as it was written if it has no wording. @param {Statement} statement */
export const renderStatement = ({ code, sentence }) =>
  sentence
    ? createHtml("span", { class: "statement", title: code }, [sentence])
    : createHtml("code", { class: "statement" }, [code]);

/** @param {string} title */
export function showTitle(title) {
  setText("title", title);
  document.title = `${title} · Queenside`;
}

/** @param {Scene | undefined} scene */
export function showStatement(scene) {
  getElement("statement").hidden = !scene;
  setText("about", scene?.description.about ?? "");
  if (!scene) return;
  const { objective, setup, rules, params } = scene.description;
  const { pieces, blocked } = scene.givens;
  const marks = [
    ...(pieces.flat().length ? ["A piece in a blue frame is given."] : []),
    ...(blocked.length ? ["A gray cross marks a square that stays empty."] : []),
  ];
  const items = [...setup, ...rules.map(renderStatement), ...marks];
  getElement("aim").replaceChildren(...(objective ? [renderStatement(objective)] : []));
  getElement("rules").replaceChildren(...items.map((item) => createHtml("li", {}, [item])));
  getElement("legend").replaceChildren(
    ...(scene.drawing && scene.kinds.length > 1 ? scene.kinds : []).map((name, kind) =>
      createHtml("span", {}, [renderSwatch(scene, kind), ` ${name}`]),
    ),
  );
  getElement("parameters").replaceChildren(
    ...params.map(({ name, value, meaning }) =>
      createHtml("li", {}, [createHtml("b", {}, [`${name} = ${value}`]), ` is ${meaning}.`]),
    ),
  );
}
