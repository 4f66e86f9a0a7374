"""The options that several commands share, and the settings that they make.

A command names the options it takes as parameters, and passes them on to `make_settings`.
"""

from pathlib import Path
from typing import Annotated

from typer import Option

from coordinator.result import CHANNELS
from coordinator.settings import ExecutorName, FusionName, Settings
from wherefix.questions import default_reranker

RANKING, WORKERS = "Ranking", "Workers"

Repo = Annotated[
    Path, Option("--repo", metavar="PATH", help="The repository, or any folder in it.", readable=False)
]
Rev = Annotated[
    str | None,
    Option("--rev", metavar="REV", help="Search this commit, branch or tag instead of the working tree."),
]
Executor = Annotated[
    ExecutorName,
    Option(
        "--executor",
        help="Where workers run. auto starts Ray only where that saves time.",
        rich_help_panel=WORKERS,
    ),
]
Workers = Annotated[
    int | None,
    Option(
        "--workers",
        metavar="N",
        help="How many Ray workers; one a core if not given.",
        rich_help_panel=WORKERS,
    ),
]
RayAddress = Annotated[
    str | None,
    Option(
        "--ray-address", metavar="ADDRESS", help="Join this running Ray cluster.", rich_help_panel=WORKERS
    ),
]
Fusion = Annotated[
    FusionName,
    Option(
        "--fusion",
        help="Combine the channels by fitted weights or by reciprocal rank.",
        rich_help_panel=RANKING,
    ),
]
Weights = Annotated[
    Path | None,
    Option(
        "--weights",
        metavar="FILE",
        help="Fitted weights, in place of the shipped ones.",
        rich_help_panel=RANKING,
    ),
]
Without = Annotated[
    list[str] | None,
    Option(
        "--without",
        metavar="CHANNEL",
        help=f"Switch off a channel: {', '.join(CHANNELS)}. Repeatable.",
        autocompletion=lambda: CHANNELS,
        rich_help_panel=RANKING,
    ),
]
Encoder = Annotated[
    str | None,
    Option(
        "--encoder",
        metavar="MODEL",
        help="The semantic channel's ONNX model: a folder or a Hugging Face name.",
        rich_help_panel=RANKING,
    ),
]
Reranker = Annotated[
    str | None,
    Option(
        "--reranker",
        metavar="MODEL",
        help="A GGUF file or a Hugging Face name, asked once when the channels disagree. "
        "WHEREFIX_RERANKER sets it for all runs.",
        rich_help_panel=RANKING,
    ),
]
NoRouting = Annotated[
    bool,
    Option("--no-routing", help="Search every domain, however unlikely.", rich_help_panel=RANKING),
]


def make_settings(
    *,
    executor: ExecutorName = "auto",
    workers: int | None = None,
    ray_address: str | None = None,
    fusion: FusionName = "fitted",
    weights: Path | None = None,
    without: list[str] | None = None,
    encoder: str | None = None,
    reranker: str | None = None,
    no_routing: bool = False,
    keep_indexes: bool = True,
) -> Settings:
    return Settings(
        executor=executor,
        workers=workers,
        ray_address=ray_address,
        fusion=fusion,
        weights=weights,
        without=tuple(without or ()),
        encoder=encoder,
        reranker=default_reranker(reranker),
        routing=not no_routing,
        keep_indexes=keep_indexes,
    )
