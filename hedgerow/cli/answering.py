"""`papers`, `keywords`, `recommend` and `similar`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hedgerow.cli.common import bundle, command, connect
from hedgerow.cli.terminal import Terminal, say, table
from hedgerow.schema.requests import DEFAULT_DEADLINE, Filter

if TYPE_CHECKING:
    from hedgerow.schema.results import Ranking, ReadingList


def _filter(include_seen: bool, **lists: tuple[str, ...]) -> Filter:
    return Filter(include_seen=include_seen, **{name: ids or None for name, ids in lists.items()})


_filter_options = bundle(
    "filter",
    _filter,
    kinds=click.option("--kind", "kinds", multiple=True, help="Only items of this kind."),
    categories=click.option("--category", "categories", multiple=True, help="Only this category."),
    allow=click.option("--allow", multiple=True, metavar="ITEM", help="Only these items."),
    deny=click.option("--deny", multiple=True, metavar="ITEM", help="Never these items."),
    include_seen=click.option("--include-seen", is_flag=True, help="Keep what the user has seen."),
)
_first_option = click.option("--first", "-n", default=10, help="How many to list.")
_after_option = click.option("--after", metavar="CURSOR", help="Continue from an `end_cursor`.")


@command("papers")
@click.argument("keywords", nargs=-1)
@click.option("--size", default=10, help="Extend the tree to this many papers.")
@click.option("--objective", default="relevance", metavar="relevance|correlation")
@click.option("--user", help="Lean towards this reader's taste.")
@click.option("--include", multiple=True, metavar="PAPER", help="A paper that must be in.")
@click.option("--exclude", multiple=True, metavar="PAPER", help="A paper to leave out.")
@click.option("--from-year", type=int)
@click.option("--to-year", type=int)
@click.option(
    "--deadline",
    default=DEFAULT_DEADLINE,
    help="Seconds, after which the best tree so far is taken.",
)
@click.option("--format", type=click.Choice(["bibtex", "ris", "csv"]), help="Export the list.")
def papers(terminal: Terminal, keywords: tuple[str, ...], format: str | None, **asked: Any) -> None:
    """A connected reading list that covers the keywords.

    Quote a phrase. Within a keyword, | separates synonyms.
    """
    from hedgerow.services.bibliography import format_papers

    found = connect(terminal).reading_list(keywords, **asked)
    for unmatched in found.unmatched:
        hint = f" Did you mean {' or '.join(map(repr, unmatched.suggestions))}?"
        terminal.note(
            f"No paper matches {unmatched.keyword!r}.{hint * bool(unmatched.suggestions)}"
        )
    if format is None:
        terminal.show(found, show_reading_list)
    else:
        text = format_papers(found.papers, format)
        terminal.show({**vars(found), "export": text}, lambda _: say(text.rstrip("\n")))


def show_reading_list(found: ReadingList) -> None:
    if not found.papers:
        return
    number = {paper.id: position for position, paper in enumerate(found.papers, start=1)}
    rows = []
    for paper in found.papers:
        links = sorted((number[k.target], k.kind) for k in found.links if k.source == paper.id)
        cites = " ".join(f"{'~' * (kind == 'PREDICTED')}{target}" for target, kind in links)
        role = paper.role.lower()
        rows.append(
            (number[paper.id], paper.id, paper.year, paper.title, role, paper.covers, cites)
        )
    table(("#", "Paper", "Year", "Title", "Role", "Covers", "Cites"), rows)
    quality = "optimal" if found.optimal else f"no tree costs less than {found.lower_bound:.2f}"
    say(f"\nTree cost {found.cost:.2f} ({quality}). ~ marks a predicted link.")
    if not found.connected:
        say("No links join all the keywords, so the list is in several parts.")


@command("keywords")
@click.argument("prefix")
@_first_option
def keywords(terminal: Terminal, prefix: str, first: int) -> None:
    """Complete a keyword."""
    found = connect(terminal).keywords(prefix, first=first)
    rows = [(keyword.text, keyword.papers) for keyword in found]
    terminal.show({"keywords": found}, lambda _: table(("Keyword", "Papers"), rows))


@command("recommend")
@click.argument("user", required=False)
@click.option("--item", "items", multiple=True, help="An item that a visitor likes.")
@click.option("--cell", help="Where a user with no history is.")
@click.option(
    "--all",
    "file",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write every user's list to this .csv or .parquet file.",
)
@_first_option
@_after_option
@_filter_options
def recommend(
    terminal: Terminal,
    user: str | None,
    file: Path | None,
    first: int,
    filter: Filter,
    **asked: Any,
) -> None:
    """Recommend items to a user, or to a visitor who likes some items."""
    if file is None:
        ranking = connect(terminal).recommend(user, first=first, filter=filter, **asked)
        terminal.show(ranking, show_ranking)
        return
    if user is not None or any(asked.values()):
        raise click.UsageError("--all takes no USER, --item, --cell or --after.")
    from hedgerow.jobs.exporting import check_table_path, write_table

    check_table_path(file)
    lists = connect(terminal).recommend_all(first=first, filter=filter)
    write_table(lists, file)
    written = {"file": file, "users": lists["user"].n_unique(), "rows": len(lists)}
    terminal.show(written, lambda _: say(f"Wrote {written['users']:,} users' lists to {file}."))


@command("similar")
@click.argument("item")
@_first_option
@_after_option
@_filter_options
def similar(terminal: Terminal, item: str, **asked: Any) -> None:
    """The items most like this one."""
    terminal.show(connect(terminal).similar(item, **asked), show_ranking)


def show_ranking(ranking: Ranking) -> None:
    rows = [
        (item.id, item.title, item.score, [own.title or own.id for own in item.because[:2]])
        for item in ranking.items
    ]
    columns = 4 if any(item.because for item in ranking.items) else 3
    table(("Item", "Title", "Score", "Because of")[:columns], [row[:columns] for row in rows])
    say(f"\nStrategy {ranking.strategy}, model {ranking.model_version}.")


COMMANDS = (papers, keywords, recommend, similar)
