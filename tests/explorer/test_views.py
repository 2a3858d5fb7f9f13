from playwright.sync_api import expect

from hedgerow.sample import KEYWORDS
from tests.api.support import KEY, token
from tests.explorer.support import PHONE

RECOMMEND = """
query ($user: String, $items: [String!], $first: Int! = 10) {
  recommend(user: $user, items: $items, first: $first) { items { id title because { title } } }
}"""
PLAN = """
query ($capacity: Int!, $unit: CapacityUnit!) {
  cachePlan(cell: "west", capacity: $capacity, unit: $unit) { items { title } expectedHitRatio }
}"""


def test_a_users_recommendations_come_with_reasons_page_by_page(explorer, server):
    items = server.api.data(RECOMMEND, user="42", first=20)["items"]
    explorer.open("recommendations")
    expect(explorer.heading).to_have_text("Popular now")
    explorer.enter("User", "42")
    explorer.expect_titles(".ranking", items[:10])
    reasons = [reason["title"] for item in items[:10] for reason in item["because"]]
    assert reasons
    expect(explorer.answer.locator(".because cite")).to_have_text(reasons)
    explorer.button("Show more").click()
    explorer.expect_titles(".ranking", items)

    explorer.enter("User", "nobody")
    expect(explorer.answer).to_contain_text("There is no user “nobody” yet.")


def test_a_visitor_picks_items_by_title_and_from_the_answer(explorer, server):
    title = server.api.data('{ item(id: "7") { title } }')["title"]
    explorer.open("recommendations")
    explorer.field("Liked items").fill(title.lower())
    explorer.page.get_by_role("option", name=title).click()
    items = server.api.data(RECOMMEND, items=["7"])["items"]
    explorer.expect_titles(".ranking", items)

    explorer.button(f"Like {items[0]['title']}").click()
    expect(explorer.page.locator("#liked .chip span")).to_have_text([title, items[0]["title"]])
    both = server.api.data(RECOMMEND, items=["7", items[0]["id"]])["items"]
    explorer.expect_titles(".ranking", both)


def test_a_cells_plan_in_items_and_in_megabytes(explorer, server):
    explorer.open("cache")
    explorer.page.get_by_role("combobox", name="Cell").select_option("west")
    plan = server.api.data(PLAN, capacity=25, unit="ITEMS")
    explorer.expect_titles("tbody", plan["items"])
    expect(explorer.answer.locator("dd").first).to_have_text(f"{plan['expectedHitRatio']:.1%}")

    explorer.page.get_by_role("combobox", name="Unit").select_option("Megabytes")
    expect(explorer.heading).to_have_text("Nothing fits")
    explorer.enter("Capacity", "20000")
    plan = server.api.data(PLAN, capacity=20_000, unit="MEGABYTES")
    explorer.expect_titles("tbody", plan["items"])


def test_the_model_shows_its_version_and_age(explorer, server):
    model = server.api.data("{ model { version trainedAt events } }")
    trained = explorer.page.evaluate("time => Date.parse(time) / 1000", model["trainedAt"])
    explorer.page.clock.set_fixed_time(trained + 3.5 * 86_400)
    explorer.open("model")
    expect(explorer.heading).to_have_text(f"Model version {model['version']}")
    expect(explorer.answer.locator("dd").first).to_have_text("3 days ago")
    expect(explorer.answer.locator("td").last).to_have_text(f"{model['events']:,}")


def test_every_view_fits_a_phone_and_is_found_as_it_was_left(explorer):
    page = explorer.page
    page.set_viewport_size(PHONE)
    explorer.open("reading", keyword=KEYWORDS)
    for tab, heading in (
        ("Recommendations", "Popular now"),
        ("Cache plan", "Cache plan for cell"),
        ("Model", "Model version"),
        ("Reading list", "papers"),
    ):
        page.get_by_role("link", name=tab).click()
        expect(explorer.heading).to_contain_text(heading)
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    explorer.papers.last.click()
    expect(explorer.button("Pin")).to_be_in_viewport()


def test_a_key_is_asked_for_kept_and_forgotten_and_is_in_no_url(stranger):
    stranger.open("model")
    expect(stranger.heading).to_have_text("A key or token is needed")
    stranger.sign_in("wrong")
    expect(stranger.answer).to_contain_text("not valid")
    stranger.sign_in(KEY)
    expect(stranger.heading).to_contain_text("Model version")
    stranger.page.reload()
    expect(stranger.heading).to_contain_text("Model version")
    assert not any(KEY in url for url in [stranger.page.url, *stranger.requested])

    stranger.page.get_by_role("button", name="Key or token").click()
    stranger.button("Forget it").click()
    expect(stranger.heading).to_have_text("A key or token is needed")
    stranger.claim_errors("401")


def test_a_token_shows_its_own_user_only(stranger, keyed):
    stranger.open("recommendations", user="42")
    stranger.sign_in(token(keyed, "42"))
    expect(stranger.heading).to_have_text("For user 42")
    stranger.enter("User", "43")
    expect(stranger.heading).to_have_text("This needs more access")
    stranger.claim_errors("401")


def test_a_lost_connection_is_reported_and_can_be_retried(explorer):
    explorer.open("recommendations")
    explorer.page.context.set_offline(True)
    explorer.enter("User", "42")
    expect(explorer.heading).to_have_text("The server does not answer")
    explorer.page.context.set_offline(False)
    explorer.button("Try again").click()
    expect(explorer.heading).to_have_text("For user 42")
    explorer.claim_errors("ERR_INTERNET_DISCONNECTED")


def test_a_slow_answer_shows_as_loading_and_yields_to_a_newer_one(explorer):
    page = explorer.page
    explorer.open("reading")
    page.route("**/graphql", lambda held: None, times=1)
    with page.expect_request("**/graphql"):
        explorer.enter("Papers", "5")
    expect(explorer.answer).to_have_attribute("aria-busy", "true")
    with page.expect_event("requestfailed"):
        explorer.enter("Keywords", "soil carbon")
    expect(explorer.heading).to_have_text("5 papers")
