"""A real `mlcourse serve` on loopback, and the people who use it."""

import json
import re
import shutil
import signal
from contextlib import contextmanager

import requests

from support.commands import PATIENCE, wait_until
from support.course import PLAIN, REPOSITORY, TINY, CourseFolder, read_csv
from support.notebooks import cell, notebook, save

# A choice worth 3, a scored function worth 5 and a written answer worth 2.
MIXED = "03-mixed"
STUDENTS = [f"s{number:02}" for number in range(40)]


def course_with_a_class(made_once, released_course):
    """Its links are in links.csv, and the staff's in staff.csv."""

    def make(folder):
        course = released_course.copy_to(folder)
        clutter = shutil.ignore_patterns("__pycache__")
        added = REPOSITORY / "tests/server/course"
        shutil.copytree(added, folder, ignore=clutter, dirs_exist_ok=True)
        book = notebook(cell("import numpy as np", "locked", "setup"))
        save(folder / "source" / MIXED / "mixed.ipynb", book)
        course.mlcourse("release", MIXED)
        for name in (TINY, PLAIN, MIXED):
            course.mlcourse("schedule", name, "--opens", "2001-01-01 09:00 UTC")
        rows = "".join(f"{one},<b>Synthetic</b>,{one}@example.org\n" for one in STUDENTS)
        (folder / "roster.csv").write_text(f"id,last_name,email\n{rows}")
        course.mlcourse("roster", "roster.csv")
        course.mlcourse("links", "--to", "links.csv")
        course.mlcourse("links", "--staff", "teacher", "--to", "staff.csv")

    return CourseFolder(made_once("class", make))


def loopback_session():
    session = requests.Session()
    session.trust_env = False
    return session


class Served:
    def __init__(self, course, *options):
        self.course, self._options, self.process = course, options, None
        self.log, self.url = course.root.parent / "serve.log", ""
        self._config = (course.root / "nbgrader_config.py").read_text()
        rows = [row for path in course.root.glob("[ls]*.csv") for row in read_csv(path)]
        self.tokens = {row["student_id"]: row["token"] for row in rows}
        self._unused = iter(STUDENTS)

    def start(self):
        """After a stop, on the same port."""
        port = self.url.rpartition(":")[2] or 0
        with self.log.open("w") as log:
            self.process = self.course.start(
                "mlcourse", "serve", "--port", port, *self._options, stdout=log
            )

        def announced():
            assert self.process.poll() is None, self.log.read_text()
            return re.search(r"Serving on (\S+)\. ", self.log.read_text())

        self.url = wait_until(announced, "the server to start")[1]

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        return self.process.wait(PATIENCE)

    def set(self, *lines):
        """These settings, in place of any that were set before."""
        path = self.course.root / "nbgrader_config.py"
        path.with_suffix(".new").write_text(self._config + "\n".join(lines) + "\n")
        path.with_suffix(".new").replace(path)

    def student(self):
        """One who has done nothing yet."""
        return User(self, next(self._unused))

    def staff(self):
        return User(self, "teacher")


@contextmanager
def serving(course, *options):
    served = Served(course, *options)
    try:
        served.start()
        yield served
        assert "Traceback" not in served.log.read_text()
    finally:
        served.process.kill()
        served.process.wait()
        print(served.log.read_text())


class User:
    """With no `name`, a stranger."""

    def __init__(self, served, name=""):
        self.served, self.id, self.token = served, name, served.tokens.get(name, "")
        self.browser, self.csrf = loopback_session(), ""

    def request(self, method, path, **options):
        options = {"timeout": PATIENCE, "allow_redirects": False} | options
        reply = self.browser.request(method, self.served.url + path, **options)
        if found := re.search(r'name="csrf_token" value="(.*?)"', reply.text):
            self.csrf = found[1]
        return reply

    def sign_in(self, status=303):
        self.request("GET", "/sign-in")
        assert self.post("/sign-in", token=self.token).status_code == status
        self.request("GET", "/sign-in")
        return self

    def post(self, path, files=None, **form):
        return self.request("POST", path, data={"csrf_token": self.csrf, **form}, files=files)

    def page(self, path):
        if not self.browser.cookies:
            self.sign_in()
        reply = self.request("GET", path, allow_redirects=True)
        assert reply.status_code == 200, reply.text
        return reply.text

    def api(self, method, path, **options):
        headers = {"Authorization": f"Bearer {self.token}"}
        with loopback_session() as bare:
            url = self.served.url + path
            return bare.request(method, url, headers=headers, timeout=PATIENCE, **options)

    def send(self, content=None, assignment=TINY, status=202):
        """`content` is a notebook, bytes or the answers by name. Without it, right work is sent."""
        if not isinstance(content, bytes):
            if content is None or "cells" not in content:
                content = self.served.course.answered(*[content, assignment] * bool(content))
            content = json.dumps(content).encode()
        reply = self.api("POST", f"/api/assignments/{assignment}/attempts", data=content)
        assert reply.status_code == status, reply.text
        return reply.json()

    def result(self, receipt):
        def judged():
            found = self.api("GET", receipt["url"]).json()
            return found["status"] in ("graded", "needs_review") and found

        return wait_until(judged, "the attempt to be judged")

    def attempt(self, content=None, assignment=TINY):
        return self.result(self.send(content, assignment))
