"""A monitoring result in sentences."""

from ..validation.monitoring import Monitoring


def monitoring_verdict(result: Monitoring) -> str:
    readings = f"{len(result.readings)} readings on {result.rows:,} rows"
    sentences = []
    if result.too_few_rows:
        sentences.append(f"{result.rows:,} rows are too few to judge: {result.rows_needed:,} are needed.")
    if result.failures:
        sentences.append(f"{len(result.failures)} of {readings} are past their limits.")
    elif not result.too_few_rows:
        sentences.append(f"All {readings} are within their limits.")
    if result.outcomes is None:
        sentences.append("Outcomes were not judged.")
    elif result.outcomes.not_judged:
        sentences.append(f"Not judged: {'; '.join(result.outcomes.not_judged)}.")
    return " ".join(sentences)


def outcome_sentences(result: Monitoring, headline: str) -> list[str]:
    outcomes = result.outcomes
    if outcomes is None:
        return []
    sentences = [
        f"{headline} on {outcomes.rows:,} rows with an outcome: {outcomes.performance}; "
        f"validated: {outcomes.validated}."
    ]
    if outcomes.level:
        sentences.append(
            f"In all, {outcomes.level.predicted:,.1f} were predicted and {outcomes.level.observed:,.0f} observed."
        )
    return sentences
