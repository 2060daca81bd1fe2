"""The one error that commands print as a line instead of a traceback."""


class CourseError(Exception):
    """Something that the user can put right. The message names the cause."""


class UnknownAssignment(CourseError):
    def __init__(self, words: str, name: str = "") -> None:
        super().__init__(words)
        self.name = name
