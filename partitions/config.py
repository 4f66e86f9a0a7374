"""`wherefix.toml` lets a repository correct its own partition: domains, roles and paths to leave out.

The file is untrusted, so it holds only globs and switches: nothing to run a command, name a model or join a
cluster.
"""

import re
from collections.abc import Callable, Sequence

from msgspec import Struct

from io_bounded.decoding import decode_text
from io_bounded.errors import WherefixError
from partitions.roles.folders import Role

CONFIG_FILE = "wherefix.toml"
MAX_CONFIG_BYTES = 64 * 1024  # every path is matched against its globs
# A glob becomes a regular expression whose worst case is a power of its number of wildcards.
MAX_WILDCARDS = 4

Globs = tuple[str, ...]


class _Mistake(Exception):
    """In the file, whose name is added later."""


class Config(Struct, frozen=True):
    """Where several domains or several roles match a path, the last one wins, as in a gitignore file."""

    domains: tuple[tuple[str, Globs], ...] = ()
    roles: tuple[tuple[Role, Globs], ...] = ()
    exclude: Globs = ()
    checks: tuple[tuple[str, bool | Globs], ...] = ()  # by kind of finding: on, off, or off for some paths
    name: str = CONFIG_FILE  # of the file, for messages

    @property
    def exclusion(self) -> str:
        """The reason that is given for a file which it excludes."""
        return f"excluded by {self.name}"


def matcher(globs: Sequence[str]) -> Callable[[str], bool]:
    """A test of paths against globs in gitignore syntax."""
    if not globs:
        return lambda _path: False
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(globs).match_file


def in_gitignore_syntax(glob: str) -> str:
    """A shell completes a folder as ./src/, which gitignore syntax spells /src/."""
    return "*" if glob in (".", "./") else re.sub(r"^(!?)\./", r"\1/", glob)


def glob_of(path: str) -> str:
    """Return the glob that matches this path from the root, and nothing else."""
    return "/" + re.sub(r"[\\*?\[ ]", r"\\\g<0>", path)


def idle_globs(config: Config, paths: Sequence[str]) -> list[str]:
    """A warning for each key with globs that match no file, since such a glob is most often misspelled."""
    keys = [("exclude", config.exclude), *((f"domains.{name}", globs) for name, globs in config.domains)]
    keys += [(f"roles.{role.name.lower()}", globs) for role, globs in config.roles]
    warnings = []
    for key, globs in keys:
        if idle := [glob for glob in globs if not any(map(matcher([glob.removeprefix("!")]), paths))]:
            cure = "globs start at the repository's root"
            if any("\\" in glob for glob in idle):
                cure = "separate folders with /"
            elif any("," in glob for glob in idle):
                cure = 'give each glob as a string of its own, like ["a/", "b/"]'
            warnings.append(f"{config.name}: no file matches {', '.join(map(repr, idle))} in {key!r}: {cure}")
    return warnings


def parse_config(content: bytes, name: str = CONFIG_FILE) -> Config:
    try:
        return _config(_document(content), name)
    except _Mistake as mistake:
        raise WherefixError(f"{name}: {mistake}") from None


def _config(document: dict[str, object], file_name: str) -> Config:
    for key in document:
        if key not in ("domains", "roles", "exclude", "check"):
            raise _Mistake(f"unknown key {key!r}; the keys are domains, roles, exclude and check")
    domains, roles = _table(document, "domains"), _table(document, "roles")
    if "" in domains:
        raise _Mistake("a domain has an empty name; name it")
    if "exclude" in domains:
        raise _Mistake("'exclude' is inside [domains]; move it above the first table")
    return Config(
        domains=tuple((name, _globs(globs, f"domains.{name}")) for name, globs in domains.items()),
        roles=tuple((_role(name), _globs(globs, f"roles.{name}")) for name, globs in roles.items()),
        exclude=_globs(document.get("exclude", []), "exclude"),
        checks=tuple(
            (kind, value if isinstance(value, bool) else _globs(value, f"check.{kind}"))
            for kind, value in _table(document, "check").items()
        ),
        name=file_name,
    )


def _document(content: bytes) -> dict[str, object]:
    import tomli

    if len(content) > MAX_CONFIG_BYTES:
        raise _Mistake(f"larger than {MAX_CONFIG_BYTES // 1024} KiB; use fewer, wider globs")
    text = re.sub(r"(?m)^```\w*$", "", decode_text(content))  # an example may be pasted with its fence
    try:
        return tomli.loads(text)
    except RecursionError:
        raise _Mistake("nested too deeply; each value is a flat list of globs") from None
    except ValueError as error:
        last_line = text.rstrip().count("\n") + 1
        problem = str(error).replace("at end of document", f"at line {last_line}")
        raise _Mistake(f"{problem}; correct the TOML syntax") from None


def _table(document: dict[str, object], key: str) -> dict[str, object]:
    table = document.get(key, {})
    if not isinstance(table, dict):
        raise _Mistake(f'{key!r} is not a table; write [{key}], then lines like name = ["folder/"]')
    return table


def _role(name: str) -> Role:
    roles = {role.name.lower(): role for role in Role}
    if name not in roles:
        raise _Mistake(f"unknown key {name!r} in [roles]; the roles are {', '.join(roles)}")
    return roles[name]


def _globs(value: object, key: str) -> Globs:
    globs = [value] if isinstance(value, str) else value
    if not isinstance(globs, list) or not all(isinstance(glob, str) for glob in globs):
        raise _Mistake(f'{key!r} is not a list of globs; write it like ["folder/", "*.ext"]')
    globs = [in_gitignore_syntax(glob) for glob in globs]
    for glob in globs:
        if glob.replace("**", "*").count("*") > MAX_WILDCARDS:
            raise _Mistake(f"a glob of {key!r} has more than {MAX_WILDCARDS} wildcards; simplify it")
        try:
            matcher([glob])
        except (ValueError, re.error):
            raise _Mistake(f"{glob!r} in {key!r} is not a valid glob; use gitignore syntax") from None
    return tuple(globs)
