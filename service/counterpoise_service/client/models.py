"""The stored models: their registry, and how they fare after the launch."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any
from urllib.parse import quote

from counterpoise.decision import ClassFigures
from counterpoise.monitoring import Drift, Performance
from counterpoise.tables.locations import is_location, name_of
from counterpoise_service.client.collection import Collection, id_of
from counterpoise_service.client.content import Data, as_body, as_file
from counterpoise_service.models.schemas import Change, DecisionPreview, Model, ModelSummary
from counterpoise_service.monitoring.schemas import Labels, PostedLabels, Refitted
from counterpoise_service.registry.schemas import Alias, Lineage
from counterpoise_service.schemas import Resource
from counterpoise_service.streams.schemas import StreamDrift, StreamPerformance

Reference = ModelSummary | str


class Models(Collection[ModelSummary, Model]):
    """`Client.models`: versions and aliases, exports, and a live model's drift and labels."""

    def delete(self, resource: Resource | str) -> None:
        """Delete one version."""
        # By its id: under a bare name, a retry would delete the version before it too.
        super().delete(self.get(resource))

    def promote(self, model: Reference, alias: str) -> Alias:
        """Point `alias` at this version."""
        found = self.get(model)
        reply = self.call(
            "PUT", found, f"aliases/{_segment(alias)}", json={"version": found.version}
        )
        return Alias.model_validate_json(reply)

    def roll_back(self, model: Reference, alias: str, leaving: int | None = None) -> Alias:
        """Point `alias` at its version before. With `leaving`, only if it means that one now."""
        route = f"aliases/{_segment(alias)}/rollback"
        reply = self.call("POST", model, route, params={"leaving": leaving}, creates=True)
        return Alias.model_validate_json(reply)

    def history(self, model: Reference) -> list[Change]:
        """Who changed the versions, decisions and aliases of its name, and when; newest first."""
        return self.list_under(model, "history", Change)

    def preview_decision(self, model: Reference, decision: Mapping[str, Any]) -> DecisionPreview:
        """The threshold and held-out metrics that a rule would give. Nothing changes."""
        reply = self.call("POST", model, "decision/preview", json=decision)
        return DecisionPreview.model_validate_json(reply)

    def delete_alias(self, model: Reference, alias: str) -> None:
        """Remove an alias. Its version stays."""
        self.call("DELETE", model, f"aliases/{_segment(alias)}")

    def aliases(self, model: Reference) -> list[Alias]:
        """The aliases of the model's name, each with its version."""
        return self.list_under(model, "aliases", Alias)

    def classes(self, model: Reference) -> list[ClassFigures]:
        """Each class's precision, recall, F1 and average precision, on held-out rows."""
        return self.list_under(model, "classes", ClassFigures)

    def lineage(self, model: Reference) -> Lineage:
        """The dataset, settings and library versions that the model came from."""
        return Lineage.model_validate_json(self.call("GET", model, "lineage"))

    def export(self, model: Reference, format: str = "counterpoise") -> bytes:
        """The model's file; as `joblib`, a scikit-learn estimator; as `mlflow`, a zipped folder."""
        return self.call("GET", model, "export", params={"format": format})

    def import_file(self, file: Data, name: str | None = None) -> ModelSummary:
        """Store an exported model, from a path or bytes, as a new version."""
        reply = self._connection.call(
            "POST", "/v1/models/import", params={"name": name}, content=as_file(file), creates=True
        )
        return ModelSummary.model_validate_json(reply)

    def drift(self, model: Reference, data: Data = None, **options: Any) -> Drift:
        """Check rows for drift, or with `stream` the events that the model answered."""
        if data is None:
            return StreamDrift.model_validate_json(self.call("GET", model, "drift", params=options))
        reply = self.call("POST", model, "drift", params=options, **as_body(data))
        return Drift.model_validate_json(reply)

    def label(self, model: Reference, data: Data, **options: Any) -> PostedLabels:
        """Post scored rows with the target column, which is empty where the truth is not known."""
        if is_location(data):
            options = {"name": name_of(data)} | options
        reply = self.call("POST", model, "labels", params=options, creates=True, **as_body(data))
        return PostedLabels.model_validate_json(reply)

    def labels(self, model: Reference) -> list[Labels]:
        """The posts of labels for this version, newest first."""
        return self.list_under(model, "labels", Labels)

    def delete_labels(self, model: Reference, post: Labels | str) -> None:
        """Take a post of labels back."""
        self.call("DELETE", model, f"labels/{_segment(id_of(post))}")

    def performance(
        self, model: Reference, since: datetime | str | None = None, **options: Any
    ) -> Performance:
        """Live metrics, from the posted labels or from those of a `stream`."""
        reply = self.call("GET", model, "performance", params={"since": since, **options})
        shape = StreamPerformance if options.get("stream") else Performance
        return shape.model_validate_json(reply)

    def refit(self, model: Reference, what: str, **options: Any) -> Refitted:
        """Fit the `threshold` or the `calibration` to the posted labels."""
        reply = self.call("POST", model, "refit", json={"what": what, **options}, creates=True)
        return Refitted.model_validate_json(reply)


def _segment(text: str) -> str:
    # A dot is escaped too, or `..` would climb to the model itself.
    return quote(text, safe="").replace(".", "%2E")
