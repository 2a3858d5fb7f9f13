"""Times each feature through the CLI, Python and GraphQL, with peak memory.

DATA is `sample`, `real` (Hep-Th and Yelp2018), or a scale for generated data, such as 10.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, wait
from contextlib import contextmanager
from pathlib import Path
from random import Random

import httpx2
import psutil

from benchmarks.common import data_folder, print_table, timed
from benchmarks.generated import write_generated
from hedgerow import Event, Hedgerow, ItemUpdate, Settings
from hedgerow.cypher.local.server import LocalServer
from hedgerow.sample import write_sample

REPEATS = 30
PROCESSES = 3
OPTIONAL = ("recommend --all", "cypher popular-items")

# For each feature: its command, its call and its query, given one question.
FEATURES = {
    "Reading list, 3 keywords": (
        lambda q: ["papers", *q["keywords"]],
        lambda h, q: h.reading_list(q["keywords"]),
        "query($keywords: [String!]!) { readingList(keywords: $keywords) "
        "{ papers { id title covers } links { source target weight } cost } }",
    ),
    "Completion": (
        lambda q: ["keywords", q["prefix"]],
        lambda h, q: h.keywords(q["prefix"]),
        "query($prefix: String!) { keywords(prefix: $prefix) { text papers } }",
    ),
    "Recommend, with reasons": (
        lambda q: ["recommend", q["user"]],
        lambda h, q: h.recommend(q["user"]),
        "query($user: String!) { recommend(user: $user) { items { id score because { id } } } }",
    ),
    "Similar": (
        lambda q: ["similar", q["item"]],
        lambda h, q: h.similar(q["item"]),
        "query($item: String!) { similar(item: $item) { items { id score } } }",
    ),
    "Cache plan, 50 users present": (
        lambda q: ["cache", "plan", "1", "--capacity=50", *(f"--user={u}" for u in q["users"])],
        lambda h, q: h.cache_plan("1", 50, users=q["users"]),
        'query($users: [String!]) { cachePlan(cell: "1", capacity: 50, users: $users) '
        "{ items { id } } }",
    ),
    "Record an event": (
        None,
        lambda h, q: h.record([Event(q["user"], q["item"])]),
        "mutation($user: String!, $item: String!) "
        "{ recordInteractions(events: [{user: $user, item: $item}]) { stored } }",
    ),
    "Add an item, with a category": (
        None,
        lambda h, q: h.upsert_items([ItemUpdate(f"new {q['user']}", categories=["new"])]),
        'mutation($new: String!) { upsertItems(items: [{id: $new, categories: ["new"]}]) { id } }',
    ),
}


def start(home, *arguments):
    own = {name: value for name, value in os.environ.items() if not name.startswith("NEO4J_")}
    command = [sys.executable, "-m", "hedgerow", *map(str, arguments)]
    return psutil.Popen(command, env=own | {"HEDGEROW_HOME": str(home)}, stdout=subprocess.PIPE)


def peak_megabytes(process):
    """Linux's high-water mark. That of `wait4` would start from this process's own memory."""
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].partition("kB")[0] or 0) / 1024


def run(home, *arguments):
    """The seconds, the peak megabytes and the output of one whole process."""
    begun, megabytes = time.perf_counter(), 0
    with start(home, *arguments) as process, ThreadPoolExecutor(1) as reader:
        output = reader.submit(process.stdout.read)
        while not wait([output], timeout=0.02).done:
            megabytes = max(megabytes, peak_megabytes(process))
    assert process.returncode == 0, arguments
    return time.perf_counter() - begun, megabytes, output.result()


@contextmanager
def serving(home, *arguments):
    """Yields a function that asks a query, the seconds until the server was ready, and it."""
    begun = time.perf_counter()
    process = start(home, "serve", "--port=0", "--json", *arguments)
    try:
        url = json.loads(process.stdout.readline())["url"]
        ready = time.perf_counter() - begun
        with httpx2.Client(base_url=url, timeout=60) as client:

            def ask(query, question):
                answer = client.post(
                    "/graphql", json={"query": query, "variables": question}
                ).json()
                assert "errors" not in answer, answer

            yield ask, ready, process
    finally:
        process.terminate()
        process.wait()


def files_for(data, folder):
    if data == "sample":
        return write_sample(folder)
    if data == "real":
        real = data_folder()
        return {"papers": real / "hep-th", "interactions": real / "yelp2018/train.txt.gz"}
    with ProcessPoolExecutor(1) as apart:  # so that its memory is given back
        return apart.submit(write_generated, folder, float(data)).result()


def jobs(home, files, skipped):
    steps = {
        "db start": [],
        **{f"load {kind}": [path] for kind, path in files.items()},
        "link": [],
        "train": ["--json"],
        "nightly": [],
        "export": [home / "snapshot"],
        "recommend --all": [home / "lists.parquet"],
        "cypher popular-items": [],
        "--help": [],
    }
    for name, arguments in steps.items():
        if name in skipped:
            continue
        seconds, megabytes, output = run(home, *name.split(), *arguments)
        yield f"`{name}`", f"{seconds:.2f}", f"{megabytes:,.0f}"
        if name == "train":
            fitting = json.loads(output)["train_seconds"]
            yield "of which, fitting and checking", f"{fitting:.2f}", ""
            yield "of which, all else", f"{seconds - fitting:.2f}", ""


def questions(hedgerow):
    """Seeded choices among keywords and users that exist."""
    random = Random(0)
    letters = "abcdfghlmnprstw"
    keywords = [found.text for letter in letters for found in hedgerow.keywords(letter, first=20)]
    users = [user.id for user in hedgerow.users(first=1000).items if user.interactions]
    for user in random.sample(users, REPEATS):
        chosen = random.sample(keywords, 3)
        item = hedgerow.interactions(user, first=1).items[0].item.id
        present = random.sample(users, 50)
        yield {
            "keywords": chosen,
            "prefix": chosen[0][:3],
            "user": user,
            "new": f"newer {user}",
            "item": item,
            "users": present,
        }


def median_ms(function, subject, asked):
    return f"{1000 * statistics.median(timed(function, subject, one)[1] for one in asked):.1f}"


def answers(home, asked):
    with Hedgerow(Settings(home)) as hedgerow, serving(home) as (ask, _, _):
        for name, (command, call, query) in FEATURES.items():
            by_class, by_http = median_ms(call, hedgerow, asked), median_ms(ask, query, asked)
            runs = sorted(run(home, *command(one)) for one in asked[:PROCESSES] if command)
            seconds, megabytes, _ = runs[len(runs) // 2] if runs else (None, None, None)
            whole_process = (f"{seconds:.2f}", f"{megabytes:,.0f}") if runs else ("", "")
            yield name, *whole_process, by_class, by_http


def servers(home, asked):
    for name, arguments in (("Full", []), ("Edge", ["--snapshot", home / "snapshot"])):
        with serving(home, *arguments) as (ask, ready, process):
            for command, _, query in FEATURES.values():
                for one in asked if command else ():
                    ask(query, one)
            yield f"{name} server", f"{ready:.2f}", f"{peak_megabytes(process):,.0f}"
    yield "Neo4j", "", f"{peak_megabytes(LocalServer(Settings(home)).process()):,.0f}"


def folders(home):
    for name in ("neo4j/data/databases", "neo4j/data/transactions", "cache", "snapshot"):
        size = sum(path.stat().st_size for path in (home / name).rglob("*"))
        yield f"`{name}`", f"{size / 2**20:,.0f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", metavar="DATA")
    parser.add_argument("--home", type=Path, help="keep the home here; reuse it if it is complete")
    parser.add_argument("--skip", action="append", default=[], choices=OPTIONAL)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home = options.home or Path(scratch, "home")
        try:
            if not (home / "snapshot").exists():
                files = files_for(options.data, Path(scratch))
                print_table(("Command", "Seconds", "Peak MB"), jobs(home, files, options.skip))
            with Hedgerow(Settings(home)) as hedgerow:
                asked = list(questions(hedgerow))
            print_table(
                ("Feature", "CLI s", "CLI MB", "Python ms", "GraphQL ms"), answers(home, asked)
            )
            print_table(("Process", "Ready in s", "Peak MB"), servers(home, asked))
            print_table(("Folder", "MB"), folders(home))
        finally:
            LocalServer(Settings(home)).stop()


if __name__ == "__main__":
    main()
