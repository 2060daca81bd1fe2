"""The one function that grades: a submission in, plain data out, and no database."""

import re
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial

from mlcourse.course.libraries.installing import NotInstalled
from mlcourse.course.libraries.sets import LibrarySet, module_names, nearest_first, recorded_sets
from mlcourse.exercises.data_files import beside
from mlcourse.judging.assignment import Assignment
from mlcourse.judging.filled_in import submission_of
from mlcourse.judging.judged_answers import StoppedForTime
from mlcourse.judging.notebook_keys import NotebookKey, make_keys
from mlcourse.judging.repair.locate import Submission
from mlcourse.judging.results import GradedSubmission
from mlcourse.judging.student_session import OtherLibraries
from mlcourse.judging.submission_run import SubmissionRun
from mlcourse.judging.ungraded import lacking_libraries
from mlcourse.notebook_kit.versions import RECORDED
from mlcourse.sandbox.zygote_client import NotPrepared
from mlcourse.sandbox.zygotes import Zygotes

__all__ = ["grade_submission", "make_keys"]
NewRun = Callable[[LibrarySet], SubmissionRun]


def grade_submission(
    assignment: Assignment,
    keys: dict[str, NotebookKey],
    submission: Submission,
    zygotes: Zygotes,
    is_final: bool = True,
) -> GradedSubmission:
    """Grade on one set of libraries: the best of those that the student may have had.

    Unless this `is_final`, work that loses marks for time gets none yet, and is `stopped_for_time`.
    """
    # Scripts, mistakes and failing examples run the course's code anew for each submission.
    reads_files = bool(assignment.files) and any(key.answer_keys for key in keys.values())
    with beside(assignment.files) if reads_files else nullcontext():
        return _on_best_libraries(assignment, keys, submission, zygotes, is_final)


def _on_best_libraries(
    assignment: Assignment,
    keys: dict[str, NotebookKey],
    submission: Submission,
    zygotes: Zygotes,
    is_final: bool,
) -> GradedSubmission:
    new_run = partial(SubmissionRun, assignment, keys, submission, zygotes, is_final=is_final)
    likely, others = _sets_for(assignment, submission)
    best: SubmissionRun | None = None
    lacking: list[tuple[LibrarySet, Exception]] = []
    try:
        for libraries in [*likely, *others]:
            is_settled = best and (best.is_over_budget or not best.may_gain)
            if is_settled or (libraries in others and not lacking):
                break
            try:
                best = _better(best, new_run, libraries)
            except (NotInstalled, NotPrepared, OtherLibraries) as error:
                if not libraries.pins:
                    raise
                # Nobody can have used a set on which the course's own cells fail, unless the
                # notebook says so.
                if isinstance(error, NotInstalled) or others or submission.libraries:
                    lacking.append((libraries, error))
    except StoppedForTime:
        return GradedSubmission(stopped_for_time=True)
    if best is None or (lacking and best.may_gain):
        libraries, cause = lacking[0]
        return lacking_libraries(assignment.templates, libraries, isinstance(cause, NotInstalled))
    return best.graded(_opened_by_reference(assignment, keys, zygotes) if best.opened else ())


def _sets_for(
    assignment: Assignment, submission: Submission
) -> tuple[list[LibrarySet], list[LibrarySet]]:
    """Those to try, likeliest first, and those that only stand in for one that cannot be had."""
    sets, works = assignment.libraries, submission.works
    if submission.libraries:
        return [one for one in sets if one.name == submission.libraries], []
    if not uses_libraries(assignment, submission):
        return [sets[0]], []
    records = [record for work in works for record in work.records]
    ordered = nearest_first(sets, records, any(work.from_colab for work in works))
    likely = recorded_sets(ordered, records) or ordered
    return likely, [one for one in ordered if one not in likely]


def uses_libraries(assignment: Assignment, submission: Submission) -> bool:
    """Whether any code names a module in which the sets may differ."""
    modules = {"pylab", *RECORDED.values(), *module_names(assignment.libraries)}
    names = re.compile(rf"\b(?:{'|'.join(sorted(modules))})\b")
    ours = (cell for template in assignment.templates.values() for cell in template["cells"])
    files = (*assignment.files.items(), *submission.files.items())
    groups = (
        (cell["source"] for cell in ours if cell["cell_type"] == "code"),
        (cell.source for work in submission.works for cell in work.cells if cell.kind == "code"),
        (content.decode(errors="replace") for name, content in files if name.endswith(".py")),
    )
    return any(names.search(text) for texts in groups for text in texts)


def _better(best: SubmissionRun | None, new_run: NewRun, libraries: LibrarySet) -> SubmissionRun:
    """The better of `best` and a run on these libraries, which first tries only what was wrong."""
    if best is None:
        return new_run(libraries).run()
    run = new_run(libraries).run(only=best.may_gain)
    if run.is_over_budget:
        return run
    tried = best.may_gain & run.tallies.keys()
    if not any(run.tallies[test][:2] > best.tallies[test][:2] for test in tried):
        return best
    if run.tallies.keys() != best.tallies.keys():
        run = new_run(libraries).run()
    return run if run.is_over_budget or run.rank > best.rank else best


def _opened_by_reference(
    assignment: Assignment, keys: dict[str, NotebookKey], zygotes: Zygotes
) -> set[str]:
    """The withheld files that the instructor's own answers open, as when a test names one."""
    key = next(iter(keys.values()))
    if key.opened_by_reference is None:
        reference = submission_of(assignment, assignment.reference_answers)
        run = SubmissionRun(assignment, keys, reference, zygotes, assignment.libraries[0], True)
        key.opened_by_reference = run.run().opened
    return key.opened_by_reference
