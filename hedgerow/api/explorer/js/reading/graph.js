// Draws the papers along the years: links in SVG, and over them a button for each paper.

import { shortName, titleOf } from "../format.js";
import { button, html, svg } from "../ui/dom.js";
import { curve } from "./geometry.js";
import { arrange } from "./layout.js";
import { ends, mainLinks } from "./links.js";
import { LINK_KINDS, paperMark } from "./marks.js";
import { timeline } from "./timeline.js";

// In pixels. graph.css clips each label to its box.
const ROOMY = { width: 140, height: 88, mark: 38, titled: true };
const COMPACT = { width: 112, height: 54, mark: 30, titled: false };
const SMALLEST_MARK = 21;
const RING = 3; // around a selected mark
const AXIS_HEIGHT = 36;
const YEAR_WIDTH = 38;

export function paperGraph(list, { select, preview }) {
  const element = html("div", { class: "graph", role: "group", "aria-label": "Papers by year" });
  const shapes = new Map(); // the element of each paper and each link
  const main = mainLinks(list);
  let highlighted = [];
  let drawnWidth = 0;

  const selects = (...papers) => ({
    onclick: () => select(...papers),
    onpointerenter: () => preview(...papers),
    onpointerleave: () => preview(),
  });

  function draw() {
    const width = element.clientWidth;
    if (!width || width === drawnWidth) return;
    drawnWidth = width;
    element.replaceChildren(); // so that its height is the room on offer
    const room = element.clientHeight - AXIS_HEIGHT;
    const { box, bands, nodeOf, height } = plan(list.papers, [...main], width, room);
    const mostCited = Math.max(1, ...list.papers.map((paper) => paper.citations));

    for (const link of list.links) {
      const path = curve(nodeOf.get(link.source), nodeOf.get(link.target), box);
      shapes.set(link, linkShape(link, path, selects(link.source, link.target)));
      shapes.get(link).classList.toggle("minor", !main.has(link));
    }
    for (const paper of list.papers) {
      const fame = Math.sqrt(paper.citations / mostCited);
      shapes.set(paper, paperShape(paper, nodeOf.get(paper), box, fame, selects(paper)));
    }
    const weakestFirst = list.links.map((link) => shapes.get(link)).reverse();
    const onclick = ({ target }) => target.closest(".node, .link") || select();
    element.append(
      html(
        "div",
        { class: "canvas", style: px({ height: height + AXIS_HEIGHT }), onclick },
        yearBands(bands),
        svg("svg", { "aria-hidden": "true" }, weakestFirst),
        list.papers.map((paper) => shapes.get(paper)),
      ),
    );
    highlight(highlighted);
  }

  /** Brings out the papers, and the links that touch all of them, with those links' ends. */
  function highlight(papers) {
    highlighted = papers;
    const links = list.links.filter((link) => papers.every((paper) => ends(link).includes(paper)));
    const near = new Set([...papers, ...links, ...links.flatMap(ends)]);
    for (const [subject, shape] of shapes) {
      shape.classList.toggle("chosen", papers.includes(subject));
      shape.classList.toggle("near", papers.length > 0 && near.has(subject));
      shape.classList.toggle("far", papers.length > 0 && !near.has(subject));
    }
  }

  // Drawing may change the element's height, which is not allowed inside the observer's call.
  new ResizeObserver(() => requestAnimationFrame(draw)).observe(element);
  return { element, highlight };
}

function plan(papers, links, width, minHeight) {
  const box = width >= 520 && papers.length <= width / 36 ? ROOMY : COMPACT;
  const { bands, xOf } = timeline(papers, width, box.width / 2 + 8);
  const nodeOf = new Map(papers.map((paper) => [paper, { x: xOf.get(paper), y: 0 }]));
  const edges = links.map((link) => ({
    from: nodeOf.get(link.source),
    to: nodeOf.get(link.target),
    importance: link.inTree ? 1 : 0.3,
  }));
  const height = arrange([...nodeOf.values()], edges, box, minHeight);
  for (const node of nodeOf.values()) node.y += AXIS_HEIGHT;
  return { box, bands, nodeOf, height };
}

/** A year is left unnamed where it would run into the one before. */
function yearBands(bands) {
  let lastNamed = -Infinity;
  return bands.map(({ year, left, right }) => {
    const middle = (left + right) / 2;
    const fits = middle - lastNamed >= YEAR_WIDTH;
    if (fits) lastNamed = middle;
    const style = px({ left, width: right - left });
    return html("div", { class: "band", style }, fits && html("span", {}, year ?? "n.d."));
  });
}

function linkShape(link, [start, ...rest], listeners) {
  const d = `M${start.x},${start.y} C${rest.map(({ x, y }) => `${x},${y}`).join(" ")}`;
  return svg(
    "g",
    { class: link.inTree ? "link in-tree" : "link", "data-kind": link.kind, ...listeners },
    svg(
      "title",
      {},
      `${LINK_KINDS[link.kind]}: ${shortName(link.source)} – ${shortName(link.target)}`,
    ),
    svg("path", { class: "reach", d }),
    svg("path", { class: "line", d }),
  );
}

function paperShape(paper, { x, y }, box, fame, { onclick, ...listeners }) {
  const diameter = SMALLEST_MARK + fame * (box.mark - 2 * RING - SMALLEST_MARK);
  const { width, height } = box;
  return button(
    [
      paperMark(paper, px({ width: diameter, marginBlock: (box.mark - diameter) / 2 })),
      html("span", { class: "name" }, shortName(paper)),
      box.titled && html("span", { class: "caption" }, titleOf(paper)),
    ],
    onclick,
    {
      class: "node",
      title: titleOf(paper),
      tabindex: -1, // the list offers the same papers to the keyboard
      style: px({ left: x - width / 2, top: y - box.mark / 2, width, height }),
      ...listeners,
    },
  );
}

function px(lengths) {
  return Object.fromEntries(Object.entries(lengths).map(([name, value]) => [name, `${value}px`]));
}
