// Shapes in the graph. A node is the `{ x, y }` of its mark's centre. Its mark and its label lie
// in a `box` of `{ width, height, mark }`, with the mark at the top.

export function overlap(a, b, box) {
  return Math.abs(a.x - b.x) < box.width && Math.abs(a.y - b.y) < box.height;
}

export function covers(node, point, box) {
  const below = point.y - node.y + box.mark / 2;
  return Math.abs(point.x - node.x) < box.width / 2 && below > 0 && below < box.height;
}

/** The four points of a Bézier curve, which leaves the upper node sideways to miss its label. */
export function curve(a, b, box) {
  const [upper, lower] = a.y < b.y ? [a, b] : [b, a];
  const across = lower.x - upper.x;
  const steepness = Math.min(1, (lower.y - upper.y) / box.height);
  const reach = Math.max(Math.abs(across) / 2, box.width * 0.85 * steepness);
  const side = Math.sign(across);
  const arrival = Math.abs(across) > box.width ? { x: lower.x - across / 2, y: lower.y } : lower;
  return [upper, { x: upper.x + side * reach, y: upper.y }, arrival, lower];
}

export function pointOn([a, b, c, d], t) {
  const s = 1 - t;
  const along = (axis) =>
    s * s * s * a[axis] + 3 * s * s * t * b[axis] + 3 * s * t * t * c[axis] + t * t * t * d[axis];
  return { x: along("x"), y: along("y") };
}

/** Whether two edges would cross if they were straight. Those that share a node do not. */
export function cross({ from: a, to: b }, { from: c, to: d }) {
  return turn(a, b, c) * turn(a, b, d) < 0 && turn(c, d, a) * turn(c, d, b) < 0;
}

const turn = (a, b, c) => (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
