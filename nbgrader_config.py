"""Settings for both nbgrader and mlcourse. docs/settings.md describes them all."""

import os
import sysconfig
from urllib.parse import quote, unquote

c = get_config()  # noqa: F821
here = os.path.dirname(os.path.abspath(__file__))

c.CourseDirectory.course_id = "ml-foundations"
c.Exchange.root = os.path.join(here, "exchange")  # On a shared server, a folder that all can reach.
c.Exchange.timezone = "UTC"
c.ExchangeSubmit.timezone = "UTC"  # nbgrader misreads its own stamps that end in `+08`.
c.ExchangeFactory.collect = "mlcourse.lms.exchange.Collect"

# The server's Settings page sets the zone, late policy, address, markers and final grade too.
# What it sets holds until you edit that setting here.

# Late work loses a share of its score for each day begun.
c.LatePolicy.grace_minutes = 15
c.LatePolicy.percent_per_day = 0
c.LatePolicy.zero_after_days = None
# c.LatePolicy.slip_days = 3

# Adapt the course, then run `mlcourse release`. docs/adapting.md says what follows.
# c.Grader.leave_out = {"06-logistic-regression": ["newton_step"]}
# c.Grader.points = {"06-logistic-regression": {"sigmoid": 4}}
# c.Grader.total = {"06-logistic-regression": 20}
# c.Grader.written = False  # Leave out all that is marked by hand.

# The class server reads these as soon as you save. docs/server.md describes them all.
# c.Server.url = "https://ml.example.edu"
# c.Server.closes = "due"
# c.Server.counts = "best"

# Who marks what, and what `mlcourse export --final` adds up. See docs/marking.md and docs/term.md.
# c.Marking.markers = {"NAME": ["SECTION"], "OTHER": 1}
# c.FinalGrade.groups = {"all": {"assignments": "*", "weight": 100, "drop_lowest": 1}}
# c.FinalGrade.letters = {"A": 90, "B": 80, "C": 70, "D": 60, "F": 0}

# Student code runs on libraries like the student's: today's, Colab's, or a set that you add here.
# c.Grader.libraries = {"older": ["numpy==2.0.2", "pandas==2.2.2", "pytz==2025.2"]}

# Limits on each submission. Student code gets one process and no network.
c.Grader.sandbox = True
c.Grader.cell_seconds = 10  # CPU time
c.Grader.exercise_seconds = 10  # CPU time, for all of an exercise's hidden cases
c.Grader.tuning_seconds = 180  # CPU time, for a cell that a scored answer reads, such as a search
c.Grader.wall_seconds = 10  # asleep or blocked
c.Grader.submission_seconds = 300
c.Grader.memory_mb = 1024
c.Grader.threads = 32
c.Grader.disk_mb = 100
c.Grader.output_kb = 2000
c.Grader.reply_mb = 16
c.Grader.notebook_mb = 256
c.Grader.notebook_cells = 2000
c.Grader.notebook_depth = 64

# The grader, by name: if an import failed here, nbgrader would drop this whole file and go on.
c.GenerateAssignment.exporter_class = "mlcourse.hooks.ReleaseExporter"
c.Autograde.exporter_class = "mlcourse.hooks.AutogradeExporter"
c.GenerateFeedback.exporter_class = "mlcourse.hooks.FeedbackExporter"
c.GenerateFeedback.force = True
c.ExchangeFactory.release_feedback = "mlcourse.hooks.ReleaseFeedback"
c.ExportApp.plugin_class = "mlcourse.hooks.CsvExport"
c.AssignLatePenalties.plugin_class = "mlcourse.hooks.LatePolicy"
c.HTMLExporter.preprocessors = ["mlcourse.hooks.EscapeNames"]

# nbgrader pastes the course's path into a URL, where `?` would end it and `%41` would be `A`.
if "?" in here or unquote(here) != here:
    c.CourseDirectory.db_url = f"sqlite:///{quote(here)}/gradebook.db"

# nbgrader runs alembic by name, which fails unless the environment is activated.
if sysconfig.get_path("scripts") not in os.environ.get("PATH", "").split(os.pathsep):
    os.environ["PATH"] = sysconfig.get_path("scripts") + os.pathsep + os.environ.get("PATH", "")
