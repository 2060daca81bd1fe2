"""What a student fetches says what the gradebook says at the moment of its release."""

import json
import re

from support.course import PLAIN, PLAIN_RIGHT
from support.leaks import text_of_page
from support.routes import submit_to_exchange


def test_released_feedback_has_the_current_mark_and_labels_an_earlier_comment(course):
    def hand_in(essay):
        work = json.dumps(course.answered(PLAIN_RIGHT | {"essay": essay}, PLAIN)).encode()
        ada = submit_to_exchange(course, "ada", work, PLAIN)
        course.nbgrader("collect", PLAIN, "--update")
        course.mlcourse("grade")
        return ada

    def fetched():
        course.nbgrader("release_feedback", PLAIN)
        ada.nbgrader("fetch_feedback", PLAIN)
        page = max(ada.root.glob(f"{PLAIN}/feedback/*/plain.html"))
        return " ".join(text_of_page(page.read_text()).split())

    def total(text):
        return float(re.search(r"([\d.]+) of 10", text)[1])

    course.nbgrader("release_assignment", PLAIN)
    ada = hand_in("It just is.")
    course.mark_by_hand("ada", "essay", PLAIN, manual_score=1)
    course.mlcourse("feedback", PLAIN)
    course.mark_by_hand("ada", "essay", PLAIN, manual_score=3.5)
    course.comment("ada", "essay", "Say why.", PLAIN)
    text = fetched()
    assert total(text) == 8.5 and "Say why." in text and "earlier answer" not in text

    hand_in("It has the factor 2.")
    text = fetched()
    assert re.search(r"on an earlier answer\s*Say why", text)
    assert total(text) == 5 and "Awaiting a mark" in text

    course.mark_by_hand("ada", "essay", PLAIN, manual_score=5)
    course.comment("ada", "essay", "Now it is clear.", PLAIN)
    text = fetched()
    assert total(text) == 10 and "earlier answer" not in text
