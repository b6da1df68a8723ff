"""What one command asks for: a search, every family, or a study."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from ..config import Job
from ..errors import UserError, require_choice
from .compose import Composer
from .overrides import Override

_STUDY_KEYS = ("description", "common", "searches", "published")


def make_job(composer: Composer, overrides: Sequence[Override]) -> Job:
    given = dict(overrides)
    if "experiments" in given:
        return _study(composer, str(given["experiments"]), [one for one in overrides if one[0] != "experiments"])
    config = composer.config(overrides)
    if not config.model.members:
        return Job([config])
    _refuse_single_model_keys(overrides, f"model={config.model.name}")
    shared = [one for one in overrides if one[0] != "model" and not one[0].startswith("model.members")]
    searches = [
        composer.config(
            [("model", name), *(own or {}).items(), *shared, ("label", config.label and f"{config.label} {name}")]
        )
        for name, own in config.model.members.items()
    ]
    return Job(searches, several=True, skips_unsuited=True)


def _refuse_single_model_keys(overrides: Sequence[Override], job: str) -> None:
    for key, _ in overrides:
        if key.partition(".")[0] == "space" or key.startswith(("model.params", "selection.at")):
            raise UserError(
                f"{key} belongs to one model, and {job} runs several. Run that model alone, or write a study."
            )


def _study(composer: Composer, name: str, overrides: list[Override]) -> Job:
    files = {path.stem: path for folder in reversed(composer.study_folders) for path in sorted(folder.glob("*.yaml"))}
    if not (name.endswith((".yaml", ".yml")) and Path(name).is_file()):
        require_choice("study in experiments", name, files)
    study = _read_study(files.get(name, Path(name)))
    common, searches = list((study.get("common") or {}).items()), []
    for label, own in study["searches"].items():
        own = {"model": label} | (own or {})
        # Beside a study, `model=` picks its searches of that family.
        if dict(overrides).get("model", own["model"]) == own["model"]:
            searches.append(composer.config([*common, *own.items(), *overrides, ("label", label)]))
    if not searches:
        raise UserError(f"The study {name} has no search with model={dict(overrides)['model']}. Leave model out.")
    if len(searches) > 1:
        _refuse_single_model_keys(overrides, f"experiments={name}")
    return Job(searches, several=True, published=study.get("published") or {})


def _read_study(path: Path) -> dict[str, Any]:
    try:
        study = yaml.safe_load(path.read_bytes())
    except yaml.YAMLError as error:
        raise UserError(f"The study {path} is no valid YAML: {' '.join(str(error).split())}") from None
    searches = study.get("searches") if isinstance(study, dict) else None
    if (
        not isinstance(searches, dict)
        or not all(isinstance(one or {}, dict) for one in [study.get("common"), *searches.values()])
        or not searches
    ):
        raise UserError(
            f"The study {path} needs `searches`, which maps each label to its keys, as in `svm: {{search: grid}}`."
        )
    for key in study:
        require_choice(f"key in {path.name}", key, _STUDY_KEYS)
    return study
