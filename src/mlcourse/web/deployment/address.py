"""Find out whether the public address leads to this very server."""

import socket
import ssl
import threading
from contextlib import closing
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from queue import Empty, SimpleQueue
from urllib.parse import urlsplit

from mlcourse import __version__
from mlcourse.course.folder import Course
from mlcourse.web.state import IDENTITY, last_address, state_file

# The server answers here with this prefix and a number that is new at each start.
IDENTITY_PATH, IDENTITY_PREFIX = "/identity", "mlcourse server "
ANSWER_SECONDS = 10
_SETTING = "c.Server.url on the Settings page"
_NO_UPSTREAM = HTTPStatus.BAD_GATEWAY, HTTPStatus.SERVICE_UNAVAILABLE, HTTPStatus.GATEWAY_TIMEOUT


def why_unreached(course: Course, url: str) -> str:
    """The cause and what to do, or nothing if the course's running server answers there."""
    found: SimpleQueue[str] = SimpleQueue()
    # A socket's time limit covers neither the look-up of a name nor a reply that keeps coming.
    threading.Thread(target=lambda: found.put(_cause(course, url)), daemon=True).start()
    try:
        return found.get(timeout=ANSWER_SECONDS)
    except Empty:
        return f"nothing answered in {ANSWER_SECONDS:g} s; check the DNS record and the firewall"


def _cause(course: Course, url: str) -> str:
    try:
        status, location, text = _ask(url)
    except socket.gaierror:
        return f"its name is not found; correct {_SETTING}, or add the name to DNS"
    except ConnectionRefusedError:
        return "the connection is refused; start the proxy, and check its port"
    except ssl.SSLCertVerificationError as error:
        why = error.verify_message.rstrip(".")
        return (
            f"its certificate is not accepted ({why}); give the proxy a valid one, with its chain"
        )
    except ssl.SSLError as error:
        return f"TLS fails there ({error.reason}); check that the proxy serves HTTPS on that port"
    except (OSError, HTTPException, ValueError) as error:
        return f"the request failed ({str(error).strip()[:80]}); check {_SETTING} and the proxy"
    remedy = f"correct {_SETTING}, or make the proxy pass requests to {last_address(course)}"
    if text.startswith(IDENTITY_PREFIX):
        identity = state_file(course, IDENTITY)
        is_own = identity.exists() and text == identity.read_text("utf-8")
        return "" if is_own else f"another mlcourse server answers there; {remedy}"
    if status in _NO_UPSTREAM:
        return f"a proxy answers there, but reaches no server (status {status}); {remedy}"
    if location:
        return f"it redirects to {location[:200]}; {remedy}"
    return f"another site answers there (status {status}); {remedy}"


def _ask(url: str) -> tuple[int, str, str]:
    """The status, where it redirects to, and the start of the body. No redirect is followed."""
    parts = urlsplit(url)
    kind = HTTPSConnection if parts.scheme == "https" else HTTPConnection
    host, port = parts.hostname or "", parts.port or kind.default_port
    with closing(kind(host, port, timeout=2 * ANSWER_SECONDS)) as connection:
        connection.request("GET", IDENTITY_PATH, headers={"User-Agent": f"mlcourse/{__version__}"})
        reply = connection.getresponse()
        return reply.status, reply.getheader("Location", ""), reply.read(200).decode("latin-1")
