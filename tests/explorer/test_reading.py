from itertools import combinations
from pathlib import Path

import pytest
from playwright.sync_api import expect

from hedgerow.sample import KEYWORDS
from tests.explorer.support import DESKTOP, MARKUP, PHONE

LIST = """
query ($keywords: [String!]!, $size: Int! = 12, $include: [String!], $exclude: [String!],
       $from: Int, $to: Int) {
  readingList(keywords: $keywords, size: $size, include: $include, exclude: $exclude,
              fromYear: $from, toYear: $to) {
    papers { id title year abstract role }
    links { source target kind inTree sharedAuthors sharedKeywords }
    BibTeX: export(format: BIBTEX) RIS: export(format: RIS) CSV: export(format: CSV)
  }
}"""


@pytest.fixture
def ask(server):
    return lambda keywords=KEYWORDS, **rest: server.api.data(LIST, keywords=keywords, **rest)


def test_a_list_is_made_and_read_with_the_keyboard_alone(explorer, ask):
    page, keys = explorer.page, explorer.page.keyboard
    page.goto("/")
    expect(explorer.heading).to_have_text("What do you want to read about?")
    keys.press("/")
    keys.type("hedge la")
    expect(page.get_by_role("option", name="hedge laying").first).to_be_visible()
    keys.press("ArrowDown")
    keys.press("Enter")
    keys.type("soil carbon\n")
    papers = ask(["hedge laying", "soil carbon"])["papers"]
    explorer.expect_titles(".paper", papers)

    explorer.button("Share").focus()
    keys.press("Tab")
    keys.press("ArrowDown")
    expect(explorer.details).to_contain_text(papers[1]["abstract"])
    keys.press("Tab")
    expect(explorer.button("Close the details")).to_be_focused()
    keys.press("Escape")
    expect(explorer.details).to_contain_text("How this list fits together")


def test_roles_and_kinds_of_link_each_look_different(explorer, ask):
    found = ask(include=["sample-200"], size=30)
    explorer.open("reading", keyword=KEYWORDS, pin="sample-200", size=30)
    marks, lines = explorer.page.locator(".node .mark"), explorer.page.locator(".link .line")
    expect(marks).to_have_count(len(found["papers"]))
    shapes = marks.evaluate_all("""marks => marks.map(mark => {
        const style = getComputedStyle(mark, "::before");
        return [style.borderRadius, style.rotate, style.borderStyle].join();
    })""")
    roles = [paper["role"] for paper in found["papers"]]
    assert len(set(roles)) == len(set(shapes)) == len(set(zip(roles, shapes, strict=True))) == 4

    dashes = lines.evaluate_all("lines => lines.map(l => getComputedStyle(l).strokeDasharray)")
    kinds = [link["kind"] for link in found["links"]]
    assert len(dashes) == len(kinds)
    assert 0 < dashes.count("none") == kinds.count("CITATION") < len(kinds)


@pytest.mark.parametrize(("viewport", "size"), [(DESKTOP, 12), (DESKTOP, 100), (PHONE, 25)])
def test_papers_follow_the_years_and_no_labels_collide(explorer, ask, viewport, size):
    explorer.page.set_viewport_size(viewport)
    explorer.open("reading", keyword=KEYWORDS, size=size)
    [frame] = explorer.boxes(".canvas")
    parts = explorer.boxes(".node > *, .band span")
    assert all(
        frame["left"] <= part["left"]
        and part["right"] <= frame["right"] + 1
        and part["bottom"] <= frame["bottom"]
        for part in parts
    )
    assert not any(overlap(*pair) for pair in combinations(parts, 2))

    lefts = [box["left"] for box in explorer.boxes(".node")]
    years = [paper["year"] for paper in ask(size=size)["papers"]]
    assert [year for _, year in sorted(zip(lefts, years, strict=True))] == sorted(years)


def overlap(a, b):
    across = min(a["right"], b["right"]) - max(a["left"], b["left"])
    down = min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])
    return min(across, down) > 0.5


def test_a_click_shows_a_papers_abstract_or_a_links_reason(explorer, ask):
    found = ask()
    explorer.open("reading", keyword=KEYWORDS)
    explorer.page.locator(".node .mark").nth(2).click()
    expect(explorer.details).to_contain_text(found["papers"][2]["abstract"])
    expect(explorer.papers.nth(2)).to_have_attribute("aria-current", "true")

    link = max(found["links"], key=lambda link: len(link["sharedKeywords"]))
    explorer.open("reading", keyword=KEYWORDS, select=[link["source"], link["target"]])
    assert link["sharedKeywords"]
    expect(explorer.details.locator(".tag")).to_have_text(
        link["sharedAuthors"] + link["sharedKeywords"]
    )

    explorer.button("Close the details").click()
    middle = explorer.page.locator(".link.in-tree .line").last.evaluate("""line => {
        const point = line.getPointAtLength(line.getTotalLength() / 2);
        const { x, y } = point.matrixTransform(line.getScreenCTM());
        return [x, y];
    }""")
    explorer.page.mouse.click(*middle)
    expect(explorer.details).to_contain_text("It is part of the tree.")


def test_pins_drops_and_years_change_the_list_and_back_undoes_them(explorer, ask):
    first, *_, last = ask()["papers"]
    explorer.open("reading", keyword=KEYWORDS)
    explorer.papers.first.click()
    explorer.button("Drop").click()
    without = ask(exclude=[first["id"]])["papers"]
    explorer.expect_titles(".paper", without)
    explorer.button(f"Remove Dropped: {first['title']}").click()
    explorer.expect_titles(".paper", ask()["papers"])

    explorer.papers.last.click()
    explorer.button("Pin").click()
    expect(explorer.button("Unpin")).to_be_visible()
    explorer.enter("From year", "2015")
    explorer.enter("To year", "2020")
    narrowed = ask(include=[last["id"]], **{"from": 2015, "to": 2020})
    explorer.expect_titles(".paper", narrowed["papers"])

    for _ in range(4):
        explorer.page.go_back()
    explorer.expect_titles(".paper", without)
    expect(explorer.field("From year")).to_have_value("")


def test_exports_and_the_shared_link_hold_the_list_on_show(explorer, ask):
    found, page = ask(size=15), explorer.page
    explorer.open("reading", keyword=KEYWORDS, size=15)
    for format, extension in (("BibTeX", "bib"), ("RIS", "ris"), ("CSV", "csv")):
        with page.expect_download() as download:
            explorer.button(f"Export as {format}").click()
        assert download.value.suggested_filename == f"reading-list.{extension}"
        assert Path(download.value.path()).read_text() == found[format]

    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    explorer.papers.nth(3).click()
    explorer.button("Share").click()
    expect(page.locator("#announcer")).to_have_text("The link is copied.")
    link = page.evaluate("navigator.clipboard.readText()")
    page.goto("about:blank")
    page.goto(link)
    explorer.expect_titles(".paper", found["papers"])
    expect(explorer.details.locator("h3")).to_have_text(found["papers"][3]["title"])


def test_markup_stays_text_and_only_web_addresses_become_links(explorer, server):
    stored = server.api.data('{ item(id: "markup") { title url } }')
    assert stored["title"] == MARKUP
    assert stored["url"].startswith("javascript:")
    page = explorer.page

    explorer.open("reading", keyword=["blackthorn", MARKUP[:45]], pin="markup", select="markup")
    expect(explorer.details.locator("h3")).to_have_text(MARKUP)
    for place in (".paper", ".node", "#pinned"):
        expect(page.locator(place).filter(has_text=MARKUP)).to_have_count(1)
    expect(page.locator("main :is(img, script, b, a)")).to_have_count(0)

    explorer.open("recommendations", like="sample-0")
    explorer.field("Liked items").fill("onerror")
    expect(page.get_by_role("option")).to_contain_text(MARKUP)
    expect(page.locator("main :is(img, script, a:not([href^=https]))")).to_have_count(0)

    explorer.open("reading", keyword="gateposts", select="bare")
    link = explorer.details.get_by_role("link")
    expect(link).to_have_attribute("href", "https://example.org/stiles")


def test_a_list_says_where_it_falls_short(explorer, ask):
    explorer.open("reading", keyword="soil carbn")
    expect(explorer.heading).to_have_text("No papers match")
    explorer.button("soil carbon").click()
    explorer.expect_titles(".paper", ask(["soil carbon"])["papers"])

    explorer.enter("Keywords", "gateposts")
    expect(explorer.answer).to_contain_text("there are several trees")
    expect(explorer.page.locator(".band").last).to_have_text("n.d.")

    explorer.enter("From year", "2020")
    explorer.enter("To year", "2010")
    expect(explorer.page.get_by_role("alert")).to_contain_text("The years run backwards")
