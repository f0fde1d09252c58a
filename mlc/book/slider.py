"""A slider that redraws a picture, for a notebook with a running kernel."""

import io
from collections.abc import Callable, Sequence
from typing import Any

import ipywidgets
import matplotlib.pyplot as plt
from matplotlib.axes import Axes

FRAME_INCHES = (3, 2.4)
DPI = 110


def slider(title: str, values: Sequence[float], draw: Callable[[Any, Axes], None]) -> Any:
    """A control over the range of `values`, above the frame that `draw(value, ax)` makes of it."""
    low, high = min(values), max(values)
    style = {"min": low, "max": high, "description": title, "continuous_update": False}
    if all(isinstance(value, int) for value in values):
        control = ipywidgets.IntSlider(low, **style)
    else:
        control = ipywidgets.FloatSlider(low, step=(high - low) / 100, **style)

    def picture(value: Any) -> bytes:
        (figure, ax), png = plt.subplots(figsize=FRAME_INCHES), io.BytesIO()
        draw(value, ax)
        figure.savefig(png, format="png", dpi=DPI)
        plt.close(figure)
        return png.getvalue()

    frame = ipywidgets.Image(layout={"align_self": "flex-start"})
    ipywidgets.dlink((control, "value"), (frame, "value"), picture)
    return ipywidgets.VBox([control, frame])
