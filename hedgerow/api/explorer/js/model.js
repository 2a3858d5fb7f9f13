// The published model, the versions kept beside it, and what the server holds.

import { age, dotted, instant, number } from "./format.js";
import { html } from "./ui/dom.js";
import { createLoader } from "./ui/loader.js";
import { card, figures, notice, sheet, table, tags } from "./ui/widgets.js";

const MODELS = `
  query Models {
    models { version name trainedAt published users items events recall ndcg }
    overview { items papers users builtAt }
  }`;

const accuracy = (value) => value?.toFixed(3) ?? "Not checked";

const COLUMNS = [
  { heading: "Version", cell: (model) => [model.version, model.published && tags(["Published"])] },
  { heading: "Model", cell: (model) => model.name },
  { heading: "Trained", cell: (model) => instant(model.trainedAt) },
  { heading: "Recall@20", numeric: true, cell: (model) => accuracy(model.recall) },
  { heading: "NDCG@20", numeric: true, cell: (model) => accuracy(model.ndcg) },
  { heading: "Users", numeric: true, cell: (model) => number(model.users) },
  { heading: "Items", numeric: true, cell: (model) => number(model.items) },
  { heading: "Events", numeric: true, cell: (model) => number(model.events) },
];

export function modelView(section) {
  const load = createLoader(section);
  return () => load(async (ask) => answer(await ask(MODELS)));
}

function answer({ models, overview }) {
  const published = models.find((model) => model.published);
  return sheet(
    published ? `Model version ${published.version}` : "No model is published",
    published && dotted(published.name, "the version that answers now"),
    published
      ? figures({
          Trained: age(published.trainedAt),
          "Recall@20": accuracy(published.recall),
          "NDCG@20": accuracy(published.ndcg),
        })
      : notice("Run ", html("code", {}, "hedgerow train"), " to publish one."),
    models.length > 0 && card("Kept versions", table(COLUMNS, models)),
    html("h3", {}, "What this server holds"),
    figures({
      Items: number(overview.items),
      "Of which papers": number(overview.papers),
      Users: number(overview.users),
      "Read from the graph": age(overview.builtAt),
    }),
  );
}
