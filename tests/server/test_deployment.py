"""The checks of a deployment, in `mlcourse doctor` and on the staff's page."""

import os
import shlex
import shutil
import socket
import subprocess
import threading
from contextlib import contextmanager
from datetime import timedelta
from socketserver import BaseRequestHandler, TCPServer
from unittest.mock import Mock, patch

import pytest

from mlcourse import __version__
from mlcourse.course.folder import Course
from mlcourse.course.last_backup import LastBackup, record_backup
from mlcourse.course.times import utc_now
from mlcourse.web.deployment import latest
from mlcourse.web.deployment.checks import GB, check_deployment
from support.commands import PATIENCE, wait_until
from support.course import TINY
from support.nginx import proxy_in
from support.notebooks import save
from support.serving import serving

ADDRESS, PRIVACY, WRITING, DISK, BACKUP = range(5)
NOBODY = 65534
# No server runs for the courses that have this, so nothing connects to it.
HAS_URL = "c.Server.url = 'https://localhost'"


@pytest.fixture(autouse=True)
def free_disk(monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", Mock(return_value=(usage := Mock(free=5 * GB))))
    return usage


@pytest.fixture
def doctor(monkeypatch):
    """Without its slow checks of confinement and libraries, which have tests of their own."""
    monkeypatch.setattr("mlcourse.cli.machine.try_protections", lambda *_: ())
    monkeypatch.setattr("mlcourse.cli.machine.library_sets", lambda *_: ())
    return lambda course, status: course.mlcourse("doctor", status=status)


def check(course, which):
    return check_deployment(Course.open(course.root))[which]


def fault(course, which):
    words, holds = check(course, which)
    assert not holds, words
    return words


def fault_at(served, url):
    served.set(f"c.Server.url = {url!r}")
    return fault(served.course, ADDRESS)


@contextmanager
def site(reply):
    """It answers with these bytes. Gives its address, and the User-Agent of each request."""
    agents = []

    class Handler(BaseRequestHandler):
        def handle(self):
            agents.append(self.request.recv(9999).partition(b"User-Agent: ")[2].split(b"\r")[0])
            self.request.sendall(reply)

    with TCPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_address[1]}", agents
        server.shutdown()


@contextmanager
def closed_port():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{unused.getsockname()[1]}"


def test_a_course_that_is_run_by_files_needs_no_server_or_backup(course, doctor):
    course.submit("ann")
    output = doctor(course, status=0)
    assert "ok    no server is set up" in output and "ok    there is no backup yet" in output
    assert not (course.root / ".mlcourse/server").exists()


def test_doctor_and_the_staffs_page_show_the_same_faults_and_their_end(served, doctor):
    course, staff = served.course, served.staff().sign_in()

    def checked_again():
        assert staff.post("/staff/checks").status_code == 303
        return wait_until(lambda: "Checking now" not in (p := staff.page("/staff")) and p, "checks")

    served.student().send()
    output, page = doctor(course, status=1), checked_again()
    assert "2 checks failed" in output and "of the server's checks failed" in page
    faults = (
        f"c.Server.url is not set, so links lead to {served.url};",
        "here is no backup yet; start daily backups on the Course page, or run",
    )
    assert all(words in output and words in page for words in faults)

    served.set(f"c.Server.url = {served.url!r}")
    record_backup(Course.open(course.root), LastBackup(utc_now(), "/backup/course"))
    output, page = doctor(course, status=0), checked_again()
    for words in f"{served.url} reaches this server", " ago, to /backup/course":
        assert words in output and words in page and not any(one in page for one in faults)
    assert "Checked on" in page


def test_neither_the_page_nor_a_receipt_waits_for_the_address(served):
    staff = served.staff().sign_in()
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(PATIENCE)
        served.set(f"c.Server.url = 'http://127.0.0.1:{silent.getsockname()[1]}'")
        staff.post("/staff/checks")
        with silent.accept()[0] as asking:
            assert "Checking now" in staff.page("/staff")
            served.student().send()
            # The check can show this answer only if it was still waiting.
            asking.recv(9999)
            asking.sendall(b"HTTP/1.0 418 Teapot\r\n\r\n")
    wait_until(lambda: "(status 418)" in staff.page("/staff"), "the check")


def test_the_checks_are_made_again_unasked_once_they_are_old(course):
    checks, served = latest.LatestChecks(), Mock(course=Course.open(course.root))
    checks.run_if_due(served)
    first = checks.last
    with patch.object(latest, "utc_now", lambda: first.at + latest.INTERVAL / 2):
        checks.run_if_due(served)
    assert checks.last is first and not checks.is_pending
    with patch.object(latest, "utc_now", lambda: first.at + latest.INTERVAL * 2):
        checks.run_if_due(served)
    assert checks.last.at > first.at


def test_a_copy_of_the_course_is_not_taken_for_this_server(served, own_course):
    served.set(f"c.Server.url = {served.url!r}")
    state = served.course.root / ".mlcourse/server"
    shutil.copytree(state, own_course.root / ".mlcourse/server", dirs_exist_ok=True)
    own_course.configure(f"c.Server.url = {served.url!r}")
    assert "is not running; start `mlcourse serve`" in fault(own_course, ADDRESS)
    with serving(own_course) as copy:
        assert "another mlcourse server answers" in (words := fault(own_course, ADDRESS))
        assert words.endswith(f"pass requests to {copy.url}")
    assert check(served.course, ADDRESS).holds


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (b"HTTP/1.0 200 OK\r\n\r\nWelcome \xff", "another site answers there (status 200)"),
        (b"HTTP/1.0 404 Not Found\r\n\r\n", "another site answers there (status 404)"),
        (b"HTTP/1.0 302 Found\r\nLocation: /login\r\n\r\n", "it redirects to /login;"),
        (b"SSH-2.0\r\n", "the request failed (SSH-2.0)"),
    ],
)
def test_another_site_is_named(served, reply, words):
    with site(reply) as (url, agents):
        assert words in fault_at(served, url)
    assert set(agents) == {f"mlcourse/{__version__}".encode()}


def test_each_cause_of_no_answer_is_named(served, monkeypatch):
    with closed_port() as url:
        assert "the connection is refused" in fault_at(served, url)
        with patch("socket.getaddrinfo", side_effect=socket.gaierror(socket.EAI_NONAME, "")):
            assert "its name is not found" in fault_at(served, url)
    with site(b"HTTP/1.0 400 Bad Request\r\n\r\n") as (url, _):
        assert "TLS fails there" in fault_at(served, url.replace("http:", "https:"))
    assert "is no address such as" in fault_at(served, "localhost")
    monkeypatch.setattr("mlcourse.web.deployment.address.ANSWER_SECONDS", 0.01)
    done = threading.Event()
    with closed_port() as url, patch("socket.getaddrinfo", lambda *_: done.wait() and []):
        assert "nothing answered in 0.01 s" in fault_at(served, url)
        done.set()


def test_behind_nginx_the_certificate_and_the_upstream_are_checked(served, tmp_path, monkeypatch):
    with proxy_in(tmp_path / "nginx") as proxy, closed_port() as nowhere:
        with proxy.passing_to(served.url):
            assert "certificate is not accepted (self" in fault_at(served, proxy.url)
            monkeypatch.setenv("SSL_CERT_FILE", proxy.certificate)
            assert check(served.course, ADDRESS).holds
            assert "mismatch" in fault_at(served, f"https://127.0.0.1:{proxy.port}")
        with proxy.passing_to(nowhere):
            assert "reaches no server (status 502)" in fault_at(served, proxy.url)


@pytest.mark.parametrize(
    "name", ["attempts", f"attempts/ann/{TINY}", "gradebook.db", ".mlcourse/server/lock"]
)
def test_what_the_server_cannot_write_is_named_and_the_command_mends_it(course, name):
    for path in f"attempts/ann/{TINY}/.keep", ".mlcourse/server/lock", ".mlcourse/server/identity":
        save(course.root / path, b"")
    if is_root := os.geteuid() == 0:
        subprocess.run(["chown", "-R", str(NOBODY), course.root], check=True)
    assert check(course, WRITING).holds
    faults = [lambda path: path.chmod(0o500)]
    if is_root:
        faults.append(lambda path: os.chown(path, 0, 0))
    for spoil in faults:
        spoil(course.root / name)
        assert f"cannot write {course.root / name};" in (words := fault(course, WRITING))
        subprocess.run(shlex.split(words.split("`")[1]), check=True)
        assert check(course, WRITING).holds


def test_no_command_is_offered_for_a_folder_outside_the_course(course, tmp_path):
    (folder := tmp_path / "databases").mkdir()
    shutil.move(course.root / "gradebook.db", folder)
    course.configure(f"c.CourseDirectory.db_url = 'sqlite:///{folder}/gradebook.db'")
    with patch("os.access", lambda path, *_, **__: path != folder):
        assert f"cannot write {folder}; allow that" in fault(course, WRITING)


def test_a_disk_that_is_nearly_full_fails(course, free_disk):
    free_disk.free = GB
    assert check(course, DISK) == ("the disk has 1.0 GB free", True)
    free_disk.free = GB // 2
    assert f"the disk of {course.root} has only 512 MB free" in fault(course, DISK)


@pytest.mark.parametrize(
    ("setting", "has_work", "hours", "holds"),
    [
        *((HAS_URL, False, None, True), (HAS_URL, True, None, False)),
        *((HAS_URL, True, 25, True), (HAS_URL, True, 27, False), ("", True, 999, True)),
    ],
)
def test_a_server_with_work_needs_a_daily_backup(course, setting, has_work, hours, holds):
    course.configure(setting)
    if has_work:
        course.submit("ann")
    if hours:
        record_backup(Course.open(course.root), LastBackup(utc_now() - timedelta(hours=hours), "b"))
    assert check(course, BACKUP).holds == holds
