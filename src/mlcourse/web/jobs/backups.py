"""Backups by the server. After staff have asked for one, it makes one each day."""

from datetime import timedelta
from pathlib import Path

from mlcourse.course.folder import Course
from mlcourse.course.last_backup import last_backup
from mlcourse.course.times import utc_now
from mlcourse.web.jobs.job import Job, Kind
from mlcourse.web.jobs.queue import JobQueue
from mlcourse.web.served_course import ServedCourse

INTERVAL, AFTER_FAILURE = timedelta(days=1), timedelta(hours=1)


def backup_folder(course: Course) -> Path:
    """A page names no folder of the machine, so it is that of the last backup, or one beside it."""
    last = last_backup(course)
    return Path(last.folder) if last else course.root.with_name(f"{course.root.name}-backup")


def start_backup(course: Course, jobs: JobQueue, who: str) -> bool:
    return jobs.start(Job(Kind.BACKUP, "", who, {"folder": str(backup_folder(course))}))


def back_up_if_due(served: ServedCourse, jobs: JobQueue) -> None:
    job, now = jobs.last(Kind.BACKUP, ""), utc_now()
    if job and job.ended and now > job.ended + AFTER_FAILURE:
        last = last_backup(served.course)
        if not last or now > last.at + INTERVAL:
            start_backup(served.course, jobs, job.who)
