"""`wherefix batch` and `wherefix eval`: many cases in, predictions or scores out."""

from pathlib import Path
from typing import Annotated

from msgspec import structs
from typer import Argument, Context, Option

from coordinator.settings import Settings
from io_bounded.errors import WherefixError
from wherefix.cli import options
from wherefix.cli.streams import emit, reporting
from wherefix.render.text import json_text

_CASES_HELP = "JSON Lines, plain or gzipped, with instance_id, repo, base_commit and problem_statement."
_REPOS_HELP = "The folder that holds each repository as owner__name."


@options.with_settings()
def batch(
    settings: Settings,
    cases: Annotated[Path, Argument(metavar="CASES", help=_CASES_HELP, readable=False)],
    repos: Annotated[Path, Option("--repos", metavar="DIR", help=_REPOS_HELP, readable=False)],
    out: Annotated[
        Path,
        Option(
            "--out",
            metavar="PREDICTIONS",
            help="The file to write, gzipped if it ends in .gz. Cases that it already holds are kept.",
            readable=False,
        ),
    ],
) -> None:
    """Localize every case of a file, and write one prediction a line. Run it again to resume."""
    from wherefix.evaluation.batch import run_batch

    with reporting() as reporter:
        run_batch(cases, repos, out, settings, reporter)


@options.with_settings()
def evaluate(
    settings: Settings,
    context: Context,
    cases: Annotated[
        Path | None,
        Argument(metavar="CASES", help=f"{_CASES_HELP} Each needs a patch or gold_files.", readable=False),
    ] = None,
    repos: Annotated[Path | None, Option("--repos", metavar="DIR", help=_REPOS_HELP, readable=False)] = None,
    from_history: Annotated[
        int | None,
        Option("--from-history", metavar="N", min=1, help="Make the cases from the last N fixes in --repo."),
    ] = None,
    repo: options.Repo = Path(),
    rev: Annotated[
        str | None, Option("--rev", metavar="REV", help="Take those fixes from before this revision.")
    ] = None,
    predictions: Annotated[
        Path | None,
        Option("--predictions", metavar="FILE", help="Score these instead of localizing.", readable=False),
    ] = None,
    oracle: Annotated[
        bool, Option("--oracle", help="Write the gold locations as predictions, to --out or stdout.")
    ] = False,
    out: Annotated[
        Path | None, Option("--out", metavar="FILE", help="Save the predictions here.", readable=False)
    ] = None,
    prompts: Annotated[
        Path | None,
        Option(
            "--prompts", metavar="FILE", help="Only write the disagreements' prompts here.", readable=False
        ),
    ] = None,
    replies: Annotated[
        Path | None,
        Option("--replies", metavar="FILE", help="Rerank by your reader's replies to them.", readable=False),
    ] = None,
    control: Annotated[
        bool,
        Option(
            "--control", help="Also ask the model with the issue alone, to tell reading from remembering."
        ),
    ] = False,
    leave_one_out: Annotated[
        bool,
        Option("--leave-one-out", help="Give all of each multi-file fix but one file, and look for that."),
    ] = False,
    no_issue: Annotated[
        bool, Option("--no-issue", help="With --leave-one-out: give the diff alone.")
    ] = False,
    no_distance: Annotated[
        bool, Option("--no-distance", help="Leave out graph distance, which indexes most cases again.")
    ] = False,
    verbose: Annotated[
        bool, Option("--verbose", "-v", help="As text, show all figures and their breakdowns.")
    ] = False,
    format: options.TextOrJson = "text",
) -> None:
    """Measure accuracy on a case file, or on a repository's own fixes."""
    from wherefix.evaluation.evaluate import Evaluation
    from wherefix.evaluation.gold import oracle_prediction
    from wherefix.evaluation.json_lines import encode_row, require_replaceable, write_lines
    from wherefix.evaluation.own_fixes import caveat_for, trials_from_history
    from wherefix.evaluation.predictions import Prediction
    from wherefix.evaluation.readers import Prompt
    from wherefix.evaluation.tables import scores_text
    from wherefix.evaluation.trials import trials_from_file, with_one_left_out

    localizes = predictions is None and not oracle
    if (cases is None) == (from_history is None):
        raise WherefixError("give either a case file or --from-history N")
    if cases is not None and (repo != Path() or rev is not None):
        raise WherefixError("--repo and --rev go with --from-history: a case file takes --repos DIR")
    if cases is None and repos is not None:
        raise WherefixError("--repos goes with a case file: --from-history takes --repo PATH")
    if cases is not None and repos is None and localizes:
        raise WherefixError("localizing needs the repositories: add --repos DIR, or score --predictions FILE")
    if predictions is not None and (oracle or out is not None):
        raise WherefixError("--predictions only scores a file: drop it, or --oracle and --out")
    if context.params["reranker"] and not localizes:  # one that the environment names is just not used
        raise WherefixError("--reranker is compared by localizing: drop it, or --predictions and --oracle")
    if control and not (prompts or replies or (settings.reranker and localizes)):
        raise WherefixError("--control asks a model: add --reranker, --prompts or --replies")
    if no_issue and not leave_one_out:
        raise WherefixError("--no-issue leaves nothing to go on: add --leave-one-out")
    rivals = [prompts, replies, context.params["reranker"], not localizes, leave_one_out, prompts and out]
    if (prompts or replies) and sum(map(bool, rivals)) > 1:
        raise WherefixError(
            "--prompts and --replies each stand in for a reranker: drop the other ways to answer"
        )
    for flag, written, kind in (("--out", out, Prediction), ("--prompts", prompts, Prompt)):
        if written is not None and written.resolve() in (path.resolve() for path in (cases, replies) if path):
            raise WherefixError(f"{flag} would replace the case file or the replies: choose another path")
        if written is not None:
            require_replaceable(written, kind)  # now, and not after the whole run
    if prompts or replies:
        settings = structs.replace(settings, reranker=None)
    with reporting() as reporter:
        if cases is not None:
            trials, notes = trials_from_file(cases, repos, oracle, reporter), []
        else:
            trials = trials_from_history(repo, rev, from_history or 0, reporter.note)
            notes = [caveat_for(trials)]
        if leave_one_out:
            trials = with_one_left_out(trials, not no_issue)
        if oracle:
            lines = [encode_row(oracle_prediction(trial.case.instance_id, trial.gold)) for trial in trials]
            if out is None:
                emit("".join(lines))
            else:
                write_lines(out, lines)
            return
        evaluation = Evaluation(trials, reporter, control)
        if prompts is not None:
            evaluation.write_prompts(settings, prompts)
            return
        found, comparison = (
            (evaluation.read(predictions), None) if predictions else evaluation.localize(settings, replies)
        )
        if out is not None:
            write_lines(out, map(encode_row, filter(None, found)))
        shows_all = verbose or format == "json"
        with_distance = shows_all and not no_distance and trials[0].repository is not None
        scores = evaluation.score(found, with_distance, settings.config)
        scores = structs.replace(scores, reranker=comparison, notes=notes)
        emit(json_text(scores) if format == "json" else scores_text(scores, verbose))
