"""The section on the model's performance, calibration and stability."""

from collections.abc import Iterator

import pandas as pd

from ....display.blocks import Block, Charts, Heading, NumberCell, Table, Text
from ....display.charts import Kind
from ....display.formats import metric_name, share_text
from ....metrics.jeffreys import jeffreys_p
from ....metrics.mean_bands import mean_bands
from ....metrics.rates import Bands
from ....report.model.data import stability_blocks
from ....report.model.words import class_words, has_good_positive_class, prediction_rule
from ....report.numbers import share_with_interval, value_text, with_interval
from ....report.ranking.charts import performance_figures
from ....report.ranking.tables import final_scores
from ....report.row_names import unseen_name
from ....tasks import Fraction
from ....validation.gates import GateCode
from ...monitor.tables import history_block
from ..data import DocumentData
from ..gaps import GapCode, not_assessed

_RATE_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("rows", "applicants", "defaults"), "count"),
    **dict.fromkeys(("predicted rate", "observed rate"), "share"),
    "Jeffreys p": "p",
}


def performance_text(data: DocumentData) -> str:
    """Give the model's score in cross-validation, and on the test set if there is one."""
    summary, metric = data.summary, data.comparison.metric
    corrected, as_chosen = data.row.performance.corrected[metric], data.comparison.score_as_chosen(summary)
    said = (
        f"Its {metric_name(metric)} is {with_interval(corrected, named=True)} in cross-validation, corrected for "
        "picking the best trial"
    )
    if value_text(as_chosen) != value_text(corrected):
        said += f", and {value_text(as_chosen)} if corrected for picking the best model too"
    if nested := summary.performance.nested.get(metric):
        said += f". In nested cross-validation, which repeats the whole search, it is {with_interval(nested)}"
    if not summary.has_test_set:
        return f"{said}. There is no test set to confirm that."
    tested = with_interval(summary.performance.test_intervals[metric])
    return f"{said}. On the {summary.profile['test_rows']:,} rows of the test set it is {tested}."


def performance_blocks(data: DocumentData) -> Iterator[Block]:
    """Yield the model's metrics and charts, its calibration, its stability, and its monitoring runs."""
    yield Text(" ".join(filter(None, [performance_text(data), _calibration_text(data), _monitoring_text(data)])))
    yield from _metrics(data)
    yield from _calibration(data)
    yield Heading("Stability")
    yield from stability_blocks(data.summary, data.details.used_features)
    yield from not_assessed(data, GapCode.STABILITY)
    if len(data.monitoring):
        yield Text("These monitoring runs are of any version built on this search. Each has its own page in MLflow.")
        yield history_block(data.monitoring)
    yield from not_assessed(data, GapCode.MONITORING, GapCode.PERFORMANCE_IN_USE)


def _calibration_text(data: DocumentData) -> str:
    if not data.decisions or not data.summary.has_test_set:
        return ""
    tested = data.decisions.rates[-1]
    predicts = "predicted, before the recalibration," if data.model.policy.recalibration else "predicts"
    return (
        f"There it {predicts} a default rate of {share_text(tested.predicted)}, and "
        f"{share_with_interval(tested.observed)} was observed."
    )


def _monitoring_text(data: DocumentData) -> str:
    if data.monitoring.empty:
        return ""
    last = data.monitoring.iloc[-1]
    return f"The latest monitoring run, of version {last['version']} on {last['file']}: {last['result']}."


def _metrics(data: DocumentData) -> Iterator[Block]:
    summary, performance = data.summary, data.summary.performance
    rows = []
    for name in dict.fromkeys([summary.objective, *summary.task.shown]):
        decimals = performance.corrected[name].decimals
        others = {"baseline": summary.baseline} | {one.name: one.performance for one in summary.benchmarks}
        cells: dict[str, object] = {
            "metric": metric_name(name),
            "cross-validated, uncorrected": _cell(performance.cv[name], decimals),
            "cross-validated, corrected": performance.corrected[name],
        }
        if performance.nested:
            cells["nested"] = performance.nested.get(name)
        if summary.has_test_set:
            cells["test set"] = performance.test_intervals[name]
        for label, other in others.items():
            heading = f"{label}, {'test set' if summary.has_test_set else 'cross-validated'}"
            cells[heading] = _cell(final_scores(other, summary.has_test_set).get(name), decimals)
        rows.append(cells)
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
    yield from not_assessed(data, GapCode.TEST_SET, GapCode.OUT_OF_TIME)
    charted = [data.row, *(row for row in data.comparison.rows if row.benchmark)]
    if figures := performance_figures(charted, [row.label for row in charted]):
        before = ", before the recalibration" if data.model.policy.recalibration else ""
        yield Text(f"The charts show {unseen_name(summary)}{before}.", "note")
        yield Charts(figures, linked=True)


def _cell(value: float | None, decimals: int) -> NumberCell | None:
    return None if value is None or pd.isna(value) else NumberCell(value, text=f"{value:z.{decimals}f}")


def _calibration(data: DocumentData) -> Iterator[Block]:
    yield Heading("Calibration")
    if data.decisions:
        rows = ((one.rows, one.count, one.positives, one.predicted, one.observed) for one in data.decisions.rates)
        columns = ["sample", "applicants", "defaults", "predicted rate", "observed rate"]
        yield Table(pd.DataFrame(rows, columns=columns), kinds=_RATE_KINDS)
        before = " They are shown before the recalibration." if data.model.policy.recalibration else ""
        validated, *tested = data.decisions.rates
        check = "only the test set checks them" if tested else "these agree with them by construction"
        yield Text(
            f"The PDs were calibrated on the cross-validation rows, so {check}.{before} "
            "Each sample is split into bands of about equal weight below, with the lowest risk first.",
            "note",
        )
        yield Table(_bands_frame(validated.bands).drop(columns="Jeffreys p"), "Bands in cross-validation", _RATE_KINDS)
        yield from (Table(_bands_frame(one.bands), "Bands on the test set", _RATE_KINDS) for one in tested)
    elif data.test_bands:
        said = "The predicted probability of the likeliest class, and how often that class was right."
        if has_good_positive_class(data.summary.task):
            said = f"The predicted and the observed {class_words(data.summary.task).rate}."
        yield Text(said, "note")
        yield Table(_bands_frame(data.test_bands), "Bands on the test set", _RATE_KINDS)
    elif not data.summary.task.outcome.classes:
        where = " on the test set" if data.summary.has_test_set else ""
        levels = (gate for gate in data.registry.gates if gate.code == GateCode.CALIBRATION)
        yield from (Text(f"The overall level{where}: {gate.figure} ({gate.result}).") for gate in levels)
        if isinstance(data.summary.task, Fraction):
            yield _means_table(data)
    yield from not_assessed(data, GapCode.CALIBRATION, GapCode.RECALIBRATION)


def _means_table(data: DocumentData) -> Table:
    rows = data.details.search.evaluated_model().unseen
    bands = mean_bands(rows.y, rows.predictions["value"], rows.metadata)
    means = {"predicted mean": bands.predicted, "observed mean": bands.observed}
    frame = pd.DataFrame(
        {"band": range(1, len(bands.rows) + 1), "rows": bands.rows, **means, "paired t-test p": bands.p_values()}
    )
    return Table(
        frame, f"Bands in {unseen_name(data.summary)}", {**dict.fromkeys(means, "share"), "paired t-test p": "p"}
    )


def _bands_frame(bands: Bands) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "band": range(1, len(bands.rows) + 1),
            "rows": bands.rows,
            "predicted rate": bands.predicted,
            "observed rate": bands.observed,
            "Jeffreys p": jeffreys_p(bands),
        }
    )
