"""A small generated data set for the demo. Every paper, person and film in it is invented."""

from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random

import polars as pl

KEYWORDS = ("hedge laying", "pollinator decline", "soil carbon")

# Neighbouring topics cite each other, so distant keywords need bridging papers.
_TOPICS = (
    ("hedge laying", "coppice rotation", "field margins", "hawthorn regrowth"),
    ("wildlife corridors", "dormouse dispersal", "habitat fragmentation", "nesting birds"),
    ("pollinator decline", "bumblebee foraging", "wildflower strips", "pesticide drift"),
    ("cover crops", "crop rotation", "nitrogen leaching", "weed suppression"),
    ("soil carbon", "earthworm activity", "root biomass", "fungal networks"),
    ("flood control", "drainage ditches", "riparian buffers", "sediment runoff"),
)
_TITLES = ("{} and {}", "The effect of {} on {}", "From {} to {}", "A survey of {} under {}")
_GIVEN_NAMES = ("Ada", "Bram", "Cleo", "Dev", "Edith", "Femi", "Greta", "Hugo")
_SURNAMES = ("Alder", "Briar", "Hazel", "Rowan", "Sloe", "Yew")
_GENRES = ("Comedy", "Mystery", "Nature", "Space", "Western")
_ADJECTIVES = ("Last", "Hidden", "Golden", "Silent", "Crooked", "Distant")
_NOUNS = {
    "Comedy": ("Wedding", "Picnic", "Uncle", "Holiday", "Audition"),
    "Mystery": ("Witness", "Cipher", "Alibi", "Letter", "Staircase"),
    "Nature": ("Estuary", "Migration", "Forest", "Reef", "Tundra"),
    "Space": ("Orbit", "Comet", "Colony", "Signal", "Nebula"),
    "Western": ("Canyon", "Outlaw", "Ranch", "Saloon", "Trail"),
}
_CELLS = ("north", "east", "south", "west", "harbour")
_PAPERS, _USERS = 360, 300


def write_sample(folder: Path) -> dict[str, Path]:
    """Write the same three files every time. Returns each one's path under its kind of load."""
    random = Random(0)
    films = _films(random)
    tables = {"papers": _papers(random), "items": films, "interactions": _ratings(random, films)}
    folder.mkdir(parents=True, exist_ok=True)
    for kind, rows in tables.items():
        pl.DataFrame(rows).write_csv(folder / f"{kind}.csv")
    return {kind: folder / f"{kind}.csv" for kind in tables}


def _papers(random: Random) -> list[dict[str, object]]:
    papers: list[dict[str, object]] = []
    topics = [number % len(_TOPICS) for number in range(_PAPERS)]
    citations = [0] * _PAPERS
    for number, topic in enumerate(topics):
        first, second, third = random.sample(_TOPICS[topic], 3)
        nearness = {0: 1.0, 1: 0.08}
        appeal = [
            nearness.get(abs(topics[older] - topic), 0) * (1 + citations[older])
            for older in range(number)
        ]
        cited = sorted(set(random.choices(range(number), appeal, k=5))) if number else []
        for older in cited:
            citations[older] += 1
        authors = (f"{name} {_SURNAMES[topic]}" for name in random.sample(_GIVEN_NAMES, 2))
        papers.append(
            {
                "id": f"sample-{number}",
                "title": random.choice(_TITLES).format(first, second).capitalize(),
                "authors": "; ".join(authors),
                "year": 2000 + number * 24 // _PAPERS,
                "abstract": f"This is a generated sample of {first}, with {second} and {third}.",
                "keywords": f"{first}; {second}",
                "references": "; ".join(f"sample-{older}" for older in cited),
            }
        )
    return papers


def _films(random: Random) -> list[dict[str, object]]:
    names = [(g, f"The {a} {noun}") for g in _GENRES for noun in _NOUNS[g] for a in _ADJECTIVES]
    random.shuffle(names)
    return [
        {
            "id": str(number),
            "kind": "film",
            "title": title,
            "categories": genre,
            "size": random.randrange(500, 3000) * 10**6,
        }
        for number, (genre, title) in enumerate(names, start=1)
    ]


def _ratings(random: Random, films: list[dict[str, object]]) -> list[dict[str, object]]:
    start = datetime(2024, 1, 1, tzinfo=UTC)
    ratings: list[dict[str, object]] = []
    for user in range(1, _USERS + 1):
        cell = user % len(_CELLS)
        favourite = _GENRES[cell] if random.random() < 0.6 else random.choice(_GENRES)
        liked = [film["categories"] == favourite for film in films]
        appeal = [(20 if likes else 1) / (rank + 20) for rank, likes in enumerate(liked)]
        for film in sorted(set(random.choices(range(len(films)), appeal, k=16))):
            time = start + timedelta(minutes=random.randrange(14 * 24 * 60))
            ratings.append(
                {
                    "user": str(user),
                    "item": films[film]["id"],
                    "time": time.isoformat(),
                    "value": random.randint(3, 5) if liked[film] else random.randint(1, 4),
                    "cell": _CELLS[cell],
                }
            )
    return ratings
