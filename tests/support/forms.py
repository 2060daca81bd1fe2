"""Fill in a page's form as a browser would: what is not named is sent as the page shows it."""

import html
import re

from bs4 import BeautifulSoup


class OpenForm:
    def __init__(self, user, text, name, path=""):
        self.user, self.fields = user, {}
        form = BeautifulSoup(text, "html.parser").find("form", id=name)
        self.action = form.get("action") or path
        for one in form.select("input[name]:not([disabled]), select[name]:not([disabled])"):
            if one.name == "select":
                chosen = one.find("option", selected=True) or one.find("option")
                self.fields[one["name"]] = chosen["value"]
            elif one.get("type") != "checkbox":
                self.fields[one["name"]] = one.get("value", "")
            elif one.has_attr("checked"):
                self.fields.setdefault(one["name"], []).append(one["value"])

    def send(self, typed=(), files=None):
        self.reply = self.user.post(self.action, files, **self.fields | dict(typed))
        return self.reply

    def save(self, typed=(), files=None):
        """Return what the next page says was done."""
        reply = self.send(typed, files)
        assert reply.status_code == 303, _note(reply.text, "refused") or reply.text
        return _note(self.user.page(reply.headers["Location"]), "done")

    def refusal(self, typed=(), files=None):
        """Return its words. The form is then as the refusing page shows it."""
        reply = self.send(typed, files)
        assert reply.status_code == 400
        self.fields = OpenForm(self.user, reply.text, self.fields["form"]).fields
        return _note(reply.text, "refused")

    def agree(self, typed=(), moves=1):
        """For a change that must ask first, as it moves so many marks."""
        reply = self.send(typed)
        assert f"This moves {moves} mark" in reply.text, reply.text
        return OpenForm(self.user, reply.text, "again", self.action).save({"why": "As announced"})


def open_form(user, path, name):
    return OpenForm(user, user.page(path), name)


def undo_last(user):
    text = user.page("/staff/changes")
    return OpenForm(user, text, re.search(r'id="(undo-\d+)"', text)[1])


def _note(text, name):
    found = re.search(rf'id="{name}">(.*?)</div>', text, re.DOTALL)
    return html.unescape(re.sub("<.*?>", "", found[1])) if found else ""
