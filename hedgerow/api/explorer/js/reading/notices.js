// Says where a list falls short of what was asked.

import { currentRoute, navigate } from "../route.js";
import { button } from "../ui/dom.js";
import { notice } from "../ui/widgets.js";

export function listNotices(list) {
  return [
    unmatchedNotices(list),
    !list.connected && notice("No links join all of these keywords, so there are several trees."),
    !list.optimal && notice("This is the best list found. A cheaper tree may exist."),
  ];
}

export function unmatchedNotices({ unmatched }) {
  return unmatched.map(({ keyword, suggestions }) =>
    notice(
      `No paper matches “${keyword}”.`,
      suggestions.length > 0 && " Did you mean: ",
      suggestions.map((text) => button(text, () => respell(keyword, text), { class: "pill" })),
    ),
  );
}

function respell(wrong, right) {
  const keywords = currentRoute().params.getAll("keyword");
  navigate({ keyword: keywords.map((keyword) => (keyword === wrong ? right : keyword)) });
}
