"""Collect the figures that some code makes, even if it shows or closes them."""

import base64
import io
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

# The longer side of a picture, in pixels.
PICTURE_SIZE = 720


@contextmanager
def new_figures() -> Iterator[list[Any]]:
    """The list fills as figures are made. None is shown, and all are closed at the end."""
    from matplotlib import pyplot
    from matplotlib.figure import Figure

    figures: list[Any] = []
    initialise = Figure.__init__

    def recorded(figure: Any, *args: Any, **kwargs: Any) -> None:
        initialise(figure, *args, **kwargs)
        figures.append(figure)

    def close_all() -> None:
        for figure in figures:
            pyplot.close(figure)

    def start_afresh(*args: Any, **kwargs: Any) -> None:
        """As after `show` in a notebook. Nothing may be drawn on a figure that was open before."""
        close_all()
        if pyplot.get_fignums():
            pyplot.figure()

    with ExitStack() as stack:
        # `pyplot.show` calls its backend's, under whatever name it was imported.
        backend = pyplot._get_backend_mod()
        for owner, name, new in ((Figure, "__init__", recorded), (backend, "show", start_afresh)):
            stack.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, new)
        stack.callback(close_all)
        start_afresh()
        yield figures


def pictures_of(figures: list[Any]) -> list[str]:
    """Each that has axes, as a PNG in base64."""
    pictures = []
    for figure in (figure for figure in figures if figure.axes):
        dpi = min(100, PICTURE_SIZE / max(figure.get_size_inches()))
        figure.savefig(file := io.BytesIO(), format="png", dpi=dpi, bbox_inches="tight")
        pictures.append(base64.b64encode(file.getvalue()).decode())
    return pictures
