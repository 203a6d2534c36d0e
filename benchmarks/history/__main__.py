"""Average precision on later rows, with only `history` set, beside the scores that peers kept.

python -m benchmarks.history LOGS_FOLDER R_FOLDER [--seconds 60] [--without] [--kept] [LOG ...]
"""

import argparse
import json
import warnings

import numpy as np
from sklearn.metrics import average_precision_score

from benchmarks.harness import print_row, warm_up_training
from benchmarks.history.logs import ALL, RESULTS, load, save

TOOLS = ["history", "without", "featuretools", "autogluon"]


def run(name, frame, is_training, is_judged, seconds, has_history):
    from counterpoise.search import TrainSpec, train
    from counterpoise.tables import as_table

    history = {"label_delay": ALL[name].label_delay} if has_history else None
    spec = TrainSpec(target="target", positive=1, history=history, time_budget_s=seconds)
    trained = train(as_table(frame.filter(is_training)), spec)
    with warnings.catch_warnings(action="default"):
        scores = trained.model.predict_proba(frame.filter(~is_training))[:, 1]
    tool = "history" if has_history else "without"
    save(tool, name, scores[is_judged[~is_training]])
    (RESULTS / f"{name}.{tool}.json").write_text(trained.report.model_dump_json())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs_folder")
    parser.add_argument("r_folder")
    parser.add_argument("names", nargs="*")
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--without", action="store_true", help="Train without history.")
    parser.add_argument("--kept", action="store_true", help="Only print the kept results.")
    asked = parser.parse_intermixed_args()
    if not asked.kept:
        warm_up_training()
    print_row("Log", "Share", "Reported", *TOOLS, "Mean probability")
    for name in asked.names or ALL:
        frame, is_training, is_judged = load(asked.logs_folder, asked.r_folder, name)
        if not asked.kept:
            run(name, frame, is_training, is_judged, asked.seconds, not asked.without)
        y = frame["target"].to_numpy()[is_judged]
        paths = {tool: RESULTS / f"{name}.{tool}.npy" for tool in TOOLS}
        scores = {tool: np.load(path) for tool, path in paths.items() if path.exists()}
        found = [average_precision_score(y, scores[t]) if t in scores else "" for t in TOOLS]
        reported = mean = ""
        if "history" in scores:
            report = json.loads((RESULTS / f"{name}.history.json").read_text())
            reported = report["metrics"]["average_precision"]["value"]
            mean = float(scores["history"].mean())
        print_row(name, float(y.mean()), reported, *found, mean)


if __name__ == "__main__":
    main()
