"""Run the jobs one at a time, each in a new process."""

import os
import threading
from contextlib import suppress

import psutil

from mlcourse.course.times import utc_now
from mlcourse.sandbox.support import ONE_THREAD, import_path, start_python
from mlcourse.web.jobs.job import Job, stored_jobs
from mlcourse.web.served_course import ServedCourse
from mlcourse.web.watching import log

# A job during which the server has stopped so often may be the cause.
MOST_STARTS = 5
# One that reports no progress for so long is ended, so that the others get their turn.
SILENT_SECONDS = 1800


class JobQueue:
    """`has_news` is set while a job waits."""

    def __init__(self, served: ServedCourse) -> None:
        self._served, self._lock, self.has_news = served, threading.Lock(), threading.Event()
        self._jobs = {(job.kind, job.assignment): job for job in stored_jobs(served.course)}

    def last(self, kind: str, name: str) -> Job | None:
        return self._jobs.get((kind, name))

    def start(self, job: Job) -> bool:
        """Return False, and do nothing, if the same is waiting or running."""
        with self._lock:
            if (last := self.last(job.kind, job.assignment)) and not last.ended:
                return False
            job.save(self._served.course)
            self._jobs[job.kind, job.assignment] = job
        self.has_news.set()
        return True

    def run_once(self, scheduler: str = "") -> None:
        """The one that has waited longest."""
        with self._lock:
            waiting = [job for job in self._jobs.values() if not job.ended]
        if not (job := min(waiting, key=lambda job: job.asked, default=None)):
            return
        job.starts, job.step = job.starts + 1, "Starting"
        try:
            job.save(self._served.course)
            if job.starts > MOST_STARTS:
                job.problem = f"the server stopped {MOST_STARTS} times before it was finished"
            else:
                self._run(job, scheduler)
        except OSError as error:
            job.problem = str(error)
        with self._lock:
            job.ended = utc_now()
            self.has_news.set()
            job.save(self._served.course)

    def _run(self, job: Job, scheduler: str) -> None:
        root, environment = self._served.root, {**os.environ, **ONE_THREAD, **import_path()}
        process, connection = start_python(("-m", "mlcourse.web.jobs.job_main"), environment, root)
        try:
            with suppress(psutil.Error):
                psutil.Process(process.pid).nice(10)
            connection.send((root, job, scheduler))
            while connection.poll(SILENT_SECONDS):
                news = connection.recv()
                if details := news.pop("details", ""):
                    log.warning("%s of %s: %s", job.kind, job.assignment, details)
                vars(job).update(news)
                if news.keys() & {"found", "problem"}:
                    return
            job.problem = f"it made no progress for {SILENT_SECONDS // 60} minutes"
        except (EOFError, ConnectionError):
            job.problem = "its process ended unexpectedly"
        finally:
            connection.close()
            process.kill()
            process.wait()
