// Placing boxes so that none overlaps another.

const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const STEP = 5;

/**
 * Give each `{x, y, width, height}`, with x and y from 0 to 1, the free `left` and `top` nearest
 * to its position. Earlier boxes choose first. If there is no room, boxes go below `height`.
 */
export function placeBoxes(boxes, width, height) {
  const [across, down] = ["x", "y"].map((axis) => stretch(boxes.map((box) => box[axis])));
  const placed = [];
  for (const box of boxes) {
    const room = Math.max(0, width - box.width);
    const wanted = { left: across(box.x) * room, top: down(box.y) * Math.max(0, height - box.height) };
    for (let turn = 0; ; turn++) {
      const reach = STEP * Math.sqrt(turn);
      const left = Math.min(room, Math.max(0, wanted.left + reach * Math.cos(turn * GOLDEN_ANGLE)));
      const top = Math.max(0, wanted.top + reach * Math.sin(turn * GOLDEN_ANGLE));
      if (placed.some((other) => overlaps(left, top, box, other))) continue;
      placed.push({ ...box, left, top });
      break;
    }
  }
  return placed;
}

function stretch(values) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  return (value) => (most > least ? (value - least) / (most - least) : 0.5);
}

function overlaps(left, top, box, other) {
  return left < other.left + other.width && other.left < left + box.width
    && top < other.top + other.height && other.top < top + box.height;
}
