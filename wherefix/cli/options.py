"""The options that several commands share, and the settings that they make."""

from collections.abc import Callable
from functools import partial, wraps
from inspect import signature
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

from coordinator.settings import DEFAULT_AGREE_AT, DEFAULT_TOKENS, ExecutorName, FusionName, Settings
from domain_workers.channels import CHANNELS
from wherefix.questions import default_model, default_reranker

Command = Callable[..., None]

IssueText = Annotated[str | None, Option("--text", metavar="TEXT", help="The issue itself.")]
Repo = Annotated[
    Path, Option("--repo", metavar="PATH", help="The repository, or any folder in it.", readable=False)
]
Rev = Annotated[
    str | None,
    Option("--rev", metavar="REV", help="Search this commit, branch or tag instead of the working tree."),
]
Since = Annotated[
    str | None, Option("--since", metavar="REV", help="The last good revision, where the issue names none.")
]
ConfigFile = Annotated[
    Path | None,
    Option(
        "--config", metavar="FILE", help="Use this instead of the repository's wherefix.toml.", readable=False
    ),
]
TextOrJson = Annotated[Literal["text", "json"], Option("--format", help="The output's form.")]


def in_panel(panel: str) -> Callable[..., Any]:
    """Declares options under a heading of the help, each by its flag, its value's name and its help."""
    option = partial(Option, rich_help_panel=panel)
    return lambda flag, metavar, help, **more: option(flag, metavar=metavar, help=help, **more)


_ranking, _workers = in_panel("Ranking"), in_panel("Workers")


def _settings(
    config: ConfigFile = None,
    fusion: Annotated[
        FusionName,
        _ranking("--fusion", None, "Combine the channels by fitted weights or by reciprocal rank."),
    ] = "fitted",
    weights: Annotated[
        Path | None,
        _ranking("--weights", "FILE", "Fitted weights, in place of the shipped ones."),
    ] = None,
    without: Annotated[
        list[str] | None,
        _ranking(
            "--without",
            "CHANNEL",
            f"Switch off a channel: {', '.join(CHANNELS.names())}. Repeatable.",
            autocompletion=lambda: CHANNELS.names(),
        ),
    ] = None,
    no_routing: Annotated[
        bool, _ranking("--no-routing", None, "Search every domain, however unlikely.")
    ] = False,
    encoder: Annotated[
        str | None,
        _ranking("--encoder", "MODEL", "The semantic channel's ONNX model: a folder or a Hugging Face name."),
    ] = None,
    reranker: Annotated[
        str | None,
        _ranking(
            "--reranker",
            "MODEL",
            "A server's URL, a GGUF file or a Hugging Face name, asked once when the channels disagree. "
            "WHEREFIX_RERANKER sets it for all runs.",
        ),
    ] = None,
    reranker_model: Annotated[
        str | None, _ranking("--reranker-model", "NAME", "The model that the server is to run.")
    ] = None,
    reranker_tokens: Annotated[
        int, _ranking("--reranker-tokens", "N", "The size of the prompt.")
    ] = DEFAULT_TOKENS,
    agree_at: Annotated[
        float,
        _ranking(
            "--agree-at",
            "SCORE",
            "How sure the whole fix must be for the gate to agree, from 0 (only the first file counts) to 1.",
        ),
    ] = DEFAULT_AGREE_AT,
    executor: Annotated[
        ExecutorName,
        _workers("--executor", None, "Where workers run. auto starts Ray only where that saves time."),
    ] = "auto",
    workers: Annotated[
        int | None, _workers("--workers", "N", "How many Ray workers; one a core if not given.")
    ] = None,
    ray_address: Annotated[
        str | None, _workers("--ray-address", "ADDRESS", "Join this running Ray cluster.")
    ] = None,
) -> Settings:
    return Settings(
        config=config,
        fusion=fusion,
        weights=weights,
        without=tuple(without or ()),
        routing=not no_routing,
        encoder=encoder,
        reranker=default_reranker(reranker),
        reranker_model=default_model(reranker, reranker_model),
        reranker_tokens=reranker_tokens,
        agree_at=agree_at,
        executor=executor,
        workers=workers,
        ray_address=ray_address,
    )


def with_settings(**fixed: Any) -> Callable[[Command], Command]:
    """Gives a command the options above after its own, but for the `fixed` ones, and the settings first."""
    shared = {name: option for name, option in signature(_settings).parameters.items() if name not in fixed}

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**arguments: Any) -> None:
            settings = _settings(**fixed, **{name: arguments.pop(name) for name in shared})
            command(settings, **arguments)

        # typer takes the options from the signature, and has no other way to share them.
        _, *own = (original := signature(command)).parameters.values()
        vars(run)["__signature__"] = original.replace(parameters=[*own, *shared.values()])
        return run

    return decorate
