"""A figure with sliders. Where widgets cannot be shown, it is a still one."""

import base64
import contextlib
import html
import importlib.util
import inspect
import io
import sys
from typing import Any

# JupyterLab gives an output this class when its widget has ended, and writes an error into it.
_ENDED = ".jp-OutputArea-output.jupyter-widgets"
_INSTEAD_OF_ERROR = (
    f"<style>{_ENDED} {{font-size: 0}} {_ENDED}::after "
    '{content: "Run this cell again to use it."; font-size: 13px}</style>'
)


def _drawn(draw: Any, chosen: dict[str, Any]) -> tuple[str, str]:
    """Its figure as a PNG in base64, and what it prints."""
    import matplotlib.pyplot as plt

    picture, printed = io.BytesIO(), io.StringIO()
    try:
        with contextlib.redirect_stdout(printed):
            draw(**chosen)
        plt.gcf().savefig(picture, format="png", bbox_inches="tight")
    finally:
        plt.close("all")
    return base64.b64encode(picture.getvalue()).decode(), printed.getvalue()


def _as_html(text: str) -> str:
    return f'<pre style="line-height:1.4">{html.escape(text)}</pre>'


def _setting(value: Any) -> str:
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def _with_caption(chosen: dict[str, Any], printed: str) -> str:
    caption = ", ".join(f"{name} = {_setting(value)}" for name, value in chosen.items())
    return f"{caption}\n{printed}".strip()


def _controls(draw: Any, ranges: dict[str, list], chosen: dict[str, Any], show: Any) -> list[Any]:
    """The sliders. They call `show` with each new picture and text."""
    import ipywidgets

    controls = []

    def redraw(change: Any) -> None:
        chosen[change.owner.description] = change.new
        try:
            show(*_drawn(draw, chosen))
        except Exception as error:  # Jupyter would put it in a log that nobody opens.
            show("", f"{type(error).__name__}: {error}")

    for name, values in ranges.items():
        slider = ipywidgets.SelectionSlider(
            options=[(_setting(value), value) for value in values],
            value=chosen[name],
            description=name,
            continuous_update=False,
            layout={"width": "30em", "max_width": "100%"},
            style={"description_width": "8em"},
        )
        slider.observe(redraw, "value")
        controls.append(slider)
    return controls


def _show_in_widget(draw: Any, ranges: dict[str, list], chosen: dict[str, Any]) -> None:
    """For Colab, which saves the state of widgets with the notebook."""
    import ipywidgets
    from IPython.display import display

    figure = ipywidgets.HTML()

    def show(picture: str, printed: str) -> None:
        image = f'<img alt="Figure" style="max-width:100%" src="data:image/png;base64,{picture}">'
        figure.value = (image if picture else "") + _as_html(printed)

    show(*_drawn(draw, chosen))
    display(ipywidgets.VBox([*_controls(draw, ranges, chosen, show), figure]))


def _show_below_widget(draw: Any, ranges: dict[str, list], chosen: dict[str, Any]) -> None:
    """A widget ends with its kernel, so the figure is an ordinary output, which is saved."""
    import ipywidgets
    from IPython.display import DisplayHandle, display

    figure, words, first = DisplayHandle(), DisplayHandle(), _drawn(draw, chosen)

    def show(picture: str, printed: str, update: bool = True) -> None:
        text = _with_caption(chosen, printed)
        forms = {"text/html": _INSTEAD_OF_ERROR + _as_html(text), "text/plain": text}
        drawn = {"image/png": picture} if picture else {"text/plain": ""}
        figure.display(drawn, raw=True, update=update)
        words.display(forms, raw=True, update=update)

    panel = ipywidgets.VBox(_controls(draw, ranges, chosen, show))
    # Written out, since ipywidgets 7 and 8 have no common way to ask for it.
    view = {"version_major": 2, "version_minor": 0, "model_id": panel.model_id}
    display({"application/vnd.jupyter.widget-view+json": view}, raw=True)
    show(*first, update=False)


def sliders(**values: Any) -> Any:
    """Show the figure that a function draws, with a slider over these values of each argument."""

    def show(draw: Any) -> Any:
        from IPython import get_ipython
        from IPython.display import display

        ranges, chosen = {name: list(own) for name, own in values.items()}, {}
        for name, own in ranges.items():
            start = inspect.signature(draw).parameters[name].default
            if start is inspect.Parameter.empty:
                start = own[0]
            chosen[name] = start if start in own else min(own, key=lambda v: abs(v - start))
        if not (hasattr(get_ipython(), "kernel") and importlib.util.find_spec("ipywidgets")):
            picture, printed = _drawn(draw, chosen)
            display({"image/png": picture}, raw=True)
            print(_with_caption(chosen, printed))
        elif "google.colab" in sys.modules:
            _show_in_widget(draw, ranges, chosen)
        else:
            _show_below_widget(draw, ranges, chosen)
        return draw

    return show
