"""The parts of `mlcourse serve` in this process. Its threads' work is done when it is asked for."""

import re

from werkzeug.test import Client

from mlcourse.web.app import make_app
from mlcourse.web.context import Parts
from mlcourse.web.final_grades import FinalGrades
from mlcourse.web.lti.passback import Passback
from mlcourse.web.lti.tool import Tool
from mlcourse.web.receiving import Receiver
from mlcourse.web.served_course import ServedCourse
from support.course import read_csv


class Server:
    def __init__(self, root, judges):
        self._root, self._judges, self._browsers = root, judges, {}
        self._tokens = {row["student_id"]: row["token"] for row in read_csv(root / "links.csv")}

    def start(self):
        """Again, as after a kill: whatever was not saved is gone."""
        served = ServedCourse(self._root)
        self.receiver = Receiver(served, lambda: self._judges, 2)
        grades, tool = FinalGrades(served), Tool(served)
        passback = Passback(served, grades, tool)
        self._app = make_app(Parts(served, self.receiver, grades, tool, passback))
        self.receiver.load_tests()

    def judge(self, most=999):
        """Some of the attempts that wait. Return how many."""
        pool, done = self.receiver.pool, 0
        while done < most and (job := pool._next()):
            pool._waiting.remove(job)
            pool._running[job.attempt.student] = job
            pool._run(job)
            done += 1
        assert not pool.problems
        return done

    def catch_up(self):
        self.judge()
        self.receiver.save()
        while self.judge():
            self.receiver.save()

    def api(self, who, method, path, **options):
        headers = {"Authorization": f"Bearer {self._tokens[who]}"}
        return Client(self._app).open(path, method=method, headers=headers, **options)

    def page(self, who, path):
        """It is empty if there is no such page for this student."""
        if who not in self._browsers:
            self._browsers[who] = browser = Client(lambda *request: self._app(*request))
            csrf = re.search(r'name="csrf_token" value="(.*?)"', browser.get("/sign-in").text)[1]
            browser.post("/sign-in", data={"csrf_token": csrf, "token": self._tokens[who]})
        reply = self._browsers[who].get(path)
        assert reply.status_code in (200, 404), reply.text
        return reply.text if reply.status_code == 200 else ""
