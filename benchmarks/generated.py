"""Skewed, invented data. At scale 1 it is about the size of Hep-Th and Yelp2018."""

import numpy as np
import polars as pl

PAPERS, CITATIONS = 30_000, 350_000
USERS, ITEMS, EVENTS = 32_000, 38_000, 1_200_000
TOPIC_SIZE = 300
WORDS_IN_ABSTRACT = 90
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aiou"]


def skewed(random, limit, size, power=3):
    """Numbers below `limit`, the low ones far more often."""
    return (random.random(size) ** power * limit).astype(np.int64)


def in_topic(random, topic, topics, limit, strays=0.2):
    """Mostly members of each given topic. Number `n` belongs to topic `n % topics`."""
    member = topic + topics * skewed(random, np.maximum(limit // topics, 1), len(topic), 2)
    return np.where(random.random(len(topic)) < strays, skewed(random, limit, len(topic)), member)


def spelled(count):
    digits = np.arange(count)[:, None] // len(SYLLABLES) ** np.arange(4) % len(SYLLABLES)
    return pl.Series(["".join(SYLLABLES[digit] for digit in row) for row in digits])


def texts(random, topic, topics, vocabulary, length, separator=" "):
    words = in_topic(random, np.repeat(topic, length), topics, len(vocabulary), strays=0.6)
    return vocabulary.gather(words).reshape((-1, length)).arr.join(separator)


def papers(random, scale):
    count = int(PAPERS * scale)
    number, topics = np.arange(count), max(count // TOPIC_SIZE, 1)
    words = spelled(int(20_000 * scale**0.6))
    # Stopwords give the keyword extractor its phrases.
    words = words + pl.Series(random.choice(["", "", " of", " and the"], len(words)))
    table = pl.DataFrame(
        {
            "id": "p" + pl.Series(number).cast(pl.String),
            "title": texts(random, number % topics, topics, words, 7),
            "abstract": texts(random, number % topics, topics, words, WORDS_IN_ABSTRACT),
            "authors": texts(random, number % topics, topics, "A. " + spelled(count // 2), 2, "; "),
            "year": 1990 + number * 30 // count,
        }
    )
    citing = random.integers(topics, count, int(CITATIONS * scale * 1.1))
    cited = in_topic(random, citing % topics, topics, citing)
    links = pl.DataFrame({"citing": citing, "cited": cited}).filter(citing > cited)
    links = links.unique(maintain_order=True).head(int(CITATIONS * scale))
    return table, links.select(("p" + pl.all().cast(pl.String)).name.keep())


def interactions(random, scale):
    users, items, count = (int(total * scale) for total in (USERS, ITEMS, EVENTS))
    user, topics = skewed(random, users, count, 1.5), max(items // TOPIC_SIZE, 1)
    return pl.DataFrame(
        {
            "user": user,
            "item": in_topic(random, user % topics, topics, items),
            "time": 1_700_000_000 + random.integers(0, 90 * 86_400, count),
            "cell": user % topics % 50,
        }
    )


def write_generated(folder, scale):
    """Returns the file for each kind of load."""
    random = np.random.default_rng(0)
    tables = dict(zip(("papers", "citations"), papers(random, scale), strict=True))
    tables["interactions"] = interactions(random, scale)
    for kind, table in tables.items():
        table.write_csv(folder / f"{kind}.csv")
    return {kind: folder / f"{kind}.csv" for kind in tables}
