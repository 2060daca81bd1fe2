"""A figure with sliders. Where widgets cannot be shown, it is a still one."""

import base64
import contextlib
import html
import importlib.util
import inspect
import io
from typing import Any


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


def _as_html(picture: str, printed: str) -> str:
    image = f'<img alt="Figure" style="max-width:100%" src="data:image/png;base64,{picture}">'
    return f'{image}<pre style="line-height:1.4">{html.escape(printed)}</pre>'


def _setting(value: Any) -> str:
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def _panel(draw: Any, ranges: dict[str, list], chosen: dict[str, Any], first: str) -> Any:
    import ipywidgets

    figure, controls = ipywidgets.HTML(first), []

    def redraw(change: Any) -> None:
        chosen[change.owner.description] = change.new
        try:
            figure.value = _as_html(*_drawn(draw, chosen))
        except Exception as error:  # Jupyter would put it in a log that nobody opens.
            figure.value = f"<pre>{html.escape(f'{type(error).__name__}: {error}')}</pre>"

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
    return ipywidgets.VBox([*controls, figure])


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
        picture, printed = _drawn(draw, chosen)
        caption = ", ".join(f"{name} = {_setting(value)}" for name, value in chosen.items())
        # Each front end takes the richest of these that it can show.
        forms = {"image/png": picture, "text/plain": f"{caption}\n{printed}".strip()}
        if hasattr(get_ipython(), "kernel") and importlib.util.find_spec("ipywidgets"):
            panel = _panel(draw, ranges, chosen, _as_html(picture, printed))
            # Written out, since ipywidgets 7 and 8 have no common way to ask for it.
            view = {"version_major": 2, "version_minor": 0, "model_id": panel.model_id}
            display({"application/vnd.jupyter.widget-view+json": view, **forms}, raw=True)
        else:
            display(forms, raw=True)
            print(forms["text/plain"])
        return draw

    return show
