"""Model-written answers, and a way to run the command."""

from support.course import PLAIN, read_csv

LAB = "lab-2-classifier"
# An answer to `double` that nobody would write twice by chance.
ODD = """def double(n):
    ledger = {"left": abs(n), "right": abs(n)}
    digits = []
    carry = 0
    for place in reversed(str(ledger["left"])):
        carry, digit = divmod(int(place) * 2 + carry, 10)
        digits.insert(0, str(digit))
    while carry > 0:
        digits.insert(0, str(carry % 10))
        carry = carry // 10
    joined = int("".join(digits).lstrip("0") or "0")
    sign = -1 if n < 0 else 1
    assert joined - ledger["right"] == ledger["left"], "the books do not balance"
    return sign * joined"""
DISGUISED = """def double(number):
    '''Long addition.'''
    spare = number * 7
    over = 0  # nothing so far
    out = []
    size = abs(number)
    book = {'left': size, 'right': size}
    for ch in reversed(str(book['left'])):
        total = over + 2*int(ch)
        over, d = divmod(total, 10)
        out.insert(0, str(d))
    while 0 < over:
        out.insert(0, str(over % 10))
        over //= 10
    value = int(''.join(out).lstrip('0') or '0')
    assert book['left'] == value - book['right'], 'the books do not balance'
    return value * (-1 if number < 0 else 1)"""
ESSAY = (
    "The filter behaves like a smoke alarm mounted above a toaster: it shrieks with total "
    "conviction at harmless crumbs, because nothing in its training ever punished certainty. Once "
    "the weights are allowed to grow without limit, every margin is stretched until the sigmoid "
    "saturates, and a single stray pixel then flips a verdict that looked beyond all doubt."
)
OBVIOUS = ["n + n", "2 * n", "n * 2", "factor * n"]


def obvious_class(course, size):
    for n in range(size):
        answers = {
            "double": f"def double(n):\n    return {OBVIOUS[n % 4]}",
            "halve": "def halve(n):\n    return n / 2",
            "essay": ["Because it is even.", f"It divides by two, as {2 * n} does."][n % 2],
        }
        hand_in(course, f"synthetic-{n:02}", answers)


def hand_in(course, student, answers, assignment=PLAIN):
    return course.submit(student, course.answered(answers, assignment), assignment)


class Similar:
    """`found` holds the rows that stand out, by pair."""

    def __init__(self, course, *options, assignment=PLAIN):
        self.output = course.mlcourse("similar", assignment, "--to", "pairs.csv", *options)
        self.rows = read_csv(course.root / "pairs.csv")
        self.page = (course.root / "pairs.html").read_text()
        self.found = {
            (row["student_a"], row["student_b"]): row
            for row in self.rows
            if row["stands_out"] == "yes"
        }
