"""A template: an interpreter that has imported a program's libraries, and forks to run it.

Its arguments are a listening socket, the pid of the test run, the program and the modules.
"""

import contextlib
import fcntl
import gc
import importlib
import os
import pickle
import pkgutil
import runpy
import select
import signal
import socket
import sys
import tempfile

LARGEST_REQUEST = 1 << 17


def import_all(names):
    """`package.*` stands for all its modules. The program itself reports any that fails."""
    for name in names:
        with contextlib.suppress(Exception):
            module = importlib.import_module(name.removesuffix(".*"))
            if name.endswith(".*"):
                inner = pkgutil.walk_packages(module.__path__, f"{module.__name__}.")
                import_all(one.name for one in inner)


def fork_for_each_request(listener, test_run):
    """Returns only in a child, with its request. Tells each caller the pid, and then the status."""
    children = {}
    while True:
        ready, _, _ = select.select([listener, test_run, *children], [], [])
        if test_run in ready:
            for pid, _ in children.values():
                os.kill(pid, signal.SIGKILL)
            os._exit(0)
        for ended in children.keys() & ready:
            pid, caller = children.pop(ended)
            os.close(ended)
            with caller, contextlib.suppress(OSError):
                caller.send(b"%d" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
        if listener in ready:
            caller, _ = listener.accept()
            request, descriptors, _, _ = socket.recv_fds(caller, LARGEST_REQUEST, 16)
            if request and (pid := os.fork()) == 0:
                for one in (listener, caller, *(other for _, other in children.values())):
                    one.close()
                for descriptor in (test_run, *children):
                    os.close(descriptor)
                return descriptors, *pickle.loads(request)
            for descriptor in descriptors:
                os.close(descriptor)
            if request:
                children[os.pidfd_open(pid)] = pid, caller
                with contextlib.suppress(OSError):
                    caller.send(b"%d" % pid)


def become(descriptors, numbers, arguments, folder, environment):
    """Make this fork look like a process that was just started so."""
    os.setsid()
    spare = [
        fcntl.fcntl(one, fcntl.F_DUPFD, max(*numbers, *descriptors) + 1) for one in descriptors
    ]
    for descriptor in descriptors:
        os.close(descriptor)
    for descriptor, number in zip(spare, numbers, strict=True):
        os.dup2(descriptor, number)
        os.close(descriptor)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv[1:], tempfile.tempdir = arguments, None
    # Or a test that expects the product to seed it could not fail.
    if chance := sys.modules.get("numpy.random"):
        chance.seed()


if __name__ == "__main__":
    listening, owner, program, *modules = sys.argv[1:]
    sys.modules.setdefault("rfc3987_syntax", None)
    gc.disable()
    import_all(modules)
    if "zygote" not in program:
        runpy.run_path(os.path.join(os.path.dirname(__file__), "warm.py"))["install"]()
    gc.freeze()
    gc.enable()
    become(*fork_for_each_request(socket.socket(fileno=int(listening)), os.pidfd_open(int(owner))))
    runpy.run_module(program, run_name="__main__", alter_sys=True)
