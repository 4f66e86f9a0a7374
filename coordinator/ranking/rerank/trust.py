"""The trust that each model has earned, as `eval` saved it. It is the user's data, and not in the cache."""

import os
from pathlib import Path

import msgspec
from msgspec import Struct

from coordinator.settings import Trust
from io_bounded.errors import WherefixError

TRUST_VERSION = 1


class _Saved(Struct):
    version: int
    models: dict[str, Trust] = {}


def trust_file() -> Path:
    if moved := os.environ.get("WHEREFIX_TRUST"):
        return Path(moved).expanduser()
    import platformdirs

    return platformdirs.user_config_path("wherefix") / "trust.json"


def saved_trust(model: str) -> Trust:
    return _read().models.get(model, Trust())


def save_trust(model: str, trust: Trust) -> None:
    saved, path = _read(), trust_file()
    saved.models[model] = trust
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(msgspec.json.format(msgspec.json.encode(saved)) + b"\n")
        draft.replace(path)
    except OSError as error:
        raise WherefixError(f"cannot write {str(path)!r} ({error.strerror}): set WHEREFIX_TRUST") from error


def _read() -> _Saved:
    path = trust_file()
    try:
        saved = msgspec.json.decode(path.read_text("utf-8-sig"), type=_Saved)
    except (FileNotFoundError, NotADirectoryError):
        return _Saved(TRUST_VERSION)
    except (OSError, UnicodeError, msgspec.DecodeError) as error:
        raise WherefixError(f"cannot read the trust in {str(path)!r} ({error}): mend or delete it") from error
    if saved.version > TRUST_VERSION:
        raise WherefixError(f"the trust in {str(path)!r} is of a later release: upgrade wherefix")
    return saved
