"""Write the Python reference from the docstrings: `uv run python docs/generate.py`."""

import dataclasses
import importlib
import inspect
import re
import textwrap
from functools import cached_property
from pathlib import Path

from pydantic import BaseModel

FOLDER = Path(__file__).parent / "reference" / "python"
INDEX = """# Python reference

These pages list the public classes and functions. To get started, read the guide to
[the library](../../guides/library.md) or to [the client](../../guides/client.md) first.

| Page | Import from |
|---|---|
"""
PREFACE = """`docs/generate.py` writes this page from the docstrings. Each example assumes
`import numpy as np`, and that the name in its heading has been imported."""
ALL = None

# Each page's title, and the public names of its modules.
PAGES = {
    "training": (
        "Training",
        {
            "counterpoise": "train characterize CounterpoiseClassifier CounterpoiseRegressor"
            " CounterpoiseError",
            "counterpoise.search": "TrainSpec Trained Report",
            "counterpoise.search.comparison": "compare CompareSpec",
        },
    ),
    "models": (
        "Models",
        {
            "counterpoise": "load_model Model",
            "counterpoise.scoring": "Explanation Selection Top wrap_lightgbm",
            "counterpoise.batches": "Batch",
        },
    ),
    "decisions": (
        "Decisions",
        {
            "counterpoise.decision": "policy_for metrics_for classes_for curve_for FBeta Cost"
            " ColumnCost MinRecall MinPrecision AlertRate GMean Threshold RelevanceSpec",
        },
    ),
    "evaluation": (
        "Evaluation and monitoring",
        {
            "counterpoise": "evaluate_models",
            "counterpoise.evaluation": "EvaluationSpec Evaluation",
            "counterpoise.monitoring": "check_drift Outcomes measure_performance refit_threshold"
            " refit_calibration",
        },
    ),
    "tables": (
        "Tables",
        {
            "counterpoise": "read_table Query",
            "counterpoise.tables": "ReadOptions Limits as_table Table open_table open_cells"
            " write_batches class_target Encoder",
        },
    ),
    "profiles": (
        "Profiles, outliers and labelling",
        {
            "counterpoise.profile": "profile ProfileSpec Profile find_outliers OutlierSpec"
            " project_resampling",
            "counterpoise": "rows_to_label with_labels",
        },
    ),
    "resamplers": ("Resamplers", {"counterpoise.sampling": ALL}),
    "learners": ("Learners", {"counterpoise.learners": ALL}),
    "client": (
        "Client",
        {
            "counterpoise_service.client": ALL,
            "counterpoise_service.client.collection": "Collection",
            "counterpoise_service.client.models": "Models",
            "counterpoise_service.client.streams": "Streams",
        },
    ),
}


def public(modules):
    """Each public object, with the name to import it by."""
    for path, names in modules.items():
        module = importlib.import_module(path)
        for name in names.split() if names else module.__all__:
            yield f"{path}.{name}", getattr(module, name)


def pages():
    """The text of each page, by its path."""
    rows = (
        f"| [{title}]({name}.md) | {', '.join(f'`{path}`' for path in modules)} |\n"
        for name, (title, modules) in PAGES.items()
    )
    yield FOLDER / "README.md", INDEX + "".join(rows)
    for name, (title, modules) in PAGES.items():
        parts = [f"# Python reference: {title}", PREFACE]
        for path, thing in public(modules):
            parts += [f"## `{path}`", *(of_class if inspect.isclass(thing) else of_function)(thing)]
        yield FOLDER / f"{name}.md", "\n\n".join(filter(None, parts)) + "\n"


def of_function(function):
    return [f"```text\n{signature(function)}\n```", *sections(inspect.getdoc(function) or "")]


def of_class(cls):
    text = inspect.cleandoc(cls.__doc__ or "")
    summary, *rest = sections(text)
    is_called = not issubclass(cls, BaseModel | Exception) and "Parameters\n---" in text
    parts = [f"```text\n{signature(cls)}\n```" if is_called else "", summary, fields(cls), *rest]
    # A method without a docstring is for the package's own use.
    for name in (name for name in vars(cls) if not name.startswith("_")):
        member, heading = getattr(cls, name), f"### `{cls.__name__}.{name}`"
        if isinstance(member, property | cached_property) and member.__doc__:
            parts += [heading, *sections(inspect.getdoc(member))]
        elif inspect.isroutine(member) and member.__doc__ and member.__module__ == cls.__module__:
            parts += [heading, *of_function(member)]
    return parts


def signature(function):
    """The names and defaults. The types are in the docstring, in words."""
    found = inspect.signature(function)
    kept = [p.replace(annotation=p.empty) for p in found.parameters.values() if p.name != "self"]
    line = function.__name__ + str(found.replace(parameters=kept, return_annotation=found.empty))
    line = re.sub(r"<function (\w+) at \w+>", r"\1", line)
    return textwrap.fill(line, 100, subsequent_indent="    ", break_on_hyphens=False)


def fields(cls):
    """A table of the fields of a request, a result, or a declared resampler or learner."""
    model = cls.declaration.params if hasattr(cls, "declaration") else cls
    if not issubclass(model, BaseModel) or not model.model_fields:
        return ""
    rows = ["| Field | Default | Meaning |", "|---|---|---|"]
    for name, field in model.model_fields.items():
        default = field.get_default(call_default_factory=True)
        is_nested = isinstance(default, BaseModel) or dataclasses.is_dataclass(default)
        shown = "" if field.is_required() or is_nested else f"`{default!r}`"
        rows.append(f"| `{name}` | {shown} | {field.description or ''} |")
    return "\n".join(rows)


def sections(docstring):
    """A NumPy-style docstring as Markdown: its summary, and then each section."""
    summary, *rest = re.split(r"^(\w[\w ]*)\n-{3,}\n", docstring, flags=re.MULTILINE)
    parts = [summary.strip()]
    for title, body in zip(rest[::2], rest[1::2], strict=True):
        if title == "Examples":
            code = textwrap.dedent(body.removeprefix("::\n")).strip()
            parts.append(f"**{title}**\n\n```{'text' if '>>>' in code else 'python'}\n{code}\n```")
        elif title == "Notes":
            parts.append(body.strip())
        else:
            entries = re.split(r"\n(?=\S)", body.strip())
            parts.append(f"**{title}**\n\n" + "\n".join(map(bullet, entries)))
    return parts


def bullet(entry):
    head, _, meaning = entry.partition("\n")
    name, _, kind = head.partition(" : ")
    lead = f"`{name}` ({kind})" if kind else f"`{name}`"
    return f"- {lead}: {' '.join(meaning.split())}".removesuffix(": ")


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for path, text in pages():
        path.write_text(text)
