// The drift measures against the number of sources counted, with alarms and rebuilds.

import { h, svg } from "./dom.js";
import { number, percent } from "./format.js";

const MEASURES = {
  share_shift: "Shift in domain shares",
  unassigned_share: "Unassigned on arrival",
  similarity_fall: "Fall in similarity",
  rising_terms: "Rise of a term",
};
const HUES = [255, 30, 320, 160];
const DASHES = ["none", "none", "7 4", "2 4"];

/** The lines stretch to any width, and the labels, being HTML, keep their size. Only an alarm that `isOpen` is coloured. */
export function driftChart({ series, rebuilds, measures }, isOpen) {
  const [first, last] = [series[0], series.at(-1)];
  const names = Object.keys(MEASURES);
  const highest = Math.max(...series.flatMap((point) => names.map((name) => point[name])));
  const top = Math.max(0.2, Math.ceil(highest * 5) / 5);
  const x = (sources) => (100 * (sources - first.sources)) / (last.sources - first.sources || 1);
  const y = (value) => 100 * (1 - value / top);
  const levels = [top, top / 2, 0];
  const marks = rebuilds.filter(({ sources }) => sources >= first.sources);

  const lastPast = isOpen ? series.findLastIndex((point) => !point.drifting) : series.length;
  const alarms = series.map((point, at) => {
    const from = x(series[at - 1]?.sources ?? point.sources);
    return point.drifting && svg(at > lastPast ? "rect.alarm" : "rect.past", { x: from, width: x(point.sources) - from, y: 0, height: 100 });
  });
  const stroke = (at) => ({ "--hue": HUES[at], "stroke-dasharray": DASHES[at] });
  const plot = svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": "The drift measures over time. Their values follow: the latest, or during an alarm those that raised it." },
    alarms,
    levels.map((level) => svg("line.grid", { x1: 0, x2: 100, y1: y(level), y2: y(level) })),
    marks.map(({ sources }) => Math.min(100, x(sources))).map((at) => svg("line.rebuild", { x1: at, x2: at, y1: 0, y2: 100 })),
    names.map((name, at) => svg("polyline.tinted",
      { ...stroke(at), points: series.map((point) => `${x(point.sources)},${y(point[name])}`).join(" ") })));

  const key = (mark, ...text) => h("li", svg("svg", { viewBox: "0 0 20 12", "aria-hidden": "true" }, mark), text);
  return h("figure.chart",
    h("div.levels", levels.map((level) => h("span", percent(level)))),
    plot,
    h("div.span", h("span", number(first.sources)), h("span", "sources counted"), h("span", number(last.sources))),
    h("ul.legend",
      names.map((name, at) =>
        key(svg("polyline.tinted", { ...stroke(at), points: "1,6 19,6" }), MEASURES[name], h("b", percent(measures.find((measure) => measure.name === name).value)))),
      isOpen && key(svg("rect.alarm", { width: 20, height: 12 }), "Alarm"),
      alarms.slice(0, lastPast + 1).some(Boolean) && key(svg("rect.past", { width: 20, height: 12 }), "Past alarm"),
      marks.length > 0 && key(svg("line.rebuild", { x1: 10, x2: 10, y1: 0, y2: 12 }), "Rebuild")));
}
