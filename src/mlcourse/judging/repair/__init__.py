"""Find and read a student's notebook as it really arrives. Submitted files are never altered."""


class Unreadable(Exception):
    """We cannot tell what work is meant. The message says why, for instructor and student."""
