"""From what the user calls a model to its GGUF file: a path, `owner/name`, or `owner/name:QUANTIZATION`."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from io_bounded.errors import WherefixError

_HUB_NAME = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?::([\w./-]+))?")
_USUAL_QUANTIZATION = "Q4_K_M"  # what llama.cpp takes when none is named
_CURE = "give --reranker or WHEREFIX_RERANKER a URL, a GGUF file, or a Hugging Face name (owner/name:Q4_K_M)"


def model_file(model: str) -> Path:
    path, name = Path(model), _HUB_NAME.fullmatch(model)
    with suppress(RuntimeError):  # ~name is no user, so it is read as a folder
        path = path.expanduser()
    try:
        if name and not name[1].lower().endswith(".gguf") and not path.exists():
            path = _from_hub(name[1], name[2] or _USUAL_QUANTIZATION)
        if path.exists() and not path.is_file():
            raise WherefixError(f"the reranker model {model!r} is not a file: {_CURE}")
        with path.open("rb") as file:
            magic = file.read(4)
    except OSError as error:
        raise WherefixError(
            f"cannot read the reranker model {model!r} ({error.strerror}): {_CURE}"
        ) from error
    if magic != b"GGUF":
        raise WherefixError(f"the reranker model {model!r} is not in GGUF format: {_CURE}")
    return path.absolute()


def _from_hub(repository: str, tag: str) -> Path:
    """A model that was downloaded before is used without asking the network."""
    from huggingface_hub import constants, hf_hub_download, list_repo_files

    snapshots = Path(constants.HF_HUB_CACHE, f"models--{repository.replace('/', '--')}", "snapshots")
    cached = sorted(str(path.relative_to(snapshots)) for path in snapshots.glob("**/*.gguf"))
    if found := _matching(cached, tag):
        return snapshots / found[0]
    try:
        names = sorted(name for name in list_repo_files(repository) if name.endswith(".gguf"))
        if found := _matching(names, tag):
            # The first part comes last, so that finding it in the cache means that all are there.
            parts = [name for name in names if _whole(name) == _whole(found[0])]
            return [Path(hf_hub_download(repository, name)) for name in reversed(parts)][-1]
    except Exception as error:  # the hub's client has no one base class for its failures
        cause = str(error).strip().partition("\n")[0][:120].rstrip(".")
        raise WherefixError(
            f"the reranker model {repository!r} is no file, and cannot be downloaded ({cause}): {_CURE}"
        ) from error
    if not names:
        raise WherefixError(f"{repository} holds no GGUF file: name a repository that does, often NAME-GGUF")
    raise WherefixError(
        f"{repository} holds no single {tag} file: "
        f"name one as {repository}:FILE, from {', '.join(names[:12])}"
    )


def _matching(names: Iterable[str], tag: str) -> list[str]:
    """Of a model in several parts, the first, from which llama.cpp finds the others."""
    ending = re.compile(rf"(?i)(?:^|[-_./]){re.escape(_whole(tag).removesuffix('.gguf'))}\.gguf$")
    return [
        name
        for name in names
        if ending.search(_whole(name)) and (name == _whole(name) or "-00001-of-" in name)
    ]


def _whole(name: str) -> str:
    return re.sub(r"-\d{5}-of-\d{5}(?=\.gguf$)", "", name)
