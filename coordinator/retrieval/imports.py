"""Which searched files a file imports, including those that a barrel hands on."""

from collections.abc import Mapping

from coordinator.cluster.pool import WorkerPool
from domain_workers.channels.graph import MAX_USES
from domain_workers.index.analysis import Structure
from domain_workers.index.fields import Field
from domain_workers.languages.barrels import behind_barrels
from domain_workers.languages.outline import Import
from domain_workers.languages.paths import PathTable


def resolve_imports(pool: WorkerPool, structures: Mapping[str, Structure]) -> dict[str, list[str]]:
    """Return the searched files that each of these imports. The barrels on the way are outlined."""

    def statements(barrels: list[str]) -> dict[str, list[Import]]:
        return {path: found.imports for path, found in pool.structures(filter(pool.has, barrels)).items()}

    def definers(names: list[str]) -> dict[str, set[str]]:
        holders = pool.source_holders(list(map(Field.DEFINES.key, names)), MAX_USES)
        return dict(zip(names, map(set, holders), strict=True))

    table, importers = pool.plan.table, {path: found.imports for path, found in structures.items()}
    behind = behind_barrels(table, importers, statements, definers)
    return {
        path: list(filter(pool.has, dict.fromkeys(table.imported(path, imports) + behind[path])))
        for path, imports in importers.items()
    }


def import_name(path: str, table: PathTable) -> str:
    """Return the last part of the name by which a file is imported."""
    return package_of(path, table).rpartition("/")[2]


def package_of(path: str, table: PathTable) -> str:
    """Return what an import of this file names."""
    return path.rpartition("/")[0] if table.system_of(path).imports_folders else table.module_of(path)
