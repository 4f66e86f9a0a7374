"""Which branch a change is compared with, when the user names none."""

from io_bounded.errors import WherefixError
from io_bounded.snapshot.repository import Repository

_USUAL_DEFAULTS = ("main", "master", "trunk", "develop")


def default_branch(repository: Repository) -> str:
    """Return the branch that changes are merged into: the remote's, or else one of the usual name."""
    if repository.git_dir is None:
        raise WherefixError(f"{str(repository.root)!r} is not a git repository: give the change as a diff")
    refs = ["refs/remotes/origin/HEAD", "refs/remotes/upstream/HEAD"]
    if repository.work_tree is None:  # a bare repository's HEAD is not the branch that is being worked on
        refs.append("HEAD")
    refs += [f"refs/{place}/{name}" for name in _USUAL_DEFAULTS for place in ("remotes/origin", "heads")]
    if (found := next(filter(repository.has_commit, refs), None)) is None:
        raise WherefixError(
            f"found no default branch: there is no origin/HEAD, nor any of {', '.join(_USUAL_DEFAULTS)}; "
            "name it with --base, or use --base HEAD for the uncommitted edits alone"
        )
    return found
