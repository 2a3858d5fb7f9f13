import shutil

import pytest

from hedgerow import Hedgerow, Settings
from hedgerow.cypher.local.server import LocalServer
from tests.support import graphql, serving

QUERIES = """{
  readingList(keywords: ["black hole entropy", "D-brane", "AdS/CFT"]) {
    papers { id title covers } links { source target kind weight } cost optimal connected }
  recommend(user: "42", first: 10) { items { id title score } strategy }
  similar(item: "318", first: 10) { items { id score } }
  cachePlan(cell: "20", capacity: 50) { items { id } expectedHitRatio }
}"""
COUNTS = """RETURN COUNT { (:Paper) } AS papers,
  COUNT { ()-[c:CITES]->() WHERE c.weight > 0 } AS weighted,
  COUNT { ()-[:INTERACTED]->() } AS events,
  COUNT { (u:User) WHERE u.embedding IS NOT NULL } AS users,
  EXISTS { ()-[:PREDICTED]->() } AS predicted"""


@pytest.mark.long
def test_hep_th_and_movielens_answer_over_http_before_and_after_a_restart(real_data, tmp_path):
    with serving("--data", real_data, settings=Settings(tmp_path), command="demo") as (url, _):
        before = graphql(url, QUERIES)
    answers = before["data"]
    covered = {keyword for paper in answers["readingList"]["papers"] for keyword in paper["covers"]}
    assert (len(covered), answers["readingList"]["optimal"]) == (3, True)
    assert [len(answers[q]["items"]) for q in ("recommend", "similar", "cachePlan")] == [10, 10, 50]

    (home,) = (tmp_path / "demo").iterdir()
    server = LocalServer(Settings(home))
    assert server.process() is None
    shutil.rmtree(home / "cache")
    try:
        with serving(settings=server.settings) as (url, _):
            assert graphql(url, QUERIES) == before
        with Hedgerow(server.settings) as hedgerow:
            (counts,) = hedgerow.cypher(COUNTS).rows
    finally:
        server.stop()
    assert list(counts.values()) == [29_555, 352_768, 100_836, 610, True]
