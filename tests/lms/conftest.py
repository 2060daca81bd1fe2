import zipfile

import pytest

from support.course import CourseFolder

CLASS = """\
id,first_name,last_name,email
ann,Ann,Lee,ann@example.edu
00123,José,Núñez,jose@example.edu
kim1,Sam,Kim,sam.kim@example.edu
kim2,Sam,Kim,s.kim@example.edu
"""
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Tiny (77),Current Score
,,,,,Manual Posting,
    Points Possible,,,,,10.00,(read only)
"Lee, Ann",101,0001,ann,ML-1,,
"Núñez, José",102,0002,00123,ML-1,,
"Kim, Sam",103,0003,kim1,ML-2,,
"Kim, Sam",104,0004,kim2,ML-2,,
"Student, Test",999,,4c96f8dbf95063694a3d07b5f26dd8587cba9abb,ML-1,,
"""
WORKSHEET = """\
\ufeffIdentifier,"Full name","Email address",Status,Grade,"Maximum Grade",\
"Last modified (submission)","Last modified (grade)","Feedback comments"
"Participant 11","Ann Lee",ann@example.edu,Submitted,,10.00,"Saturday, 10 January 2026, 11:58 PM",-,
"Participant 12","José Núñez",jose@example.edu,"No submission",,10.00,-,-,
"Participant 13","Sam Kim",sam.kim@example.edu,Submitted,,10.00,"Sunday, January 11, 2026, 09:00",-,
"Participant 14","Sam Kim",s.kim@example.edu,"No submission",,10.00,-,-,
"""
ROSTERS = {"plain": CLASS, "canvas": CANVAS, "worksheet": WORKSHEET}


class LmsCourse(CourseFolder):
    """A course, with what an instructor downloads from the LMS beside it."""

    @property
    def downloads(self):
        return self.root.parent

    def roster(self, text, *options, status=0):
        """`text` is a roster, or the name of one of the three above."""
        path = self.downloads / "roster.csv"
        path.write_text(ROSTERS.get(text, text), encoding="utf-8")
        return self.mlcourse("roster", path, *options, status=status)

    def worksheet(self, text="worksheet", assignment="01-tiny"):
        return self.roster(text, "--assignment", assignment, "--timezone", "America/New_York")

    def zip(self, members, name="download.zip", day=10):
        with zipfile.ZipFile(self.downloads / name, "w") as archive:
            for member, content in members.items():
                if isinstance(member, str):
                    member = zipfile.ZipInfo(member, (2026, 1, day, 12, 0, 0))
                archive.writestr(member, content, zipfile.ZIP_DEFLATED)
        return self.downloads / name

    def collect(self, members, *options, day=10, status=0):
        return self.mlcourse(
            "collect", "01-tiny", self.zip(members, day=day), *options, status=status
        )

    def files(self, folder):
        """The contents under a folder of the course, by relative name."""
        root = self.root / folder
        paths = sorted(path for path in root.rglob("*") if path.is_file())
        return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}

    def work(self, student):
        return self.files(f"submitted/{student}/01-tiny")


@pytest.fixture
def desk(course):
    return LmsCourse(course.root)


@pytest.fixture
def rosters():
    return ROSTERS
