"""A person at a browser, who finds things by the words on the page."""

import io
import os
import re
from pathlib import Path
from urllib.parse import urlsplit

from PIL import Image
from playwright.sync_api import expect

PATIENCE = 120_000
#: Set this variable to write the tutorial's pictures afresh.
TAKES_PICTURES = "TUTORIAL_PICTURES" in os.environ
PICTURES = Path(__file__).parents[2] / "docs" / "images"
#: Pages that only show progress, and move on by themselves.
WAITING_ROOM = re.compile(r"/(jobs/[^/]+|next)/$")
REPORT_ANSWERS = "addEventListener('input', ({target}) => answered(location.pathname + target.name), true)"

expect.set_options(timeout=PATIENCE)


class Visitor:
    def __init__(self, chromium, site, role):
        """Sign in with the password that the server printed."""
        self.context = chromium.new_context(viewport={"width": 1100, "height": 760}, locale="en-GB")
        self.context.set_default_timeout(PATIENCE)
        self.page, self.screens, self.answers, self.complaints = self.context.new_page(), [], set(), []
        self.page.on("pageerror", lambda error: self.complaints.append(str(error)))
        self.page.on("response", lambda answer: answer.status >= 500 and self.complaints.append(answer.url))
        self.page.goto(site.url)
        username, password = re.search(rf"{role}: +username (\S+) +password (\S+)", site.log()).groups()
        self.fills({"Username or email": username, "Password": password}).presses("Sign in").sees("Experiments")

    def starts_counting(self):
        """From the next page on, note each screen that is reached and each field that is answered."""
        self.page.on("framenavigated", lambda frame: self._arrives(urlsplit(frame.url).path))
        self.page.expose_function("answered", lambda field: self.answers.add(field))
        self.page.add_init_script(REPORT_ANSWERS)
        return self

    def sees(self, heading):
        expect(self.page.get_by_role("heading", level=1)).to_contain_text(heading)
        self.page.wait_for_load_state()
        return self

    def reads(self, words):
        expect(self.page.locator("body")).to_contain_text(words)
        return self

    def presses(self, name, within=None):
        (within or self.page).get_by_role("button", name=name).first.click()
        return self

    def follows(self, name):
        self.page.get_by_role("link", name=name).first.click()
        return self

    def opens(self, entry):
        self.page.get_by_role("navigation", name="Experiment").get_by_role("link", name=entry).click()
        return self

    def fills(self, answers):
        for label, answer in answers.items():
            field = self.page.get_by_label(label).first
            if field.evaluate("field => field.tagName") == "SELECT":
                field.select_option(answer)
            else:
                field.fill(answer)
        return self

    def ticks(self, *labels):
        for label in labels:
            self.page.get_by_label(label).first.check()
        return self

    def attaches(self, name, content):
        self.page.locator("[type=file]").set_input_files({"name": name, "mimeType": "text/csv", "buffer": content})
        return self

    def pictures(self, name, part="main", height=620):
        """Keep the top of a part of the page, in few colours so that the file is small."""
        if TAKES_PICTURES:
            self.page.wait_for_load_state("networkidle")
            whole = Image.open(io.BytesIO(self.page.screenshot(full_page=True))).convert("RGB")
            box, margin = self.page.locator(part).first.evaluate(_BOX), 0 if part == "body" else 12
            bottom = box["y"] + min(box["height"], height)
            cut = whole.crop((box["x"] - margin, box["y"] - margin, box["x"] + box["width"] + margin, bottom + margin))
            PICTURES.mkdir(exist_ok=True)
            cut.quantize().save(PICTURES / f"{name}.png", optimize=True)
        return self

    def _arrives(self, path):
        if not WAITING_ROOM.search(path) and self.screens[-1:] != [path]:
            self.screens.append(path)


_BOX = """part => {
  const {x, y, width, height} = part.getBoundingClientRect();
  return {x, y: y + scrollY, width, height};
}"""


class Typist(Visitor):
    """A visitor with no mouse, who gets to everything by the Tab key."""

    def presses(self, name, within=None):
        self._reaches((within or self.page).get_by_role("button", name=name).first).press("Enter")
        return self

    def follows(self, name):
        self._reaches(self.page.get_by_role("link", name=name).first).press("Enter")
        return self

    def fills(self, answers):
        for label, answer in answers.items():
            field = self.page.get_by_label(label).first
            keyboard = self._reaches(field)
            if field.evaluate("field => field.tagName") == "SELECT":
                keyboard.press("Home")
                self._repeats("ArrowDown", field, _IS_CHOSEN, answer)
            else:
                keyboard.press("ControlOrMeta+a")
                keyboard.type(answer)
        return self

    def ticks(self, *labels):
        for label in labels:
            box = self.page.get_by_label(label).first
            if box.get_attribute("type") == "radio":
                self._repeats("Tab", box, "box => box.name === document.activeElement.name")
                self._repeats("ArrowDown", box, _HAS_FOCUS)
            if not box.is_checked():
                self._reaches(box).press("Space")
        return self

    def attaches(self, name, content):
        with self.page.expect_file_chooser() as chooser:
            self._reaches(self.page.locator("[type=file]")).press("Space")
        chooser.value.set_files({"name": name, "mimeType": "text/csv", "buffer": content})
        return self

    def _reaches(self, target):
        self._repeats("Tab", target, _HAS_FOCUS)
        return self.page.keyboard

    def _repeats(self, key, target, condition, argument=None):
        for _ in range(200):
            if target.evaluate(condition, argument):
                return
            self.page.keyboard.press(key)
        raise AssertionError(f"{key} never gets to {target}.")


_HAS_FOCUS = "part => part === document.activeElement"
_IS_CHOSEN = "(menu, answer) => [menu.value, menu.selectedOptions[0].label].includes(answer)"
