"""What the class server has learnt from an LMS by LTI, and the scores that it has sent there."""

import sqlalchemy as sql

from mlcourse.records.columns import names, texts

TABLES = sql.MetaData()


# A course in the LMS. `members` and `grades` are the claims for those two services, as JSON.
lms_courses = sql.Table(
    "mlcourse_lti_course",
    TABLES,
    *names("id", key=True, length=255),
    *texts("issuer", "client_id", "context", "members", "grades"),
)

lms_students = sql.Table(
    "mlcourse_lti_student",
    TABLES,
    *names("course", "user_id", key=True, length=255),
    *texts("issuer", "student_id"),
)

# A column of the LMS's gradebook, by its address.
lms_columns = sql.Table(
    "mlcourse_lti_column",
    TABLES,
    *names("url", key=True, length=255),
    *texts("course", "assignment"),
)

# The last score that the LMS took, as JSON, and the time that it bore.
sent_scores = sql.Table(
    "mlcourse_lti_score",
    TABLES,
    *names("url", "user_id", key=True, length=255),
    *texts("score"),
    sql.Column("sent", sql.DateTime, nullable=False),
)
