"""Building the job of one `run` command: a search, every family, or a study."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from ..config import Config, Job
from ..config.yaml_text import load_yaml
from ..errors import UserError, require_choice
from .compose import Composer
from .every_family import for_a_longer_search
from .overrides import LIST_KEYS, TEXT_KEYS, Override

_STUDY_KEYS = ("description", "common", "searches", "published")


def make_job(composer: Composer, overrides: Sequence[Override], like: Config | None = None) -> Job:
    """Return the searches that the overrides ask for. The settings of `like` stand in for the defaults."""
    given = dict(overrides)
    if "experiments" in given:
        others = [(key, value) for key, value in overrides if key != "experiments"]
        return _study(composer, str(given["experiments"]), others)
    config = composer.config(overrides, like)
    if not config.model.members:
        return Job([config])
    _refuse_single_model_keys(overrides, f"model={config.model.name}")
    shared = [(key, value) for key, value in overrides if key != "model" and not key.startswith("model.members")]
    sets_the_length = "search.trials" in given or given.get("search.budget") == "full"
    searches = []
    for name, own in config.model.members.items():
        keys = for_a_longer_search(name, own or {}) if sets_the_length else own or {}
        label = f"{config.label} {name}" if config.label else config.label
        searches.append(composer.config([("model", name), *keys.items(), *shared, ("label", label)], like))
    return Job(searches, several=True, skips_unsuited=True)


def _refuse_single_model_keys(overrides: Sequence[Override], job: str) -> None:
    for key, _ in overrides:
        if key.partition(".")[0] == "space" or key.startswith(("model.params", "selection.at")):
            raise UserError(
                f"{key} belongs to one model, and {job} runs several. Run that model alone, or write a study."
            )


def _study(composer: Composer, name: str, overrides: list[Override]) -> Job:
    files = composer.studies()
    if not (name.endswith((".yaml", ".yml")) and Path(name).is_file()):
        require_choice("study in experiments", name, files)
    study = _read_study(files.get(name, Path(name)))
    common = study.get("common") or {}
    given = dict(overrides)
    searches = []
    for label, own in study["searches"].items():
        own = {"model": label} | (own or {})
        # Beside a study, `model=` picks its searches of that family.
        if "model" not in given or given["model"] == own["model"]:
            searches.append(composer.config([*common.items(), *own.items(), *overrides, ("label", label)]))
    if not searches:
        raise UserError(f"The study {name} has no search with model={given['model']}. Remove model=.")
    if len(searches) > 1:
        _refuse_single_model_keys(overrides, f"experiments={name}")
    return Job(searches, several=True, published=study.get("published") or {})


def _read_study(path: Path) -> dict[str, Any]:
    try:
        study = load_yaml(path.read_bytes(), TEXT_KEYS | LIST_KEYS | {"tags"})
    except yaml.YAMLError as error:
        raise UserError(f"The study {path} is not valid YAML: {' '.join(str(error).split())}") from None
    if not _is_study(study):
        raise UserError(
            f"The study {path} needs `searches`, which maps each label to its keys, as in `svm: {{search: grid}}`."
        )
    for key in study:
        require_choice(f"key in {path.name}", key, _STUDY_KEYS)
    return study


def _is_study(content: object) -> bool:
    """Return whether the content has searches, and each of them and `common` is a mapping or empty."""
    if not isinstance(content, dict):
        return False
    searches = content.get("searches")
    if not isinstance(searches, dict) or not searches:
        return False
    return all(isinstance(keys or {}, dict) for keys in [content.get("common"), *searches.values()])
