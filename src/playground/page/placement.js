// Operations on placements, which are immutable.

/** @param {Square} a @param {Square} b */
export const isSameSquare = (a, b) => a[0] === b[0] && a[1] === b[1];

/** @param {Square[]} squares @param {Square} square */
export const includesSquare = (squares, square) =>
  squares.some((other) => isSameSquare(other, square));

/** @param {Scene} scene @returns {Placement} */
export const createEmptyPlacement = (scene) =>
  Array.from({ length: scene.kinds.length || 1 }, () => []);

/** @param {Placement} placement @param {Square} square */
export const removeSquare = (placement, square) =>
  placement.map((squares) => squares.filter((other) => !isSameSquare(other, square)));

/** @param {Placement} placement @param {Square} square @param {number} kind */
export const addSquare = (placement, square, kind) =>
  placement.map((squares, index) => (index === kind ? [...squares, square] : squares));
