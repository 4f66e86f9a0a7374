"""One evaluation, from trials to scores."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from coordinator.batch import Consulted, Outcome, calls_to, for_shortlist, with_readings
from coordinator.ranking.rerank import open_reranker
from coordinator.ranking.rerank.call import Reranker, usable
from coordinator.ranking.rerank.prompt import Prompted
from coordinator.ranking.rerank.trust import save_trust, trust_file
from coordinator.settings import Reading, Settings, Trust
from io_bounded.errors import WherefixError
from wherefix.evaluation import Reporter
from wherefix.evaluation.batch import localize, require_models, told
from wherefix.evaluation.cases import digest_of
from wherefix.evaluation.comparison import Comparison, compare
from wherefix.evaluation.control import CONTROL, Control
from wherefix.evaluation.distance import graph_distances
from wherefix.evaluation.json_lines import read_rows, write_lines
from wherefix.evaluation.predictions import Prediction, options_of, prediction_of, with_plain_paths
from wherefix.evaluation.readers import consulted, prompt_lines, read_replies
from wherefix.evaluation.scores import Scores, history_depths, score
from wherefix.evaluation.trials import Trial
from wherefix.evaluation.trust import FEWEST_CASES, Judged, fit_trust, left_out_trusts


class Evaluation(NamedTuple):
    trials: Sequence[Trial]
    reporter: Reporter
    with_control: bool = False

    def read(self, path: Path) -> list[Prediction | None]:
        lines, problems = read_rows(path, Prediction)
        for problem in problems:
            self.reporter.complain(problem.told(path))
        by_id = {line.row.instance_id: line.row for line in lines}
        predictions = [by_id.pop(trial.case.instance_id, None) for trial in self.trials]
        if not any(predictions):
            raise WherefixError(f"no prediction in {str(path)!r} is for one of these cases: check both files")
        if by_id:
            self.reporter.note(
                f"{path}: predictions left out, being for no case that is scored: {len(by_id)}"
            )
        return [
            found and with_plain_paths(found, trial.gold.files)
            for found, trial in zip(predictions, self.trials, strict=True)
        ]

    def write_prompts(self, settings: Settings, path: Path) -> None:
        outcomes = self._run(settings, with_shortlists=True)
        write_lines(path, prompt_lines(self._questions(settings, outcomes)))
        doubted = sum(outcome.shortlist is not None for outcome in outcomes)
        self.reporter.note(f"{path} holds the prompts of {doubted} disagreements in {len(outcomes)} cases")

    def localize(
        self, settings: Settings, replies: Path | None = None
    ) -> tuple[list[Prediction | None], Comparison | None]:
        """The predictions are those with the reranker or the replies, if there are any."""
        given = None if replies is None else read_replies(replies, self.reporter)
        reranker, comparison = open_reranker(settings) if given is None else None, None
        outcomes = self._run(settings, with_shortlists=bool(reranker or given))
        questions = self._questions(settings, outcomes)
        if given:
            calls = {name: consulted(question, given.get(name)) for name, question in questions.items()}
            comparison = self._rerank(settings, settings.reranker_model, outcomes, calls)
        elif reranker:
            comparison = self._rerank(settings, reranker.model.name, outcomes, self._ask(reranker, questions))
        options = options_of(settings)
        predictions = [
            None
            if outcome.result is None
            else prediction_of(
                trial.case.instance_id, outcome.result, options, digest_of(trial.case, trial.repository)
            )
            for trial, outcome in zip(self.trials, outcomes, strict=True)
        ]
        return predictions, comparison

    def score(
        self, predictions: Sequence[Prediction | None], with_distance: bool, config: Path | None
    ) -> Scores:
        distances: list[int | None] = [None] * len(self.trials)
        if with_distance:
            distances = graph_distances(self.trials, predictions, self.reporter, config)
        return score(self.trials, predictions, distances, history_depths(self.trials))

    def _run(self, settings: Settings, with_shortlists: bool) -> list[Outcome]:
        require_models(plain := structs.replace(settings, reranker=None))
        jobs = [
            for_shortlist(trial.job(), settings) if with_shortlists else trial.job() for trial in self.trials
        ]
        outcomes = dict(localize(jobs, [trial.where for trial in self.trials], plain, self.reporter))
        return [outcomes[place] for place in range(len(jobs))]

    def _questions(self, settings: Settings, outcomes: Sequence[Outcome]) -> dict[str, Prompted]:
        """Return what to ask a model about each disagreement, by the id that its reply will have."""
        questions: dict[str, Prompted] = {}
        for (_, case, gold, *_), outcome in zip(self.trials, outcomes, strict=True):
            if outcome.shortlist:
                questions[case.instance_id] = outcome.shortlist
            if outcome.shortlist and self.with_control:
                questions[case.instance_id + CONTROL] = Control.of(case, gold.files, settings.reranker_tokens)
        return questions

    def _ask(self, reranker: Reranker, questions: Mapping[str, Prompted]) -> dict[str, Consulted]:
        calls: dict[str, Consulted] = {}
        with calls_to(reranker.ask, reranker.model.in_flight) as call:
            pending = {name: call(question) for name, question in questions.items()}
            for name, reply in pending.items():
                self.reporter.progress("asking the model", len(calls), len(pending))
                calls[name] = reply.result()
        return calls

    def _rerank(
        self, settings: Settings, model: str | None, outcomes: list[Outcome], replies: dict[str, Consulted]
    ) -> Comparison:
        """Puts the reranked outcomes in place, each under a trust that was fitted without its case."""
        ids = {place: trial.case.instance_id for place, trial in enumerate(self.trials)}
        calls = {place: replies[ids[place]] for place, outcome in enumerate(outcomes) if outcome.shortlist}
        controls = [replies[ids[place] + CONTROL].reading for place in calls if self.with_control]
        read = {
            place: (shortlist, call.reading)
            for place, call in calls.items()
            if isinstance(call.reading, Reading) and (shortlist := outcomes[place].shortlist)
        }
        judged = [Judged.of(*pair, set(self.trials[place].gold.files)) for place, pair in read.items()]
        trust = None
        if len(judged) >= FEWEST_CASES:
            trust = fit_trust(judged)
            for (place, (_, reading)), own in zip(read.items(), left_out_trusts(judged), strict=True):
                calls[place] = calls[place]._replace(reading=structs.replace(reading, trust=own))

        calls = {place: call._replace(reading=usable(call.reading)) for place, call in calls.items()}
        places, disputed = list(calls), [self.trials[place] for place in calls]
        first = [(trial.job(), outcomes[p], calls[p]) for p, trial in zip(places, disputed, strict=True)]
        again = with_readings(structs.replace(settings, reranker=None), first, self.reporter.progress)
        plain = []
        second = dict(told(again, [trial.where for trial in disputed], self.reporter))
        for number, place in enumerate(places):
            # Both arms are timed on the warm cache of the second run.
            seconds = second[number].seconds
            plain.append(structs.replace(outcomes[place], seconds=seconds))
            outcomes[place] = structs.replace(second[number], seconds=seconds + calls[place].seconds)
        name = settings.reranker or model or "the replies"
        reranked = [outcomes[place] for place in places]
        comparison = compare(name, len(outcomes), disputed, plain, reranked, controls)
        if trust is not None and comparison.fixed <= comparison.broken:
            trust = Trust(weight=0)
        if trust is not None and model is not None:
            try:
                save_trust(model, trust)
                self.reporter.note(f"the trust in {model} is saved in {trust_file()}")
            except WherefixError as error:
                self.reporter.complain(str(error))
        at_first = sum(reading.files[:1] in ((), (own.files["F1"],)) for own, reading in read.values())
        return structs.replace(
            comparison, unusable=len(calls) - len(read), first_position=at_first, trust=trust
        )
