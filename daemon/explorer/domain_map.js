// The domains as discs: area for size, and nearness for similarity.

import { h, setChildren, svg } from "./dom.js";
import { count, number } from "./format.js";
import { hueOf } from "./links.js";
import { placeBoxes } from "./map_layout.js";
import { note } from "./parts.js";

const PIXELS_PER_DOMAIN = 24;
const LINES_PER_DOMAIN = 2;
const SMALLEST_RADIUS = 5;
const EMPTY_RADIUS = 9;
const RADIUS_FOR_A_NUMBER = 20;

/** Takes the domains, the largest first, and draws as many as can be read at this width. */
export function domainMap(all) {
  const plane = h("div.map");
  const caption = note();
  let drawnAt = 0;

  function draw(width) {
    const domains = all.slice(0, Math.round(width / PIXELS_PER_DOMAIN));
    const radius = Math.min(62, width / 8, Math.max(30, width / 4.5 / Math.sqrt(domains.length)));
    const radii = domains.map(({ size }) =>
      (size ? Math.max(SMALLEST_RADIUS, radius * Math.sqrt(size / domains[0].size)) : EMPTY_RADIUS));
    const nodes = domains.map((domain, at) => node(domain, radii[at], (isOn) => highlight(domain, isOn)));
    setChildren(plane, nodes);

    const boxes = nodes.map((element, at) =>
      ({ ...domains[at], element, radius: radii[at], width: element.offsetWidth + 1, height: element.offsetHeight + 1 }));
    const area = boxes.reduce((sum, box) => sum + box.width * box.height, 0);
    const placed = placeBoxes(boxes, width, Math.max(Math.min(500, 170 * boxes.length), (1.9 * area) / width));
    for (const { element, left, top } of placed) Object.assign(element.style, { left: `${left}px`, top: `${top}px` });
    plane.style.height = `${Math.max(...placed.map((box) => box.top + box.height))}px`;
    plane.prepend(svg("svg", { "aria-hidden": "true" }, lines(placed)));

    function highlight({ id, neighbours }, isOn) {
      const near = new Set([id, ...neighbours.slice(0, LINES_PER_DOMAIN).map((other) => other.id)]);
      for (const box of placed) box.element.classList.toggle("far", isOn && !near.has(box.id));
    }
    caption.textContent = [
      domains.length < all.length ? `The ${domains.length} largest of ${number(all.length)} are drawn.` : "",
      "Area shows sources, and similar domains lie close. Lines join each to its two nearest.",
      domains.some(({ size }) => !size) ? "A dashed ring is a declared domain with no source." : "",
    ].join(" ");
  }

  // Drawing changes the height, which an observer may not do until the next frame.
  new ResizeObserver(() => requestAnimationFrame(() => {
    if (plane.clientWidth && plane.clientWidth !== drawnAt) draw((drawnAt = plane.clientWidth));
  })).observe(plane);
  return [plane, caption];
}

function node({ id, label, size }, radius, highlight) {
  const [on, off] = [() => highlight(true), () => highlight(false)];
  const name = `${label}, ${count(size, "source")}`;
  return h("a.tinted",
    { href: `#/domains/${id}`, title: name, "aria-label": name, ...hueOf(id), mouseenter: on, focus: on, mouseleave: off, blur: off },
    h(size ? "span.disc" : "span.disc.empty", { "--radius": `${radius}px` }, radius >= RADIUS_FOR_A_NUMBER && compact(size)),
    h("bdi", label));
}

const compact = (size) => size.toLocaleString("en", { notation: "compact" });

function lines(placed) {
  const centres = new Map(placed.map((box) => [box.id, [box.left + box.width / 2, box.top + box.radius + 4]]));
  const pairs = new Map(placed.flatMap(({ id, neighbours }) =>
    neighbours.slice(0, LINES_PER_DOMAIN).filter((other) => centres.has(other.id))
      .map((other) => [[id, other.id].sort().join(), [id, other.id, other.similarity]])));
  return [...pairs.values()].map(([one, other, similarity]) => {
    const [[x1, y1], [x2, y2]] = [centres.get(one), centres.get(other)];
    return svg("line", { x1, y1, x2, y2, "stroke-width": 1 + 6 * similarity });
  });
}
