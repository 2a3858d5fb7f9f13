"""Drives the page as a person would."""

from urllib.parse import urlencode

from playwright.sync_api import expect

MARKUP = "<img src=x onerror=\"document.title='ran'\"> <script>alert(1)</script> =1+1 }"
DESKTOP = {"width": 1440, "height": 900}
PHONE = {"width": 360, "height": 740}


class Explorer:
    def __init__(self, page):
        self.page = page
        self.errors, self.requested = [], []
        page.on("console", lambda line: line.type == "error" and self.errors.append(line.text))
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("request", lambda request: self.requested.append(request.url))
        self.answer = page.locator("section:not([hidden]) .answer")
        self.heading = self.answer.locator("h2")
        self.papers = page.locator(".paper")
        self.details = page.get_by_label("Details", exact=True)

    def open(self, view, **params):
        self.page.goto("about:blank")  # or a change of fragment would keep the last answer on show
        self.page.goto(f"/#{view}?{urlencode(params, doseq=True)}")
        expect(self.answer).to_have_attribute("aria-busy", "false")

    def field(self, label):
        return self.page.locator("section:not([hidden])").get_by_label(label, exact=True)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def enter(self, label, text):
        self.field(label).fill(text)
        self.field(label).press("Enter")

    def sign_in(self, secret):
        self.button("Enter a key or token").click()
        self.page.get_by_label("API key or token").fill(secret)
        self.page.keyboard.press("Enter")

    def expect_titles(self, rows, items):
        expect(self.answer.locator(f"{rows} .title")).to_have_text([i["title"] for i in items])

    def boxes(self, selector):
        self.page.wait_for_selector(selector)
        return self.page.locator(selector).evaluate_all(
            "elements => elements.map(element => element.getBoundingClientRect().toJSON())"
        )

    def claim_errors(self, text):
        """Chromium itself logs each request that fails, whatever the page does about it."""
        assert any(text in error for error in self.errors)
        self.errors[:] = [error for error in self.errors if text not in error]
