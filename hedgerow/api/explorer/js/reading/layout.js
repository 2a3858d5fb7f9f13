// Chooses how high each node sits; the timeline has fixed how far along.
//
// The nodes start in rows, with no two boxes overlapping. Simulated annealing then untangles the
// edges, and refuses every move that makes an overlap. So labels never collide.

import { covers, cross, curve, overlap, pointOn } from "./geometry.js";

const MAX_MOVES = 6000;
const EFFORT = 100_000; // moves times nodes, since a move's work grows with the nodes
const HEAT = 12; // at the start, a move that costs this much is still often taken
const SLACK = 1.2; // times the least height, so that nodes can pass each other
const COST = { rise: 1.2, crowding: 3, crossing: 3, coveredPoint: 2.5 };
const SAMPLES = [0.15, 0.25, 0.35, 0.45, 0.55, 0.65, 0.75, 0.85, 0.93];

/**
 * Sets each node's `y`, and returns the height of the drawing, which is at least `minHeight`.
 * An edge is `{ from, to, importance }`. The same input always gives the same drawing.
 */
export function arrange(nodes, edges, box, minHeight) {
  const rows = stackInRows(nodes, box);
  const height = Math.max(minHeight, rows * box.height * SLACK);
  const range = height - box.height;
  anneal(nodes, edges, box, range);

  const ys = nodes.map((node) => node.y);
  const toCentre = (range - Math.min(...ys) - Math.max(...ys)) / 2;
  for (const node of nodes) node.y += toCentre + box.mark / 2;
  return height;
}

/** Puts each node in the first row that has room for it. Returns the number of rows. */
function stackInRows(nodes, box) {
  const lastX = [];
  for (const node of nodes.toSorted((a, b) => a.x - b.x)) {
    const free = lastX.findIndex((x) => node.x - x >= box.width);
    const row = free < 0 ? lastX.length : free;
    lastX[row] = node.x;
    node.y = row * box.height;
  }
  return lastX.length;
}

function anneal(nodes, edges, box, range) {
  const random = seededRandom();
  const blocker = (node) => nodes.find((other) => other !== node && overlap(node, other, box));
  const costOf = (moved) => moved.reduce((sum, node) => sum + cost(node, nodes, edges, box), 0);

  const moves = Math.min(MAX_MOVES, EFFORT / nodes.length);
  for (let move = 0; move < moves; move++) {
    const temperature = HEAT * (1 - move / moves) ** 3;
    const node = nodes[move % nodes.length];
    const y = Math.floor(random() * range);

    // Where another node is in the way, the two swap heights.
    const rival = nodes.find((other) => other !== node && overlap({ x: node.x, y }, other, box));
    const moved = rival ? [node, rival] : [node];
    const before = moved.map((each) => each.y);
    const place = (ys) => moved.forEach((each, index) => (each.y = ys[index]));

    const limit = costOf(moved) - temperature * Math.log(random());
    place(rival ? before.toReversed() : [y]);
    if (moved.some(blocker) || costOf(moved) > limit) place(before);
  }
}

/** The part of the drawing's untidiness that depends on where this node is. */
function cost(node, nodes, edges, box) {
  let total = 0;
  for (const other of nodes) {
    if (other === node) continue;
    const distance = ((node.x - other.x) / box.width) ** 2 + ((node.y - other.y) / box.height) ** 2;
    total += COST.crowding / distance;
  }
  for (const edge of edges) {
    const own = edge.from === node || edge.to === node;
    total += edge.importance * COST.coveredPoint * coveredPoints(edge, own ? nodes : [node], box);
    if (!own) continue;
    total += (edge.importance * COST.rise * Math.abs(edge.from.y - edge.to.y)) / box.height;
    for (const other of edges) {
      if (cross(edge, other)) total += edge.importance * other.importance * COST.crossing;
    }
  }
  return total;
}

/** How much of an edge runs through these nodes' boxes, other than those of its own ends. */
function coveredPoints({ from, to }, nodes, box) {
  const left = Math.min(from.x, to.x) - box.width;
  const right = Math.max(from.x, to.x) + box.width;
  const near = nodes.filter((n) => n !== from && n !== to && n.x > left && n.x < right);
  if (!near.length) return 0;
  const path = curve(from, to, box);
  const points = SAMPLES.map((t) => pointOn(path, t));
  return points.filter((point) => near.some((node) => covers(node, point, box))).length;
}

/** The Park–Miller generator, since Math.random takes no seed. */
function seededRandom() {
  let state = 1;
  return () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
}
