"""Old names, about to go. Use `CourseFolder` and its `copy_to`, which run commands in-process."""

from support.course import CourseFolder

Office, office = CourseFolder, CourseFolder.copy_to
