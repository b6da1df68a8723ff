"""A search's summary as `summary.json`."""

import json
from dataclasses import asdict

from ...data.checks.finding import Finding
from ...errors import UserError
from ...validation.cross_validation.benchmark import Benchmark
from ...validation.cross_validation.performance import Performance
from ...validation.fairness.proxies import Proxy
from ...validation.summary import SearchSummary

FORMAT_VERSION = 2
SUMMARY_FILE = "summary.json"
_STORED_NAMES = {
    "performance": "figures",
    "artifacts": "exhibits",
    "metadata_columns": "side_columns",
}  # by the name of the field


def summary_to_bytes(summary: SearchSummary) -> bytes:
    plain = {_STORED_NAMES.get(name, name): value for name, value in asdict(summary).items()}
    plain["label"] = plain.pop("given_label")
    return json.dumps(plain | {"format_version": FORMAT_VERSION}, ensure_ascii=False).encode()


def summary_from_bytes(content: bytes, run_name: str) -> SearchSummary:
    plain = json.loads(content)
    version = plain.pop("format_version")
    if version > FORMAT_VERSION:
        raise UserError(f"The run {plain['run_id']} was made by a later creditlab. Upgrade to read it.")
    if version == 1:
        plain["of_first_release"] = True
    for name, stored_name in _STORED_NAMES.items():
        if stored_name in plain:
            plain[name] = plain.pop(stored_name)
    for name in ("performance", "baseline"):
        plain[name] = Performance.from_dict(plain[name])
    plain["findings"] = [Finding(**finding) for finding in plain["findings"]]
    plain["benchmarks"] = [Benchmark.from_dict(one) for one in plain.get("benchmarks", [])]
    plain["proxies"] = [Proxy(**one) for one in plain.get("proxies", [])]
    return SearchSummary(**plain | {"label": run_name or plain["label"], "given_label": plain["label"]})
