"""The route that draws the page's charts takes any figures, and answers a key that only reads."""

import pytest

from counterpoise_service.access.scopes import scope_needed

AXIS = {"title": "Time", "low": 0, "high": 1}
TIMELINE = {"x": AXIS, "y": AXIS, "period": 1, "series": [], "as_lines": True}


@pytest.mark.parametrize(
    ("name", "figures", "status"),
    [
        ("timeline", TIMELINE, 200),
        ("timeline", TIMELINE | {"x": AXIS | {"high": 1e300, "ticks": "days"}}, 422),
        ("timeline", TIMELINE | {"x": AXIS | {"low": -1e308, "high": 1e308}}, 422),
        ("timeline", TIMELINE | {"x": AXIS | {"high": 5e-324}}, 422),
        ("bars", {"items": [{"name": "a", "value": 1, "colour": "no such class"}]}, 422),
        ("resampled_classes", {"before": {}, "after": {}}, 422),
        ("pie", {}, 404),
    ],
)
def test_figures_that_make_no_chart_are_refused(server, name, figures, status):
    assert server.http.post(f"/v1/charts/{name}", json=figures).status_code == status


def test_drawing_needs_no_right_to_write():
    assert scope_needed("POST", "/v1/charts/bars") == "read"
