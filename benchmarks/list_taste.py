"""Does naming the reader find more of the papers that they went on to save?

python -m benchmarks.list_taste
"""

import numpy as np

from benchmarks.common import data_folder, print_table
from benchmarks.corpora import read_corpus
from hedgerow.loaders.files import read_interactions
from hedgerow.recommender.reading import ReadingRequest
from hedgerow.recommender.training import train
from hedgerow.schema.events import Events

READERS = 500
SHORT_TRAINING = {"dimensions": 64, "steps": 20}
HELD_OUT = 0.2
KEYWORDS = 3
MIN_MATCHES = 20  # leaves out private tags, which would give the paper away


def main():
    corpus = read_corpus("CiteULike")
    linked = corpus.link()
    library = corpus.library(linked)
    saved = read_interactions([data_folder() / "citeulike-a" / "readers.csv.gz"]).rows
    reader = np.unique(saved["user"].to_numpy(), return_inverse=True)[1]
    paper = saved["item"].replace_strict(corpus.papers["id"], range(len(library))).to_numpy()
    random = np.random.default_rng(0)
    held = random.random(len(paper)) < HELD_OUT
    events = Events.from_pairs(reader[~held], paper[~held], reader.max() + 1, len(library))
    model = train(events, options=SHORT_TRAINING).model

    results = []
    for user in random.permutation(np.unique(reader[held])):
        history, later = paper[(reader == user) & ~held], paper[(reader == user) & held]
        source = random.choice(later)
        tags = [tag for tag in linked.keywords[source] if len(library.matches(tag)) >= MIN_MATCHES]
        if len(tags) < KEYWORDS:
            continue
        keywords = random.choice(tags, KEYWORDS, replace=False).tolist()
        request = ReadingRequest(keywords, exclude=history.tolist())
        tastes = (None, model.taste(history))
        lists = [library.reading_list(request, taste=taste).papers[:10] for taste in tastes]
        results.append([_counts(papers, later, source) for papers in lists])
        if len(results) == READERS:
            break

    results = np.array(results)
    print_table(
        ["Request", "Held-out papers, of 10", "Less the tags' source", "Papers with a keyword"],
        [
            [label, *(f"{mean:.2f}" for mean in means)]
            for label, means in zip(("Keywords", "With user"), results.mean(axis=0), strict=True)
        ],
    )
    gain = results[:, 1, 0] - results[:, 0, 0]
    error = 1.96 * gain.std() / len(gain) ** 0.5
    print(f"\n{len(gain)} readers; the gain is {gain.mean():.2f} ± {error:.2f} (95%)")


def _counts(papers, later, source):
    found = {paper.row for paper in papers}.intersection(later.tolist())
    return len(found), len(found - {source}), sum(bool(paper.covers) for paper in papers)


if __name__ == "__main__":
    main()
