import pytest
from hypothesis import given
from hypothesis import strategies as st

from hedgerow.schema.text import author_key, phrase, stem, stemmed_text, terms, words


@given(st.text("abs'’é\u0301ß黑 \n\xa0\xad{}\\co+#_-", max_size=30) | st.text(max_size=30))
def test_terms_are_the_stems_of_the_words(text):
    assert terms(text) == [stem(word) for word in words(text)]


def has(text, keyword):
    return phrase(keyword) in stemmed_text(text, None, [])


@pytest.mark.parametrize(
    ("text", "keyword"),
    [
        ("Congestion in TCP/IP networks", "tcp/ip"),
        ("Templates in C++.", "C++"),
        ("Fast K-Means", "k-means"),
        ("AND gates", "AND"),
        ("Anti-de Sitter space", "de Sitter"),
        ("The AdS/CFT correspondence", "ads-cft"),
        ("Rotating black holes", "Black-Hole"),
        ("Two dual CFTs", "CFT"),
        ("Solving PDEs on GPUs™", "PDE on GPU"),
        ("Visua\xadlising random matrices", "visualization random matrix"),
        ("Supervised learning", "supervision"),
        ("Integrable models", "integrability"),
        ("Einstein's equations", "Einstein equation"),
        (r"The Schr\"{o}dinger picture", "Schrödinger"),
        (r"On K{\"a}hler and Poincar\'e", "kahler and poincare"),
        (r"M\o ller scattering", "Møller"),
        (r"${\cal N}=4$ and $\kappa$-symmetry", "N=4 and kappa symmetry"),
        ("关于黑洞熵的研究", "黑洞"),
        ("基于GPU的计算", "gpu"),
        ("Чёрные дыры", "ЧЁРНЫЕ"),
        ("Gauß\nﬁelds", "gauss field"),
    ],
)
def test_spellings_meet(text, keyword):
    assert has(text, keyword)


@pytest.mark.parametrize(
    ("text", "keyword"),
    [
        ("Pointers in C", "C++"),
        ("Templates in C++", "C"),
        ("Generics in C#", "C++"),
        ("Ad hoc networks", "AdS"),
        ("Membranes", "brane"),
        ("A related problem", "relativity"),
        ("Path integrals", "integrability"),
        ("Hole black", "black hole"),
        ("洞黑", "黑洞"),
        ("A 'quoted' | title", "'"),
        ("A 'quoted' | title", "|"),
        (None, ""),
    ],
)
def test_different_words_do_not_meet(text, keyword):
    assert not has(text, keyword)


def test_no_phrase_runs_across_fields():
    stored = stemmed_text("black", "hole string", ["theory dark", "matter"])
    assert phrase("hole string") in stored
    assert not any(
        phrase(text) in stored for text in ["black hole", "string theory", "dark matter"]
    )


@given(st.text())
def test_any_text_with_words_finds_itself(text):
    assert has(text, text) == bool(terms(text))
    assert phrase(text).split() == terms(text)


@pytest.mark.parametrize(
    "names",
    [
        ["A.Mironov", "Mironov, A.", "Andrei Mironov", "Mironov A.D.", "Mironov AD", "MIRONOV, A"],
        ["S. James Gates, Jr.", "Gates, Jr., S. J.", "S.J. Gates"],
        ["B. de Wit", "de Wit, Bernard"],
        [r"L. \'Alvarez-Gaum\'e", "Álvarez-Gaumé, Luis"],
    ],
)
def test_an_authors_spellings_meet(names):
    assert len(set(map(author_key, names))) == 1


def test_a_very_long_name_gets_a_key():
    name = "a" * 200_000
    assert author_key(name) == name


def test_different_authors_stay_apart():
    names = ["A. Mironov", "B. Mironov", "A. Morozov", "Plato", "王伟", "王小伟", ""]
    assert len(set(map(author_key, names))) == len(names)


def test_collaborations_are_told_apart_by_their_whole_names():
    atlas = author_key("ATLAS Collaboration")
    assert author_key("The ATLAS collaboration") == atlas != author_key("ALICE Collaboration")
