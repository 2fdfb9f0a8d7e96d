// Plots the objective and the bound of a run over time.

import { createSvg } from "./dom.js";

const [WIDTH, HEIGHT] = [440, 130];
const AREA = { left: 48, right: 350, top: 12, bottom: 106 };
/** The first values are far from the rest, so those that end within this fraction of the time are omitted. */
const WARM_UP_FRACTION = 0.1;
const LINE_HEIGHT = 14;

/** @param {Sample[]} samples Each holds until the next. The last is the present state. */
export function renderPlot(samples) {
  const last = samples[samples.length - 1];
  const shown = samples.filter(
    (_, index) => (samples[index + 1] ?? last).seconds >= WARM_UP_FRACTION * last.seconds,
  );
  const values = shown.flatMap(({ objective, bound }) => [objective ?? [], bound ?? []].flat());
  const [min, max] = [Math.min(...values), Math.max(...values)];
  const getX = (/** @type {number} */ seconds) =>
    AREA.left + (AREA.right - AREA.left) * (seconds / last.seconds);
  const getY = (/** @type {number} */ value) => {
    const fraction = min === max ? 0.5 : (value - min) / (max - min);
    return AREA.bottom - (AREA.bottom - AREA.top) * fraction;
  };

  /** @param {"objective" | "bound"} key @param {string} label @param {number | null} otherValue */
  const renderSeries = (key, label, otherValue) => {
    const value = last[key];
    if (value === null) return [];
    const steps = shown
      .filter((sample) => sample[key] !== null)
      .map((sample, index) => {
        const [x, y] = [getX(sample.seconds), getY(Number(sample[key]))];
        return index ? `H${x}V${y}` : `M${x} ${y}`;
      });
    // The labels move apart, so that they are legible where the lines meet.
    const isUpper = value === otherValue ? key === "bound" : value > (otherValue ?? value - 1);
    const y = getY(value) + (isUpper ? 0 : LINE_HEIGHT - 3);
    return createSvg("g", { class: key }, [
      createSvg("path", { d: steps.join("") }),
      createSvg("text", { x: AREA.right + 6, y }, [`${label} ${value}`]),
    ]);
  };
  const attributes = {
    viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
    role: "img",
    "aria-label": "The best score and the bound over time",
  };
  return createSvg(
    "svg",
    attributes,
    [
      createSvg("path", { d: `M${AREA.left} ${AREA.top - 6}V${AREA.bottom + 6}H${AREA.right}` }),
      createSvg("text", { x: AREA.left + 4, y: HEIGHT - 3 }, ["0 s"]),
      createSvg("text", { x: AREA.right - 16, y: HEIGHT - 3 }, [`${last.seconds.toFixed(1)} s`]),
      [...new Set([min, max])].map((value) =>
        createSvg("text", { x: AREA.left - 5, y: getY(value) + 4, "text-anchor": "end" }, [
          String(value),
        ]),
      ),
      renderSeries("bound", "bound", last.objective),
      renderSeries("objective", "best", last.bound),
    ].flat(),
  );
}
