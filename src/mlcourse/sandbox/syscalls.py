"""Which system calls student code may make, enforced by seccomp. All others fail."""

import ctypes
import errno
import fcntl
import os
import socket
import tempfile
import termios

_ALLOWED = """
    read write readv writev pread64 pwrite64 close close_range lseek dup dup2 dup3 pipe pipe2
    stat fstat lstat newfstatat statx statfs fstatfs access faccessat faccessat2 getdents getdents64
    readlink readlinkat getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat
    renameat2 ftruncate fsync fdatasync fadvise64 umask sendfile
    mmap munmap mremap mprotect madvise msync brk membarrier
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait sigaltstack pause alarm
    getitimer setitimer nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times
    poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
    sendto recvfrom getsockname getpeername getsockopt shutdown
    futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity getcpu restart_syscall
    getpid getppid gettid getuid geteuid getgid getegid getgroups getrusage getrlimit getrandom
    uname sysinfo exit exit_group
"""
# Landlock does not guard these, and shutil.copy needs them to succeed, so they do nothing.
_IGNORED = "chmod fchmod fchmodat utime utimes utimensat listxattr llistxattr flistxattr"
_FCNTL = "F_DUPFD F_DUPFD_CLOEXEC F_GETFD F_SETFD F_GETFL F_SETFL F_GETLK F_SETLK"
_IOCTL = "TCGETS TIOCGWINSZ FIONREAD FIONBIO FIOCLEX FIONCLEX"
_CLONE_THREAD = 0x10000
_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _SECCOMP_MODE_FILTER = 1, 22, 2
_CAPABILITY_VERSION_3 = 0x20080522

_libc = ctypes.CDLL(None, use_errno=True)


class _Program(ctypes.Structure):
    _fields_ = [("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p)]


def build_filter() -> bytes:
    """Compile the filter once, so that each student's process only has to load it."""
    import pyseccomp as sc

    rules = sc.SyscallFilter(sc.ERRNO(errno.EPERM))

    def add(name: str, *conditions: sc.Arg, action: int = sc.ALLOW) -> None:
        # Not every processor has every call.
        if sc.resolve_syscall(sc.Arch.NATIVE, name) >= 0:
            rules.add_rule(action, name, *conditions)

    for name in _ALLOWED.split():
        add(name)
    for name in _IGNORED.split():
        add(name, action=sc.ERRNO(0))
    for name, flags in (("open", 1), ("openat", 2)):
        # Before Linux 6.2, Landlock let O_RDONLY | O_TRUNC empty a file that is only readable.
        add(name, sc.Arg(flags, sc.MASKED_EQ, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            add(name, sc.Arg(flags, sc.MASKED_EQ, os.O_ACCMODE, mode))
    for command in _FCNTL.split():
        add("fcntl", sc.Arg(1, sc.EQ, getattr(fcntl, command)))
    for request in _IOCTL.split():
        add("ioctl", sc.Arg(1, sc.EQ, getattr(termios, request)))
    # Threads, but no processes. The C library falls back from clone3, whose flags are unseen.
    add("clone", sc.Arg(0, sc.MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    add("clone3", action=sc.ERRNO(errno.ENOSYS))
    add("prlimit64", sc.Arg(0, sc.EQ, 0))
    # asyncio needs a pair. A datagram pair could be aimed at other addresses; a stream cannot.
    stream = sc.Arg(1, sc.MASKED_EQ, 0xF, socket.SOCK_STREAM)
    add("socketpair", sc.Arg(0, sc.EQ, socket.AF_UNIX), stream)
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()


def load_filter(program: bytes) -> None:
    compiled = _Program(len(program) // 8, program)
    _check(
        _libc.prctl(_PR_SET_SECCOMP, ctypes.c_ulong(_SECCOMP_MODE_FILTER), ctypes.byref(compiled))
    )


def drop_capabilities() -> None:
    """Root could otherwise raise its own limits."""
    header = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0)
    _check(_libc.capset(header, (ctypes.c_uint32 * 6)()))


def die_with_parent() -> None:
    _check(_libc.prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(9)))


def _check(result: int) -> None:
    if result != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
