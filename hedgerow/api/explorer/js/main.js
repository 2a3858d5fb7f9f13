// Shows the view that the URL names. A view takes its <section>, and returns `show(params)`.

import { cacheView } from "./cache.js";
import { modelView } from "./model.js";
import { readingView } from "./reading/view.js";
import { recommendationsView } from "./recommendations.js";
import { currentRoute } from "./route.js";
import { setUpCredentialDialog } from "./ui/credential.js";

const views = new Map(
  Object.entries({
    reading: readingView,
    recommendations: recommendationsView,
    cache: cacheView,
    model: modelView,
  }).map(([name, create]) => [name, create(document.getElementById(name))]),
);

function showRoute() {
  if (!views.has(currentRoute().view)) history.replaceState(null, "", "#reading");
  const { view, params } = currentRoute();
  for (const tab of document.querySelectorAll("nav a")) {
    const shown = tab.dataset.view === view;
    document.getElementById(tab.dataset.view).hidden = !shown;
    tab.ariaCurrent = shown ? "page" : null;
    if (shown) {
      tab.href = location.hash; // so that coming back finds the view as it was left
      document.title = `${tab.textContent} · Hedgerow`;
    }
  }
  views.get(view)(params);
}

addEventListener("hashchange", showRoute);
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input, select")) return;
  event.preventDefault();
  document.querySelector("section:not([hidden]) .picker input")?.focus();
});
setUpCredentialDialog(showRoute);
showRoute();
