// What the panel says of the selection: a paper, a link, or else the list as a whole.

import { authorLine, count, decimal, dotted, shortName, titleOf } from "../format.js";
import { addTo, currentRoute, navigate, removeFrom } from "../route.js";
import { button, externalLink, html } from "../ui/dom.js";
import { bar, tags } from "../ui/widgets.js";
import { ends, linksOf } from "./links.js";
import { LINK_KINDS, linkMark, paperMark, ROLES } from "./marks.js";

export function details(list, selection, select) {
  if (!selection.length) return html("div", {}, aboutList(list, select));
  const link = list.links.find((each) => ends(each).every((paper) => selection.includes(paper)));
  return html(
    "div",
    {},
    button("×", () => select(), { class: "close", "aria-label": "Close the details" }),
    link ? aboutLink(link, select) : aboutPaper(selection[0], list.links, select),
  );
}

function aboutList({ papers, links, cost, optimal, lowerBound }, select) {
  const keywords = new Set(papers.flatMap((paper) => paper.covers));
  const inTree = papers.filter((paper) => paper.role !== "RELATED");
  const bridges = papers.filter((paper) => paper.role === "BRIDGE");
  const group = (heading, members) => [
    html("h4", {}, heading),
    members.map((paper) => paperButton(paper, select)),
  ];
  return [
    html("h3", {}, "How this list fits together"),
    html(
      "p",
      {},
      `The tree has ${count(inTree.length, "paper")} and `,
      `${count(links.filter((link) => link.inTree).length, "link")}. It costs ${decimal(cost)}, `,
      optimal ? "and no tree is cheaper." : `and no tree costs less than ${decimal(lowerBound)}.`,
    ),
    html("p", { class: "quiet" }, "Select a paper for its abstract, or a link for its reason."),
    [...keywords].map((keyword) =>
      group(
        `Covers “${keyword}”`,
        inTree.filter((paper) => paper.covers.includes(keyword)),
      ),
    ),
    bridges.length > 0 && group("Bridges between them", bridges),
  ];
}

function aboutPaper(paper, links, select) {
  const { name, meaning } = ROLES[paper.role];
  const own = linksOf(paper, links);
  return [
    html(
      "p",
      { class: "kicker", title: meaning },
      paperMark({ role: paper.role }),
      `${name} paper`,
    ),
    html("h3", {}, titleOf(paper)),
    html("p", {}, authorLine(paper, 12)),
    html("p", { class: "quiet" }, dotted(paper.year, count(paper.citations, "citation"), paper.id)),
    paper.covers.length > 0 ? tags(paper.covers) : html("p", { class: "quiet" }, meaning),
    paperActions(paper),
    html("h4", {}, "Abstract"),
    html("p", { class: "abstract" }, paper.abstract || "None was loaded."),
    own.length > 0 && html("h4", {}, "Links on this list"),
    own.map((link) => linkButton(link, paper, select)),
  ];
}

function paperActions({ id, url, doi }) {
  const { params } = currentRoute();
  const otherPins = params.getAll("pin").filter((other) => other !== id);
  const drop = () =>
    navigate({ drop: [...params.getAll("drop"), id], pin: otherPins, select: null });
  return html(
    "div",
    { class: "actions" },
    params.has("pin", id)
      ? button("Unpin", () => removeFrom("pin", id))
      : button("Pin", () => addTo("pin", id), { title: "Keep it on the list" }),
    button("Drop", drop, { title: "Find a list without it" }),
    externalLink(url, "Open ↗", { class: "button" }),
    doi && externalLink(`https://doi.org/${encodeURIComponent(doi)}`, "DOI ↗", { class: "button" }),
  );
}

function aboutLink(link, select) {
  const { source, target, yearsApart } = link;
  const cites = link.kind === "CITATION";
  const shared = (texts) => (texts.length ? tags(texts) : html("p", { class: "quiet" }, "None"));
  return [
    html("p", { class: "kicker" }, linkMark(link), LINK_KINDS[link.kind]),
    html(
      "h3",
      {},
      `${shortName(source)} ${cites ? "cites" : "is related to"} ${shortName(target)}`,
    ),
    html(
      "p",
      {},
      !cites && "Neither cites the other: Hedgerow predicted this link. ",
      link.inTree ? "It is part of the tree." : "It is outside the tree.",
    ),
    [source, target].map((paper) => paperButton(paper, select)),
    html("h4", {}, "Strength"),
    bar(link.weight, decimal(link.weight)),
    html("h4", {}, "Shared authors"),
    shared(link.sharedAuthors),
    html("h4", {}, "Shared keywords"),
    shared(link.sharedKeywords),
    yearsApart !== null && [
      html("h4", {}, "Published"),
      html("p", {}, yearsApart ? `${count(yearsApart, "year")} apart` : "In the same year"),
    ],
  ];
}

function paperButton(paper, select) {
  return entry(paperMark(paper), shortName(paper), titleOf(paper), () => select(paper));
}

function linkButton(link, paper, select) {
  const [other, verb] = link.source === paper ? [link.target, "Cites"] : [link.source, "Cited by"];
  const heading = `${link.kind === "CITATION" ? verb : "Predicted link to"} ${shortName(other)}`;
  return entry(linkMark(link), heading, titleOf(other), () => select(paper, other));
}

function entry(mark, heading, text, onclick) {
  const lines = [html("span", { class: "title" }, heading), html("span", { class: "quiet" }, text)];
  return button([mark, html("span", { class: "lines" }, lines)], onclick, { class: "entry" });
}
