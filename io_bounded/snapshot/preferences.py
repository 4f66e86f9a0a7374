"""The part of the user's git configuration that decides which files of a working tree may be read."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from io_bounded.git.command import GitFolders, user_settings

# These decide whether a file counts as edited or untracked, and none can name a command.
_HONOURED = ("core.autocrlf", "core.eol", "core.ignorecase", "core.precomposeunicode")
_FILTER = r"filter\.(.+)\.(?:clean|smudge|process)"
# Any other filter may be one that decrypts, as git-crypt's and transcrypt's do.
HARMLESS_FILTERS = ("lfs", "nbstripout")


class Preferences(NamedTuple):
    options: list[str]  # that pass the honoured settings on to git
    exclude_files: list[Path]  # the user's and the repository's own, the one that wins last
    filters: set[str]  # the names of those that may put a secret on the disk


def read_preferences(repository: GitFolders) -> Preferences:
    settings = user_settings(repository.root)

    def personal_file(key: str, default_name: str) -> Path:
        folder = os.environ.get("XDG_CONFIG_HOME") or "~/.config"
        named = settings.get(key, f"{folder}/git/{default_name}")
        return repository.root / os.path.expanduser(named)  # noqa: PTH111 (pathlib raises without a home)

    honoured = {name: settings[name] for name in _HONOURED if settings.get(name)}
    if _is_readable(attributes := personal_file("core.attributesfile", "attributes")):
        honoured["core.attributesfile"] = str(attributes)
    excludes = personal_file("core.excludesfile", "ignore"), repository.common_dir / "info" / "exclude"
    filters = {found[1] for name in settings if (found := re.fullmatch(_FILTER, name))}
    return Preferences(
        [word for name, value in honoured.items() for word in ("-c", f"{name}={value}")],
        list(filter(_is_readable, excludes)),
        filters.difference(HARMLESS_FILTERS),
    )


def _is_readable(file: Path) -> bool:
    return os.access(file, os.R_OK) and file.is_file()
