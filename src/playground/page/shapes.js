// Renders placements as SVG elements, which reuse the library's board and piece symbols.

import { createSvg } from "./dom.js";
import { includesSquare } from "./placement.js";

/** The side of a square, in SVG user units. */
export const CELL = 100;
/** The maximum board sides at which step numbers and piece symbols are drawn. */
const MAX_NUMBERED_SIDE = 31;
const MAX_DETAILED_SIDE = 150;

/** @param {Scene} scene @param {Square} square */
export const getCorner = (scene, [col, row]) => ({
  x: (col - 1) * CELL,
  y: (scene.rows - row) * CELL,
});

/** @param {Scene} scene @param {Square} square */
function getCenter(scene, square) {
  const { x, y } = getCorner(scene, square);
  return `${x + CELL / 2} ${y + CELL / 2}`;
}

/** @param {Scene} scene @param {Square} square @param {string} className @param {SVGElement[]} shapes */
export function placeOnSquare(scene, square, className, shapes) {
  const { x, y } = getCorner(scene, square);
  return createSvg("g", { class: className, transform: `translate(${x} ${y})` }, shapes);
}

export const createCircle = (label = "") => [
  createSvg("circle", { cx: 50, cy: 50, r: 27 }),
  createSvg("text", { x: 50, y: 60 }, [label]),
];
export const createOutline = () => createSvg("rect", { x: 5, y: 5, width: 90, height: 90, rx: 8 });

/** @param {Scene} scene @param {number} kind */
export const createSymbol = (scene, kind) =>
  scene.kinds.length ? [createSvg("use", { href: `#kind${kind}` })] : createCircle();

/** @param {Scene} scene @param {Placement} placement */
function renderDots(scene, placement) {
  const width = Math.max(0.8 * CELL, scene.cols / 2, scene.rows / 2);
  return placement.map((squares, kind) => {
    const points = squares.map((square) => `M${getCenter(scene, square)}h0`);
    const fill = document.querySelector(`#kind${kind} [fill]`)?.getAttribute("fill");
    const stroke = placement.length > 1 && fill ? fill : "#1c1c1c";
    return createSvg("path", { class: "dots", d: points.join(""), stroke, "stroke-width": width });
  });
}

/** @param {Scene} scene @param {BoardState} state @returns {SVGElement[]} */
export function renderContents(scene, { placement, isSolution, conflicting = [] }) {
  const side = Math.max(scene.cols, scene.rows);
  const getConflictClass = (/** @type {Square} */ square) =>
    includesSquare(conflicting, square) ? "conflicting" : "";
  if (scene.kinds.length && side > MAX_DETAILED_SIDE) return renderDots(scene, placement);
  if (scene.kinds.length) {
    return placement.flatMap((squares, kind) =>
      squares.map((square) =>
        placeOnSquare(
          scene,
          square,
          `piece ${getConflictClass(square)}`,
          createSymbol(scene, kind),
        ),
      ),
    );
  }
  const [path] = placement;
  const pathData = path
    .map((square, step) => (step ? "L" : "M") + getCenter(scene, square))
    .join("");
  const stepMarkers = (side > MAX_NUMBERED_SIDE ? [] : path).map((square, step) => {
    const end = step === path.length - 1 ? "last" : step ? "" : "first";
    return placeOnSquare(
      scene,
      square,
      `tour-step ${end} ${getConflictClass(square)}`,
      createCircle(String(step + 1)),
    );
  });
  return [
    createSvg("path", { class: "tour", d: pathData + (isSolution && scene.closed ? "z" : "") }),
    ...stepMarkers,
  ];
}

/** @param {Scene} scene @param {SVGElement[]} shapes */
function placeOnBoard(scene, shapes) {
  const viewBox = `0 0 ${scene.cols * CELL} ${scene.rows * CELL}`;
  return createSvg("svg", { viewBox }, [
    createSvg("use", { href: "#board" }),
    createSvg("g", { class: "contents" }, shapes),
    createSvg("use", { href: "#clues" }),
  ]);
}

/** Renders a solution as a standalone SVG element. @param {Scene} scene @param {Placement} placement */
export const renderSolution = (scene, placement) =>
  placeOnBoard(scene, renderContents(scene, { placement, isSolution: true }));

/** Renders a thumbnail, with dots if there is one kind of piece. @param {Scene} scene @param {Placement} placement */
export const renderThumbnail = (scene, placement) =>
  scene.kinds.length === 1
    ? placeOnBoard(scene, renderDots(scene, placement))
    : renderSolution(scene, placement);

/** The symbol of a kind, as an icon for use in text. @param {Scene} scene @param {number} kind */
export const renderSwatch = (scene, kind) =>
  createSvg(
    "svg",
    { class: "swatch", viewBox: `0 0 ${CELL} ${CELL}`, "aria-hidden": "true" },
    createSymbol(scene, kind),
  );

/** Renders what the puzzle gives: pieces, blocked squares and the names of regions. @param {Scene} scene */
export function renderGivens(scene) {
  if (!scene.drawing || Math.max(scene.cols, scene.rows) > MAX_DETAILED_SIDE) return [];
  const { pieces, blocked } = scene.givens;
  return [
    ...pieces.flatMap((squares, kind) =>
      squares.map((square) =>
        placeOnSquare(scene, square, "given", [createOutline(), ...createSymbol(scene, kind)]),
      ),
    ),
    ...blocked.map((square) =>
      placeOnSquare(scene, square, "blocked", [
        createSvg("path", { d: "M35 35l30 30m0-30l-30 30" }),
      ]),
    ),
    ...scene.drawing.region_labels.map(([name, square]) =>
      placeOnSquare(scene, square, "region-label", [createSvg("text", { x: 14, y: 92 }, [name])]),
    ),
  ];
}

/** The library's image of the empty board. @param {Scene} scene */
export const parseEmptyBoard = (scene) =>
  new DOMParser().parseFromString(scene.drawing?.svg ?? "<svg/>", "image/svg+xml");
