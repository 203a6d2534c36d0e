"""A request for each route that takes one. Together they tell one story, about a churn table."""

from typing import Any

from counterpoise_service.schemas import EXAMPLE_ID


def _customer(number: int, later: float = 0) -> str:
    churns = number % 5 == 0
    months = 1 + number * 7 % (18 if churns else 60) + later
    calls = number * 3 % 4 + (2 if churns else 0)
    plan = ("basic", "plus", "family")[number % 3]
    return f"{months},{calls},{plan},{'yes' if churns else 'no'}"


HEADER = "months,support_calls,plan,churn"
TABLE = "\n".join([HEADER, *map(_customer, range(60)), ""])
# Labels are of rows that the model was not trained on.
LATER_TABLE = "\n".join([HEADER, *(_customer(number, 0.5) for number in range(60)), ""])
FILE_NAMES = {TABLE: "churn.csv", LATER_TABLE: "later.csv"}
ROWS = [{"months": 3, "support_calls": 4, "plan": "basic"}]
ON_CHURN = {"dataset_id": EXAMPLE_ID, "target": "churn"}
TREE = {"learner": {"name": "decision_tree"}}
SMOTE = {"name": "smote", "params": {"k": 5, "ratio": 1.0}}

PATH_VALUES = {
    "id": EXAMPLE_ID,
    "model": "churn",
    "alias": "production",
    "version": "1",
    "sample": "payments",
    "name": "customers",
}
# For every route with such a parameter. Waiting lets each example use what the last one made.
QUERY_VALUES = {
    "name": "churn",
    "wait": 120,
    "column": ["plan"],
    "value": "family",
    "stream": "customers",
}
TENSORS = [
    {"name": name, "shape": [1], "datatype": "BYTES" if name == "plan" else "FP64", "data": [value]}
    for name, value in ROWS[0].items()
]
# By operation id. A table is sent as CSV, and any other as the route's first media type.
BODIES: dict[str, Any] = {
    "upload_dataset": TABLE,
    "update_dataset": {"types": {"support_calls": "number"}},
    "create_profile": ON_CHURN,
    "create_resampling": {**ON_CHURN, "resampler": SMOTE, "seed": 0},
    "create_outliers": {**ON_CHURN, "method": "ecodb"},
    "create_labelling": {**ON_CHURN, "top": 5},
    "create_comparison": {
        "dataset_ids": [EXAMPLE_ID],
        "target": "churn",
        "pipelines": [TREE, {"resampler": SMOTE, **TREE}],
    },
    "create_model": {**ON_CHURN, "name": "churn", "pipeline": TREE},
    "set_decision": {"rule": "cost", "false_positive": 1, "false_negative": 5},
    "preview_decision": {"rule": "min_recall", "value": 0.5},
    "predict": {"rows": ROWS, "decision": {"rule": "threshold", "value": 0.2}},
    "explain": {"rows": ROWS},
    "infer": {"inputs": TENSORS},
    "infer_by_version": {"inputs": TENSORS, "parameters": {"threshold": 0.2}},
    "invoke": {"dataframe_records": ROWS},
    "create_batch": {"dataset_id": EXAMPLE_ID, "model": "churn", "keep": ["plan"]},
    "create_evaluation": {"dataset_id": EXAMPLE_ID, "models": ["churn"], "by": ["plan"]},
    "create_key": {"name": "checkout", "scope": "predict"},
    "set_alias": {"version": 1},
    "import_model": "churn.model",
    "check_drift": {"rows": ROWS},
    "create_stream": {**ON_CHURN, "name": "customers", "time": "months"},
    "append_events": {"rows": ROWS},
    "create_snapshot": {"label_delay": 3},
    "retrain_model": {"stream": "customers", "alias": "production"},
    "post_labels": LATER_TABLE,
    "refit": {"what": "threshold", "decision": {"rule": "f_beta", "beta": 2}},
}
SAVED_AS = {"export_model": BODIES["import_model"]}
