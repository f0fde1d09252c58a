import pytest

from mlc.book.slider import slider


@pytest.mark.parametrize("values", [[0, 4], [0.5, 2.0]])
def test_a_slider_shows_a_frame_at_once_and_another_when_moved(values):
    control, frame = slider("x", values, lambda value, ax: ax.set_title(str(value))).children
    first = bytes(frame.value)
    assert first.startswith(b"\x89PNG")
    control.value = values[1]
    assert bytes(frame.value) != first
