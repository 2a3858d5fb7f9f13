// Recommendations for a user, for some liked items, or for both.

import { request } from "./api.js";
import { count, decimal, dotted, titleOf } from "./format.js";
import { addTo, bindForm, fillForm } from "./route.js";
import { showItemChips } from "./ui/chips.js";
import { combobox } from "./ui/combobox.js";
import { button, html } from "./ui/dom.js";
import { createLoader, failure } from "./ui/loader.js";
import { bar, card, itemTitle, message, notice, sheet } from "./ui/widgets.js";

const RECOMMEND = `
  query Recommend($user: String, $items: [String!], $after: String) {
    recommend(user: $user, items: $items, first: 10, after: $after) {
      items { id kind title url year categories score because { id title } }
      pageInfo { hasNextPage endCursor }
      strategy
      modelVersion
    }
  }`;

const HISTORY = `
  query History($user: String!) {
    user(id: $user) {
      cell
      interactionCount
      interactions(first: 12) { items { item { id title url } value } }
    }
  }`;

const SEARCH = `
  query Search($text: String!) {
    items(search: $text, first: 8) { items { id kind title } }
  }`;

const STRATEGIES = {
  HISTORY: "Ranked from the user’s history",
  ITEMS: "Ranked from the liked items",
  CONTENT: "Ranked by content, as these items are newer than the model",
  POPULAR_IN_CELL: "Ranked by demand in the user’s cell",
  POPULAR: "Ranked by demand. Enter a user or like an item to make it personal",
};

export function recommendationsView(section) {
  const form = section.querySelector("form");
  const load = createLoader(section);
  bindForm(form);
  combobox(section.querySelector("#item"), { suggest, onPick: (id) => addTo("like", id) });

  return (params) => {
    const variables = { user: fillForm(form, params).user || null, items: params.getAll("like") };
    showItemChips(section.querySelector("#liked"), params, "like");
    load(async (ask) => {
      const [{ recommend }, history] = await Promise.all([
        ask(RECOMMEND, variables),
        variables.user && ask(HISTORY, { user: variables.user }),
      ]);
      const pageAfter = async (after) => (await ask(RECOMMEND, { ...variables, after })).recommend;
      return answer(recommend, variables.user, history?.user, pageAfter);
    });
  };
}

async function suggest(text, signal) {
  const { items } = await request(SEARCH, { text }, signal);
  return items.items.map((item) => ({ value: item.id, label: titleOf(item), hint: item.kind }));
}

function answer(ranking, userId, user, pageAfter) {
  if (!ranking.items.length) {
    return message("Nothing is left to recommend", "Every item of this kind has been seen.");
  }
  const unpersonal = ranking.strategy.startsWith("POPULAR") ? "Popular now" : "You may also like";
  return sheet(
    user ? `For user ${userId}` : unpersonal,
    dotted(STRATEGIES[ranking.strategy], `Model version ${ranking.modelVersion}`),
    userId && !user && notice(`There is no user “${userId}” yet.`),
    html("div", { class: "columns" }, pagedList(ranking, pageAfter), user && historyCard(user)),
  );
}

function pagedList(firstPage, pageAfter) {
  const list = html("ol", { class: "ranking" });
  const footer = html("footer", { tabindex: -1 });

  function append({ items, pageInfo }) {
    list.append(...items.map((item) => row(item, firstPage.items[0].score)));
    const more = button("Show more", () => fetchPage(pageInfo.endCursor));
    footer.replaceChildren(pageInfo.hasNextPage ? more : "That is all.");
  }

  function fetchPage(cursor) {
    footer.focus();
    footer.replaceChildren("Loading…");
    pageAfter(cursor).then(append, (error) => {
      footer.replaceChildren(failure(error, () => fetchPage(cursor)));
    });
  }

  append(firstPage);
  return html("div", { class: "card" }, list, footer);
}

function row(item, bestScore) {
  const reasons = item.because.map((reason, index) => [
    index > 0 && " · ",
    html("cite", {}, titleOf(reason)),
  ]);
  return html(
    "li",
    {},
    html(
      "div",
      {},
      itemTitle(item),
      html("p", { class: "quiet" }, dotted(item.kind, item.year, item.categories.join(", "))),
      reasons.length > 0 && html("p", { class: "because" }, "Because of ", reasons),
    ),
    bar(item.score / bestScore, decimal(item.score)),
    button("Like", () => addTo("like", item.id), { "aria-label": `Like ${titleOf(item)}` }),
  );
}

function historyCard({ cell, interactionCount, interactions }) {
  const entry = ({ item, value }) =>
    html(
      "li",
      {},
      itemTitle(item),
      value !== null && html("span", { class: "quiet" }, `★ ${value}`),
    );
  return card(
    "Latest in the history",
    html("p", { class: "quiet" }, dotted(count(interactionCount, "event"), cell && `cell ${cell}`)),
    html("ul", { class: "history" }, interactions.items.map(entry)),
  );
}
