// What one cell's cache should hold.

import { count, number, percent, size } from "./format.js";
import { bindForm, fillForm } from "./route.js";
import { html, svg } from "./ui/dom.js";
import { createLoader } from "./ui/loader.js";
import { bar, card, figures, itemTitle, message, notice, sheet, table } from "./ui/widgets.js";

const MAX_ROWS = 200;

const CELLS = `query Cells { cells(first: 1000) { items { id users } } }`;

// A query's cost counts each field once for each unit of capacity, so this one asks for few.
const PLAN = `
  query Plan($cell: String!, $capacity: Int!, $unit: CapacityUnit!) {
    cachePlan(cell: $cell, capacity: $capacity, unit: $unit) {
      knownCell
      expectedHitRatio
      items { id title size share }
    }
  }`;

export function cacheView(section) {
  const form = section.querySelector("form");
  const load = createLoader(section);
  bindForm(form);

  return (params) =>
    load(async (ask) => {
      const { cells } = await ask(CELLS);
      offerCells(form.elements.cell, cells.items, params.get("cell"));
      const { cell, capacity, unit } = fillForm(form, params);
      if (!cell) {
        return message("There are no cells", "Load users or interactions that have a cell column.");
      }
      const { cachePlan } = await ask(PLAN, { cell, capacity: Number(capacity), unit });
      return answer(cell, cachePlan);
    });
}

function offerCells(select, cells, wanted) {
  const options = cells.map(({ id, users }) => new Option(`${id} (${count(users, "user")})`, id));
  if (wanted && !cells.some(({ id }) => id === wanted)) options.push(new Option(wanted, wanted));
  select.replaceChildren(...options);
}

function answer(cell, { knownCell, expectedHitRatio, items }) {
  if (!items.length) {
    return message("Nothing fits", "Raise the capacity. To count megabytes, items need a size.");
  }
  const bytes = items.reduce((sum, item) => sum + (item.size ?? 0), 0);
  return sheet(
    `Cache plan for cell ${cell}`,
    "What to hold, the most valuable first",
    !knownCell && notice("No user or event names this cell, so the plan follows overall demand."),
    figures({
      "Expected hit ratio": percent(expectedHitRatio),
      Items: number(items.length),
      ...(bytes > 0 && { Size: size(bytes) }),
    }),
    html("div", { class: "columns" }, itemTable(items, bytes > 0), hitCurve(items)),
  );
}

function itemTable(items, sized) {
  const most = items.reduce((share, item) => Math.max(share, item.share), 0);
  const share = (item) => bar(item.share / most, percent(item.share, 2));
  const columns = [
    { heading: "#", cell: (_, index) => index + 1 },
    { heading: "Item", cell: itemTitle },
    sized && { heading: "Size", numeric: true, cell: (item) => item.size && size(item.size) },
    { heading: "Share of requests", numeric: true, cell: share },
  ];
  return html(
    "div",
    { class: "card" },
    table(columns.filter(Boolean), items.slice(0, MAX_ROWS)),
    items.length > MAX_ROWS && html("footer", {}, `And ${number(items.length - MAX_ROWS)} more.`),
  );
}

/** The share of requests that the first n items serve, against n. */
function hitCurve(items) {
  let total = 0;
  const served = items.map((item) => (total += item.share));
  const points = served.map((share, index) => `${index + 1},${1 - (share / total || 0)}`);
  const line = `M0,1 L${points.join(" ")}`;
  return card(
    "Hit ratio as the cache fills",
    html(
      "div",
      { class: "curve" },
      html("span", {}, percent(total)),
      svg(
        "svg",
        { viewBox: `0 0 ${items.length} 1`, preserveAspectRatio: "none", "aria-hidden": "true" },
        svg("path", { class: "area", d: `${line} V1 Z` }),
        svg("path", { class: "line", d: line }),
      ),
      html("span", {}, "0"),
      html("span", {}, count(items.length, "item")),
    ),
  );
}
