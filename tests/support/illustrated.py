"""The tiny course, with prose, experiments and a slider in its declared assignment."""

import base64

from support.course import TINY, CourseFolder
from support.notebooks import cell, save

DOT = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
PROSE = r"""## 1. Squares <script>alert(1)</script>

$$m = \frac{1}{n} \sum_i x_i^2 + a + b + c + d + e + f + g + h + i + j + k + l + m + n + o$$

![A dot](dot.png) ![Far away](https://example.org/far.png)

<details><summary>What happens</summary>

It is *never* below $0$.

</details>"""
SLIDER = """import matplotlib.pyplot as plt
with needs("mean_square"):
    @sliders(n=range(5), scale=[0.5, 1.0])
    def draw(n=2, scale=0.9):
        plt.plot(x := scale * np.arange(n))
        print("Mean square:", float(mean_square(x)), 1 // n)"""
# Each would put a line of the reference on the page.
TELLING = {
    "source": "import inspect\nprint(inspect.getsource(mean_square))",
    "traceback": "mean_square(None)",
    "warning": "print('Still shown.', mean_square(np.array([1e200])))",
}


def experiment(name, source):
    made = cell(source, "locked", f"show_{name}") | {"id": name}
    made["metadata"]["nbgrader"]["locked"] = False
    return made


def illustrated_course(made_once, released_course):
    def make(folder):
        course = released_course.copy_to(folder)
        added = [cell(PROSE, kind="markdown") | {"id": "prose"}, experiment("slider", SLIDER)]
        added += [experiment(name, source) for name, source in TELLING.items()]
        course.edit_source(TINY, lambda book: book["cells"].extend(added))
        save(folder / "source" / TINY / "dot.png", DOT)
        course.mlcourse("release", TINY)
        course.configure("c.Server.opens = '2001-01-01 09:00 UTC'")
        (folder / "site.txt").write_text(course.mlcourse("site", "--title", "Tiny <b>"))
        course.mlcourse("solutions")

    return CourseFolder(made_once("illustrated", make))
