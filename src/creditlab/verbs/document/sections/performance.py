"""The sections on the challengers, and on the model's performance, calibration and stability."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import pandas as pd

from ....display.blocks import Block, Bullets, Charts, Heading, Table, Text
from ....display.formats import count_text, metric_name, p_text, share_text
from ....metrics.jeffreys import jeffreys_p
from ....metrics.rates import Bands
from ....report.model.data import stability_blocks
from ....report.model.words import class_words, has_good_positive_class, prediction_rule
from ....report.numbers import joined
from ....report.policy import swap_sentences, swap_table
from ....report.ranking.charts import performance_figures
from ....validation.ranking.comparison import Significance
from ...monitor.tables import history_table
from ..data import DocumentData
from ..gaps import GapCode, not_assessed
from .decisions import share_with_interval, with_profit_as_text

# The relation is that of the other row to the model.
_SENTENCES = {
    Significance.WORSE: "It is significantly better than {}.",
    Significance.NOT_DIFFERENT: "It is not significantly different from {}.",
    Significance.BETTER: "It is significantly worse than {}.",
}


def comparison_text(data: DocumentData) -> str:
    """Say which models and benchmarks the model is better than, and which it is worse than."""
    groups = {sentence: data.labels_that_are(relation) for relation, sentence in _SENTENCES.items()}
    return " ".join(sentence.format(joined(labels)) for sentence, labels in groups.items() if labels)


def challenger_blocks(data: DocumentData) -> Iterator[Block]:
    """Yield each other model's difference from this one, and the swap set against each benchmark."""
    label = data.row.label
    yield Text(comparison_text(data))
    yield _challengers_table(data)
    yield Text(
        "These are all the stored searches on the same rows and folds. Cross-validated scores are corrected for "
        "picking the best trial. A difference is significant if p, adjusted for multiple tests, is under 0.05.",
        "note",
    )
    yield from not_assessed(data, GapCode.CHALLENGERS, GapCode.BENCHMARK)
    yield from (Text(row.benchmark.note, "note") for row in data.comparison.rows if row.benchmark)
    for benchmark, swap_sets in (data.decisions.swap_sets if data.decisions else {}).items():
        table = swap_table(swap_sets[0])
        yield Heading(f"The swap set against {benchmark}")
        yield Text(f"Whom each score approves among {swap_sets[0].rows}, at the same approval rate.", "note")
        headings = {**table.headings, "profit": "profit per applicant, if approved"}
        yield replace(table, frame=with_profit_as_text(swap_sets[0].cells), headings=headings)
        yield Bullets(swap_sentences(swap_sets, label, benchmark, None))


def _challengers_table(data: DocumentData) -> Table:
    metric, own = data.comparison.metric, data.row
    rows = []
    for row in data.comparison.rows:
        contrast = data.comparison.contrasts[own.label].get(row.label)
        rows.append(
            {
                "model": f"{row.label} (this model)" if row is own else row.label,
                f"cross-validated {metric_name(metric)}": str(row.performance.corrected[metric]),
                "difference from this model": contrast.on_folds.text(signed=True) if contrast else "",
                "p": p_text(contrast.p) if contrast else "",
                f"test set {metric_name(metric)}": str(row.performance.test_intervals[metric]),
                "difference on the test set": contrast.on_test.text(signed=True)
                if contrast and contrast.on_test
                else "",
            }
        )
    return Table(pd.DataFrame(rows))


def performance_blocks(data: DocumentData) -> Iterator[Block]:
    """Yield the model's metrics and charts, its calibration, its stability, and its monitoring runs."""
    yield from _metrics(data)
    yield from _calibration(data)
    yield Heading("Stability")
    yield from stability_blocks(data.summary, data.details.used_features)
    yield from not_assessed(data, GapCode.STABILITY)
    if len(data.monitoring):
        yield Text("These monitoring runs are of any version built on this search. Each has its own page in MLflow.")
        yield Table(history_table(data.monitoring))
    yield from not_assessed(data, GapCode.MONITORING, GapCode.PERFORMANCE_IN_USE)


def _metrics(data: DocumentData) -> Iterator[Block]:
    summary, performance = data.summary, data.summary.performance
    rows = []
    for name in dict.fromkeys([summary.objective, *summary.task.shown]):
        written = partial(_value_text, performance.corrected[name].decimals)
        rows.append(
            {
                "metric": metric_name(name),
                "cross-validated": written(performance.cv[name]),
                "corrected": str(performance.corrected[name]),
                "test set": str(performance.test_intervals[name]),
                "baseline, test set": written(summary.baseline.test[name]),
                **{f"{one.name}, test set": written(one.performance.test[name]) for one in summary.benchmarks},
            }
        )
    yield Heading("Performance")
    yield Table(pd.DataFrame(rows))
    if summary.threshold is not None and not summary.task.is_pd:
        rule = prediction_rule(summary.task, summary.threshold)
        yield Text(f"Metrics that depend on a decision, such as recall, use the search's own rule: {rule}.", "note")
    elif summary.threshold is not None:
        yield Text(
            "Metrics that depend on a decision, such as recall and profit, use the search's own cut-off, a PD of "
            f"{100 * summary.threshold:.4g}%. The next section shows the cut-off in force.",
            "note",
        )
    yield from not_assessed(data, GapCode.OUT_OF_TIME)
    charted = [data.row, *(row for row in data.comparison.rows if row.benchmark)]
    if figures := performance_figures(charted, [row.label for row in charted]):
        before = ", before the recalibration" if data.model.policy.recalibration else ""
        yield Text(f"The charts show the test set{before}.", "note")
        yield Charts(figures, linked=True)


def _value_text(decimals: int, value: float) -> str:
    return "" if pd.isna(value) else f"{value:z.{decimals}f}"


def _calibration(data: DocumentData) -> Iterator[Block]:
    yield Heading("Calibration")
    if data.decisions:
        rows = (
            {
                "sample": sample.rows,
                "applicants": count_text(sample.count),
                "defaults": count_text(sample.positives),
                "predicted default rate": share_text(sample.predicted),
                "observed default rate": share_with_interval(sample.observed),
            }
            for sample in data.decisions.rates
        )
        yield Table(pd.DataFrame(rows))
        before = " They are shown before the recalibration." if data.model.policy.recalibration else ""
        yield Text(
            f"The PDs were calibrated on the cross-validation rows, so only the test set checks them.{before} "
            "The next tables split each sample into bands of about equal weight, with the lowest risk first.",
            "note",
        )
        validated, tested = data.decisions.rates
        yield Table(_bands_frame(validated.bands).drop(columns="Jeffreys p"), "Bands in cross-validation")
        yield Table(_bands_frame(tested.bands), "Bands on the test set")
    elif data.test_bands:
        said = "The predicted probability of the likeliest class, and how often that class was right."
        if has_good_positive_class(data.summary.task):
            said = f"The predicted and the observed {class_words(data.summary.task).rate}."
        yield Text(said, "note")
        yield Table(_bands_frame(data.test_bands), "Bands on the test set")
    yield from not_assessed(data, GapCode.CALIBRATION, GapCode.RECALIBRATION)


def _bands_frame(bands: Bands) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "band": range(1, len(bands.rows) + 1),
            "rows": map(count_text, bands.rows),
            "predicted rate": map(share_text, bands.predicted),
            "observed rate": map(share_text, bands.observed),
            "Jeffreys p": map(p_text, jeffreys_p(bands)),
        }
    )
