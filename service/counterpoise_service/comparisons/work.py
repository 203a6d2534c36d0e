from collections import Counter

from counterpoise.search.comparison import check_comparison, compare
from counterpoise_service.comparisons.schemas import ComparisonRequest
from counterpoise_service.database.engine import Database
from counterpoise_service.datasets.reading import StoredDataset
from counterpoise_service.jobs.kinds import JobContext, Save
from counterpoise_service.reports.store import save_report


def check(database: Database, request: ComparisonRequest) -> None:
    datasets = _by_name(database, request)
    outlines = {n: d.outline_for(request, request.named_columns) for n, d in datasets.items()}
    check_comparison(outlines, request)


def run(work: JobContext) -> Save:
    request = ComparisonRequest.model_validate(work.request)
    datasets = _by_name(work.database, request)
    tables = {name: dataset.table_for(request, work) for name, dataset in datasets.items()}
    found = compare(tables, request, work.progress, work.settings.scheduler)
    first = request.dataset_ids[0]
    return lambda session: save_report(session, "comparisons", first, work.request, found)


def _by_name(database: Database, request: ComparisonRequest) -> dict[str, StoredDataset]:
    """Datasets that share a name are told apart by their ids."""
    datasets = [StoredDataset(database, id) for id in request.dataset_ids]
    uses = Counter(dataset.row.name for dataset in datasets)
    return {
        d.row.name if uses[d.row.name] == 1 else f"{d.row.name} {d.row.id}": d for d in datasets
    }
