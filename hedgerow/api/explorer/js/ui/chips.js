// The values of a list in the URL, each with a button that removes it.

import { request } from "../api.js";
import { titleOf } from "../format.js";
import { removeFrom } from "../route.js";
import { button, html } from "./dom.js";

const TITLES = `
  query Titles($ids: [String!]!, $count: Int!) {
    items(filter: { allow: $ids }, first: $count) { items { id title } }
  }`;

const titles = new Map();

export function showChips(container, params, name, label = (value) => value) {
  container.replaceChildren(...params.getAll(name).map((value) => chip(name, value, label(value))));
}

/** For a list of item ids, which are shown until their titles arrive. */
export function showItemChips(container, params, name, prefix = "") {
  const label = (id) => prefix + (titles.get(id) ?? id);
  showChips(container, params, name, label);

  const ids = params.getAll(name).filter((id) => !titles.has(id));
  if (!ids.length) return;
  request(TITLES, { ids, count: ids.length }).then(
    ({ items }) => {
      for (const item of items.items) titles.set(item.id, titleOf(item));
      for (const shown of [...container.children]) {
        shown.replaceWith(chip(name, shown.dataset.value, label(shown.dataset.value)));
      }
    },
    () => {}, // the view's own request meets the same error, and shows it
  );
}

function chip(name, value, label) {
  function remove({ target }) {
    target.closest("section").querySelector(".answer").focus(); // this button is about to go
    removeFrom(name, value);
  }
  return html(
    "span",
    { class: "chip", title: label, "data-value": value },
    html("span", {}, label),
    button("×", remove, { "aria-label": `Remove ${label}` }),
  );
}
