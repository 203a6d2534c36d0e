"""The stored models: their registry, and how they fare after the launch."""

from datetime import datetime
from typing import Any
from urllib.parse import quote

from counterpoise.decision import ClassFigures
from counterpoise.monitoring import Drift, Performance
from counterpoise_service.client.collection import Collection, paged
from counterpoise_service.client.content import Data, as_body, as_file
from counterpoise_service.models.schemas import Model, ModelSummary
from counterpoise_service.monitoring.schemas import Labels, Refitted
from counterpoise_service.registry.schemas import Alias, Lineage
from counterpoise_service.schemas import Resource

Reference = ModelSummary | str


class Models(Collection[ModelSummary, Model]):
    def delete(self, resource: Resource | str) -> None:
        """By its id: under a bare name, a retry would delete the version before it too."""
        super().delete(self.get(resource))

    def promote(self, model: Reference, alias: str) -> Alias:
        """Point `alias` at this version."""
        found = self.get(model)
        path = self._alias_path(found, alias)
        reply = self._connection.call("PUT", path, json={"version": found.version})
        return Alias.model_validate_json(reply)

    def roll_back(self, model: Reference, alias: str) -> Alias:
        path = f"{self._alias_path(model, alias)}/rollback"
        return Alias.model_validate_json(self._connection.call("POST", path, creates=True))

    def delete_alias(self, model: Reference, alias: str) -> None:
        self._connection.call("DELETE", self._alias_path(model, alias))

    def aliases(self, model: Reference) -> list[Alias]:
        return [*paged(self._connection, f"{self.path(model)}/aliases", Alias, {})]

    def classes(self, model: Reference) -> list[ClassFigures]:
        """Each class's precision, recall, F1 and average precision, on held-out rows."""
        path = f"{self.path(model)}/classes"
        return [*paged(self._connection, path, ClassFigures, {"limit": 1000})]

    def lineage(self, model: Reference) -> Lineage:
        return Lineage.model_validate_json(self.call("GET", model, "lineage"))

    def export(self, model: Reference, format: str = "counterpoise") -> bytes:
        """The model's file or, as `joblib`, a scikit-learn estimator."""
        return self.call("GET", model, "export", params={"format": format})

    def import_file(self, file: Data, name: str | None = None) -> ModelSummary:
        """Store an exported model, from a path or bytes, as a new version."""
        reply = self._connection.call(
            "POST", "/v1/models/import", params={"name": name}, content=as_file(file), creates=True
        )
        return ModelSummary.model_validate_json(reply)

    def drift(self, model: Reference, data: Data, **options: Any) -> Drift:
        reply = self.call("POST", model, "drift", params=options, **as_body(data))
        return Drift.model_validate_json(reply)

    def label(self, model: Reference, data: Data, **options: Any) -> Labels:
        """Post scored rows with the target column, which is empty where the truth is not known."""
        reply = self.call("POST", model, "labels", params=options, creates=True, **as_body(data))
        return Labels.model_validate_json(reply)

    def performance(self, model: Reference, since: datetime | str | None = None) -> Performance:
        reply = self.call("GET", model, "performance", params={"since": since})
        return Performance.model_validate_json(reply)

    def refit(self, model: Reference, what: str, **options: Any) -> Refitted:
        """Fit the `threshold` or the `calibration` to the posted labels."""
        reply = self.call("POST", model, "refit", json={"what": what, **options}, creates=True)
        return Refitted.model_validate_json(reply)

    def call(self, method: str, model: Reference, route: str, **request: Any) -> bytes:
        return self._connection.call(method, f"{self.path(model)}/{route}", **request)

    def _alias_path(self, model: Reference, alias: str) -> str:
        # A dot is escaped too, or `..` would climb to the model itself.
        return f"{self.path(model)}/aliases/{quote(alias, safe='').replace('.', '%2E')}"
