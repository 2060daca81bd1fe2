"""The one error that commands print as a line instead of a traceback."""


class CourseError(Exception):
    """Something that the user can put right. The message names the cause."""
