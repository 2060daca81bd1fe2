"""The class server, and the links by which people sign in to it."""

import logging
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

import click

from mlcourse.cli import common
from mlcourse.course.errors import CourseError
from mlcourse.records.access import Account, Role, issue_tokens, revoke_tokens
from mlcourse.records.gradebook import open_gradebook
from mlcourse.sandbox.support import why_unconfined
from mlcourse.web import links as listing
from mlcourse.web.served_course import ServedCourse
from mlcourse.web.settings import LOOPBACK, Settings, site_address
from mlcourse.web.state import last_address
from mlcourse.web.watching import log

DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 8000
FIRST_STAFF = Account(Role.STAFF, "instructor")
port_option = click.option(
    "--port",
    default=DEFAULT_PORT,
    show_default=True,
    type=click.IntRange(0, 65535),
    help="0 takes any that is free.",
)
_EXTRA = ("flask", "flask_wtf", "pylti1p3", "waitress")


@click.command()
@click.option("--host", default=DEFAULT_HOST, show_default=True, help="The address to listen on.")
@port_option
@click.option("--scheduler", default="", metavar="ADDRESS", help="Judge on this Dask cluster.")
def serve(host: str, port: int, scheduler: str) -> None:
    """Start the class server, on which staff run the term and students hand in."""
    run_server(host, port, scheduler)


def require_server() -> None:
    if not all(map(find_spec, _EXTRA)):
        raise CourseError('the server needs more packages: install this project with ".[serve]"')
    if cause := why_unconfined():
        raise CourseError(f"the server runs student code only in confinement, and {cause}")


def run_server(
    host: str, port: int, scheduler: str = "", then: Callable[[str], None] | None = None
) -> None:
    """`then` is given the address, once the server listens."""
    require_server()
    from mlcourse.web import running

    def announce(served: ServedCourse, address: str) -> None:
        own = served.standings("")
        names = [one.name for one in served.handouts() if own[one.name].window.has_opened]
        click.echo(f"Serving on {address}. Press Ctrl-C to stop.")
        click.echo(f"Students can see: {', '.join(names) or 'nothing yet'}.")
        if host not in LOOPBACK and not served.settings.url.startswith("https:"):
            click.echo("warning: tokens and grades cross the network unencrypted; use a TLS proxy.")
        if then:
            then(address)
        else:
            _print_first_link(served, address)

    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
    log.setLevel(logging.INFO)
    running.serve(Path.cwd(), host, port, scheduler, announce)


def _print_first_link(served: ServedCourse, address: str) -> None:
    """Unless staff can sign in already, since what is printed may go into a log."""
    holders = served.class_list.tokens.values()
    if served.settings.platforms or any(one.role == Role.STAFF for one in holders):
        return click.echo("For a new staff link, run `mlcourse links --staff NAME`.")
    with open_gradebook(served.course) as gradebook:
        (token,) = issue_tokens(gradebook, [FIRST_STAFF]).values()
        gradebook.db.commit()
    link = listing.personal_link(served.settings.url or address, token)
    return click.echo(f"Your staff link. It is a password, and is shown only once:\n  {link}")


@click.command()
@click.option("--to", "path", metavar="FILE.csv", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--student", "students", multiple=True, metavar="ID", help="Only this student.")
@click.option("--staff", multiple=True, metavar="NAME", help="A link for staff, who see all work.")
@click.option("--marker", "markers", multiple=True, metavar="NAME", help="One who only marks.")
@click.option("--reissue", is_flag=True, help="Withdraw their earlier links.")
@click.option("--revoke", is_flag=True, help="Withdraw their links, and issue none.")
@click.option("--url", metavar="ADDRESS", help="[default: c.Server.url, or where it last listened]")
def links(
    path: Path | None,
    students: tuple[str, ...],
    staff: tuple[str, ...],
    markers: tuple[str, ...],
    reissue: bool,
    revoke: bool,
    url: str | None,
) -> None:
    """Issue personal links to the server. Earlier ones go on working."""
    if revoke and (path or reissue):
        raise CourseError(
            "--revoke issues no link; for new ones in place of the old, use --reissue"
        )
    if not (revoke or path or students or staff or markers):
        raise CourseError("give --to FILE.csv, or name someone with --student, --staff or --marker")
    with common.locked_course() as course, open_gradebook(course) as gradebook:
        holders = listing.chosen_holders(course, gradebook, students, staff, markers)
        withdrawn = revoke_tokens(gradebook, holders) if revoke or reissue else 0
        issued = {} if revoke else issue_tokens(gradebook, holders)
        public = site_address(url) if url else Settings(course).url
        address = public or last_address(course) or f"http://{DEFAULT_HOST}:{DEFAULT_PORT}"
        if path:
            listing.write_links(course, path, holders, issued, address)
        gradebook.db.commit()
    if revoke or reissue:
        click.echo(f"Withdrew {common.count(withdrawn, 'link')}.")
    if path:
        click.echo(f"Wrote {common.count(len(issued), 'link')} to {path}. Each is a password.")
    for who, token in {} if path else issued.items():
        click.echo(f"{who.name}: {listing.personal_link(address, token)}")
    if issued and not public:
        click.echo(f"They lead to {address}. For students elsewhere, set c.Server.url.")
        click.echo("The Settings page sets it too.")
