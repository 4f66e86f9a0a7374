"""The options that several commands share, and the settings that they make."""

from collections.abc import Callable
from functools import wraps
from inspect import signature
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

from coordinator.result import CHANNELS
from coordinator.settings import ExecutorName, FusionName, Settings
from wherefix.questions import default_reranker

RANKING, WORKERS = "Ranking", "Workers"

Command = Callable[..., None]

Repo = Annotated[
    Path, Option("--repo", metavar="PATH", help="The repository, or any folder in it.", readable=False)
]
Rev = Annotated[
    str | None,
    Option("--rev", metavar="REV", help="Search this commit, branch or tag instead of the working tree."),
]
TextOrJson = Annotated[Literal["text", "json"], Option("--format", help="The output's form.")]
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


def for_queries(
    fusion: Fusion = "fitted",
    weights: Weights = None,
    without: Without = None,
    no_routing: NoRouting = False,
    encoder: Encoder = None,
    reranker: Reranker = None,
    executor: Executor = "auto",
    workers: Workers = None,
    ray_address: RayAddress = None,
) -> Settings:
    return Settings(
        fusion=fusion,
        weights=weights,
        without=tuple(without or ()),
        routing=not no_routing,
        encoder=encoder,
        reranker=default_reranker(reranker),
        executor=executor,
        workers=workers,
        ray_address=ray_address,
    )


def for_indexing(
    without: Without = None,
    encoder: Encoder = None,
    executor: Executor = "auto",
    workers: Workers = None,
    ray_address: RayAddress = None,
) -> Settings:
    return for_queries(
        without=without,
        encoder=encoder,
        reranker="",
        executor=executor,
        workers=workers,
        ray_address=ray_address,
    )


def settings_from(make: Callable[..., Settings]) -> Callable[[Command], Command]:
    """Gives a command the options of `make` after its own, and the result as its first argument."""
    shared = signature(make).parameters

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**arguments: Any) -> None:
            settings = make(**{name: arguments.pop(name) for name in shared})
            command(settings, **arguments)

        # typer takes the options from the signature, and has no other way to share them.
        _, *own = (original := signature(command)).parameters.values()
        vars(run)["__signature__"] = original.replace(parameters=[*own, *shared.values()])
        return run

    return decorate
