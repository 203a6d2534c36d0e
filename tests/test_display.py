"""Results print briefly, show as tables and plots, and turn into frames."""

from pathlib import Path
from xml.etree import ElementTree

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

import counterpoise
from counterpoise.decision import curve_for

MARKUP = "<b>&amount"


@pytest.fixture(scope="module")
def results():
    rng = np.random.default_rng(0)
    amount = rng.normal(size=600)
    rows = {MARKUP: amount, "hour": rng.normal(size=600), "y": amount + rng.normal(size=600) > 2}
    trained = counterpoise.train(rows, "y", pipeline={"learner": {"name": "linear"}})
    return {
        "profile": counterpoise.characterize(rows, "y"),
        "report": trained.report,
        "curve": curve_for(trained.model),
        "evaluation": counterpoise.evaluate_models(trained.model, rows, by=MARKUP),
        "explanation": trained.model.explain(rows),
    }


@pytest.mark.parametrize("name", ["profile", "report", "curve", "evaluation", "explanation"])
def test_a_result_prints_in_a_few_lines_and_draws_itself(results, name):
    result = results[name]

    tags = {node.tag for node in ElementTree.fromstring(f"<p>{result._repr_html_()}</p>").iter()}

    assert str(result) == repr(result)
    assert len(str(result).splitlines()) <= 8 and len(str(result)) < 1500
    assert "svg" in tags and "b" not in tags


def test_frames_hold_the_results_own_figures(results):
    profile, report, curve, evaluation, explanation = results.values()

    assert dict(profile.to_frame().iter_rows())["imbalance_ratio"] == profile.imbalance_ratio
    assert report.to_frame().filter(metric="f1")["low"].item() == report.metrics["f1"].low
    assert curve.to_frame()["recall"].to_list() == curve.recall
    alerts = evaluation.to_frame().filter(metric="alert_rate", column=MARKUP)
    segments = evaluation.models[0].segments
    assert alerts["value"].to_list() == [each.metrics["alert_rate"].value for each in segments]
    assert explanation.to_frame().row(7, named=True) == explanation.rows[7].contributions


def test_the_example_notebook_runs_in_jupyter_and_draws_each_result():
    notebook = nbformat.read(
        Path(__file__).parents[1] / "docs" / "tutorials/example.ipynb", as_version=4
    )

    NotebookClient(notebook).execute()

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert sum("<svg" in output.get("data", {}).get("text/html", "") for output in outputs) == 5
