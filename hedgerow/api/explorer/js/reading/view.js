// Reading lists: turns the URL into a request, and its answer into a page.

import { request } from "../api.js";
import { count } from "../format.js";
import { addTo, bindForm, fillForm, navigate } from "../route.js";
import { showChips, showItemChips } from "../ui/chips.js";
import { combobox } from "../ui/combobox.js";
import { button } from "../ui/dom.js";
import { createLoader } from "../ui/loader.js";
import { message } from "../ui/widgets.js";
import { unmatchedNotices } from "./notices.js";
import { workspace } from "./workspace.js";

// The files come with the list, since a second search could meet its deadline at another tree.
const READING_LIST = `
  query ReadingList(
    $keywords: [String!]!, $include: [String!], $exclude: [String!], $size: Int!,
    $fromYear: Int, $toYear: Int, $objective: Objective!, $user: String
  ) {
    readingList(
      keywords: $keywords, include: $include, exclude: $exclude, size: $size,
      fromYear: $fromYear, toYear: $toYear, objective: $objective, user: $user
    ) {
      papers { id title year authors abstract url doi citations role covers }
      links { source target kind weight inTree sharedAuthors sharedKeywords yearsApart }
      unmatched { keyword suggestions }
      cost
      optimal
      lowerBound
      connected
      bibtex: export(format: BIBTEX)
      ris: export(format: RIS)
      csv: export(format: CSV)
    }
  }`;

const KEYWORDS = `
  query Keywords($prefix: String!) {
    keywords(prefix: $prefix, first: 8) { text papers }
  }`;

export function readingView(section) {
  const form = section.querySelector("form");
  const load = createLoader(section);
  bindForm(form);
  combobox(section.querySelector("#keyword"), { suggest, onPick: addKeyword, freeText: true });

  return (params) => {
    const variables = variablesOf(params, fillForm(form, params));
    showChips(section.querySelector("#keywords"), params, "keyword");
    showItemChips(section.querySelector("#pinned"), params, "pin", "Pinned: ");
    showItemChips(section.querySelector("#dropped"), params, "drop", "Dropped: ");
    load(async (ask) => {
      if (!variables.keywords.length && !variables.include.length) {
        return welcome((await ask(KEYWORDS, { prefix: "" })).keywords);
      }
      const { readingList } = await ask(READING_LIST, variables);
      if (!readingList.papers.length) return nothingFound(readingList, variables);
      return workspace(readingList, params.getAll("select"));
    });
  };
}

function variablesOf(params, { size, from, to, objective, user }) {
  return {
    keywords: params.getAll("keyword"),
    include: params.getAll("pin"),
    exclude: params.getAll("drop"),
    size: Number(size),
    fromYear: from ? Number(from) : null,
    toYear: to ? Number(to) : null,
    objective,
    user: user || null,
  };
}

const addKeyword = (keyword) => addTo("keyword", keyword);

async function suggest(prefix, signal) {
  const { keywords } = await request(KEYWORDS, { prefix }, signal);
  return keywords.map(({ text, papers }) => ({
    value: text,
    label: text,
    hint: count(papers, "paper"),
  }));
}

function welcome(keywords) {
  if (!keywords.length) {
    return message("There are no keywords yet", "Load some papers, and then link them.");
  }
  return message(
    "What do you want to read about?",
    "Add two or three keywords. Hedgerow finds papers that cover them all, and the papers that " +
      "join them, in the order to read them. Type your own above, or start from one of these.",
    keywords.map(({ text }) => button(text, () => addKeyword(text), { class: "pill" })),
  );
}

function nothingFound(list, { fromYear, toYear }) {
  const hasYears = fromYear !== null || toYear !== null;
  return message(
    "No papers match",
    "Try a shorter phrase, or give synonyms with a bar between them, as in “colour|color”.",
    unmatchedNotices(list),
    hasYears && button("Search all years", () => navigate({ from: null, to: null })),
  );
}
