import json
import subprocess
import sys

import polars as pl
import pytest

from hedgerow import ItemUpdate, Settings
from tests.support import cli_json, ids, run_cli


@pytest.mark.parametrize(
    ("command", "keys", "printed"),
    [
        (["papers", "soil carbon", "zzz"], "papers links cost optimal unmatched", "covering"),
        (["papers", "soil carbon", "--format", "ris"], "papers export", "TY  - JOUR"),
        (["keywords", "soil"], "keywords", "soil carbon"),
        (["recommend", "1", "--category", "Space"], "items strategy", "HISTORY"),
        (["similar", "3"], "items strategy", "Score"),
        (["cache", "plan", "north", "--capacity", 3], "items expected_hit_ratio", "fetch"),
        (["cache", "cells"], "cells", "harbour"),
        (["models", "list"], "models", "published"),
        (["loads", "list"], "loads", "interactions"),
        (["cypher"], "queries", "demand-per-cell"),
        (["cypher", "most-cited", "--show"], "text", "MATCH"),
        (["cypher", "user-history", "-p", "user=7", "--csv"], "rows", "id,title,time"),
        (["cypher", "MATCH p = (:User)-->() RETURN p LIMIT $n", "-p", "n=1"], "rows", "id"),
        (["db", "status"], "running uri", "answers"),
        (["link"], "weighted predicted target", "bolt://"),
    ],
)
def test_a_command_prints_for_people_or_one_json_object(sample, command, keys, printed):
    assert set(keys.split()) <= set(cli_json(*command, settings=sample.settings))
    result = run_cli(*command, settings=sample.settings)
    assert (result.exit_code, printed in result.stdout) == (0, True)


def test_the_cli_and_the_class_agree(sample):
    answer = cli_json("recommend", "1", "-n", 4, settings=sample.settings)
    assert [item["id"] for item in answer["items"]] == ids(sample.recommend("1", first=4).items)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (["load", "papers", "missing.bib"], "does not exist"),
        (["similar", "nothing"], "no item 'nothing'"),
        (["recommend", "1", "-n", -1], "at least 0"),
        (["recommend", "--all", "lists.xlsx"], ".parquet"),
        (["papers", "soil", "--objective", "luck"], "relevance"),
        (["papers", "\udcff"], "Unicode"),
        (["train", "--set", "depth=3"], "layers"),
        (["nightly", "--load", "films=x.csv"], "interactions"),
        (["token", "ann"], "HEDGEROW_JWT_SECRET"),
        (["export", "/dev/null/snapshot"], "Check the path"),
        (["serve", "--snapshot", "nowhere"], "hedgerow export"),
    ],
)
def test_an_error_is_a_few_lines_on_stderr(sample, command, cause):
    result = run_cli(*command, "--json", settings=sample.settings)
    assert (result.exit_code, result.stdout) == (1, "")
    assert cause in result.stderr
    assert len(result.stderr.splitlines()) <= 4


def test_text_from_data_stays_text(sample, tmp_path):
    title = "=1+1 [bold]x[/] \x1b[2J\x9b\nnext"
    sample.upsert_items([ItemUpdate("=odd", kind="film", title=title)])
    only_it = ("--allow", "=odd")
    printed = run_cli("recommend", "1", *only_it, settings=sample.settings).stdout
    assert "=1+1 [bold]x[/] \ufffd[2J\ufffd next" in printed
    assert (
        cli_json("recommend", "1", *only_it, settings=sample.settings)["items"][0]["title"] == title
    )
    query = "MATCH (item:Item {id: '=odd'}) RETURN item.title AS title"
    assert "\"'=1+1" in run_cli("cypher", query, "--csv", settings=sample.settings).stdout
    for name, read, id in (("a.csv", pl.read_csv, "'=odd"), ("a.parquet", pl.read_parquet, "=odd")):
        cli_json("recommend", "--all", tmp_path / name, *only_it, settings=sample.settings)
        assert read(tmp_path / name)["item"].to_list() == [id] * 300


def test_files_are_measured_with_no_database(sample_files, tmp_path):
    nowhere, log = Settings(tmp_path / "home"), sample_files["interactions"]
    measured = cli_json("evaluate", log, "--model", "popularity", settings=nowhere)
    assert measured["recall"] == measured["popularity"]["recall"] > 0
    assert {"ndcg", "train_seconds"} <= set(measured)
    replay = ("--capacity", 10, "--refresh", "1d", "--warmup", "1w", "--plot", tmp_path / "a.png")
    policies = cli_json("cache", "simulate", log, *replay, settings=nowhere)["policies"]
    assert policies["belady"]["hit_ratio"] > policies["hedgerow"]["hit_ratio"] > 0
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    assert not nowhere.home.exists()


def test_help_imports_nothing_heavy():
    program = "import json, sys, hedgerow.cli; print(json.dumps(list(sys.modules)))"
    loaded = json.loads(subprocess.check_output([sys.executable, "-c", program]))
    assert not {"numpy", "polars", "neo4j", "rich"} & set(loaded)
