"""Where the fit keeps its work. Each folder is named by a digest of the source that filled it.

So a change to that source leaves the folder behind, and nothing stale is ever read.
"""

import ast
import inspect
from collections.abc import Iterable
from pathlib import Path

from domain_workers.channels import CHANNELS
from io_bounded.cache.store import digest

LINES = "lines"  # the group of the lines' features, beside one for each channel that scores files

_ROOT = Path(__file__).parents[2]
_CHANNELS = _ROOT / "domain_workers" / "channels"
# What chooses the candidates, and computes the features that need the whole repository.
_SEARCH = (
    "coordinator/pipeline.py coordinator/issue coordinator/retrieval coordinator/completion partitions"
    " domain_workers/index domain_workers/graph domain_workers/history domain_workers/languages"
    " domain_workers/text domain_workers/worker domain_workers/query.py domain_workers/channels/frames.py"
    " domain_workers/channels/graph.py domain_workers/channels/history.py benchmarks/fit/freezing.py"
)
_SHARED_BY_CHANNELS = (_CHANNELS / "phrases.py", _CHANNELS / "references.py")


class Folders:
    def __init__(self, root: Path) -> None:
        home = root / _digest_of(_ROOT / name for name in _SEARCH.split())
        scorers = {one.name: Path(inspect.getfile(one.score)) for one in CHANNELS if one.score}
        sources = {name: [path, *_SHARED_BY_CHANNELS] for name, path in scorers.items()}
        sources[LINES] = [_CHANNELS / "lines.py", *scorers.values(), *_SHARED_BY_CHANNELS]
        self.frozen, self.omissions = home / "frozen", home / "omissions"
        self.groups = {name: home / f"{name}.{_digest_of(paths)}" for name, paths in sources.items()}


def _digest_of(paths: Iterable[Path]) -> str:
    files = [file for path in paths for file in (sorted(path.rglob("*")) if path.is_dir() else [path])]
    return digest(*(_meaning(file) for file in files if file.suffix in (".py", ".scm")))[:12]


def _meaning(file: Path) -> str:
    """Return a source file without its comments, docstrings and layout."""
    if file.suffix != ".py":
        return file.read_text("utf-8")
    tree = ast.parse(file.read_bytes())
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node):
            del node.body[0]
    return ast.dump(tree)
