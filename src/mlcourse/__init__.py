"""A confined, fast grader for nbgrader courses. It knows no machine learning."""

__version__ = "2.0.0"
