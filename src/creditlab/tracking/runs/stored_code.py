"""The user's code and files as a search stored them, since today's may have been edited."""

from dataclasses import replace
from pathlib import Path

from ...config import Config
from ...scoring import scorers
from ...scoring.stored_code import Sources, write_sources
from .stored_search import StoredSearch


def with_stored_code(config: Config, search: StoredSearch, scratch: Path) -> Config:
    """Write the search's source files below `scratch`, and return a configuration that uses those copies."""

    def written(sources: Sources, name: str) -> list[str]:
        # A folder in `code` is searched for modules before the working folder.
        folder = scratch / search.run_id / name
        return list(map(str, [folder, *write_sources(sources, folder)])) if sources else []

    model = config.model
    if model.estimator:
        [state] = scorers.foreign_states(search.model(checked=False).pipeline.state)
        model = replace(model, code=written(state["code"], "model"))
    metrics = {
        name: config.metric[name] | {"code": written(metric.sources, f"metric {name}")}
        for name, metric in search.summary.task.own_metrics.items()
    }
    return replace(config, model=model, metric=metrics, code=[])


def with_stored_files(config: Config, search: StoredSearch, scratch: Path) -> Config:
    """Do the same for the search's code, and for its bins file or given card."""
    config, params = with_stored_code(config, search, scratch), dict(config.model.params)
    for key in ("bins", "card") if not config.model.estimator else ():
        if params.get(key) is not None:
            name = "bins.yaml" if key == "bins" else f"card{Path(params[key]).suffix}"
            kept = scratch / f"{search.run_id}_{name}"
            kept.write_bytes(search.read(name))
            params[key] = str(kept)
    return replace(config, model=replace(config.model, params=params))
