"""A stored model as an MLflow model folder, written directly: `log_model` would cost more than a trial does."""

import hashlib
import io
import json
import platform
import zipfile
from collections.abc import Mapping
from datetime import UTC, datetime
from functools import cache, lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from ... import scoring
from ...scoring import FORMAT_VERSION, StoredModel, scorers

MODEL = "model"
DATA_FILE = "model.npz"
_EXAMPLE = {
    "artifact_path": "input_example.json",
    "type": "dataframe",
    "pandas_orient": "split",
    "serving_input_path": "serving_input_example.json",
}
_TYPES = {"f": "double", "i": "long", "b": "boolean"}  # by NumPy's kind; the rest is text
_OPTIONS = (
    ("reasons", "long", 0),
    ("explain", "boolean", False),
    ("flags", "boolean", False),
    ("strict", "boolean", False),
)


@cache
def _scoring_code() -> tuple[str, bytes]:
    """Return the name and archive of the scoring package. The name is a digest, so that two versions never collide."""
    root = Path(scoring.__file__).parent
    sources = {path.relative_to(root).as_posix(): path.read_bytes() for path in sorted(root.rglob("*.py"))}
    name = "creditlab_scoring_" + hashlib.sha256(repr(sources).encode()).hexdigest()[:16]
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, source in sources.items():
            archive.writestr(f"{name}/{path}", source)
    return name, buffer.getvalue()


@cache
def _environment_files(libraries: tuple[str, ...]) -> dict[str, bytes]:
    pins = [f"{name}=={version(name)}" for name in ("mlflow", "numpy", "pandas", "scipy", *libraries)]
    python = platform.python_version()
    texts = {
        "requirements.txt": "\n".join(pins) + "\n",
        "python_env.yaml": yaml.safe_dump(
            {"python": python, "build_dependencies": ["pip"], "dependencies": ["-r requirements.txt"]}
        ),
        "conda.yaml": yaml.safe_dump(
            {"name": "model", "channels": ["conda-forge"], "dependencies": [f"python={python}", "pip", {"pip": pins}]}
        ),
    }
    return {name: text.encode() for name, text in texts.items()} | {"code.zip": _scoring_code()[1]}


@lru_cache(maxsize=64)
def _mlmodel(
    inputs: tuple[tuple[str, bool], ...], outputs: tuple[tuple[str, str], ...], libraries: tuple[str, ...]
) -> bytes:
    from mlflow.models import Model, ModelSignature
    from mlflow.types import ColSpec, ParamSchema, ParamSpec, Schema

    flavours: dict[str, Any] = {
        "python_function": {
            "loader_module": _scoring_code()[0],
            "code": "code.zip",
            "data": DATA_FILE,
            "env": {"conda": "conda.yaml", "virtualenv": "python_env.yaml"},
            "python_version": platform.python_version(),
        }
    }
    if "lightgbm" in libraries:
        # Only for a flavour of this name does MLflow's Dockerfile install the OpenMP runtime.
        flavours["lightgbm"] = {"lgb_version": version("lightgbm")}
    options = [ParamSpec(*option) for option in _OPTIONS] + [ParamSpec("times", "double", [], (-1,))]
    # No input schema: MLflow would refuse a whole number for a float, or a missing one, before the model sees it.
    signature = ModelSignature(
        outputs=Schema([ColSpec(kind, name) for name, kind in outputs]), params=ParamSchema(options)
    )
    columns = {name: "nominal" if nominal else "number" for name, nominal in inputs}
    described = Model(
        artifact_path=MODEL,
        flavors=flavours,
        signature=signature,
        saved_input_example_info=_EXAMPLE,
        model_uuid=None,
        metadata={"creditlab_format_version": FORMAT_VERSION, "columns": columns},
    )
    return described.to_yaml().encode()


_outputs_by_kind: dict[str, tuple[tuple[str, str], ...]] = {}


def _outputs(model: StoredModel, row: dict[str, Any]) -> tuple[tuple[str, str], ...]:
    """Return each output's name and type. They are cached, since scoring a row for every trial is too slow."""
    output: Mapping[str, Any] = model.output
    has_grades = bool(model.policy.grades)
    kind = repr(
        [
            model.pipeline.state["kind"],
            output["task"],
            output.get("labels"),
            output.get("times"),
            has_grades,
            model.gives_decisions,
        ]
    )
    if kind not in _outputs_by_kind:
        types = model.predict(pd.DataFrame([row])).dtypes
        _outputs_by_kind[kind] = tuple((str(name), _TYPES.get(dtype.kind, "string")) for name, dtype in types.items())
    return _outputs_by_kind[kind]


def model_files(model: StoredModel) -> dict[str, bytes]:
    """Return the files of the model's folder, by their paths within a run's artifacts."""
    inputs = tuple((column.name, column.nominal) for column in model.inputs)
    libraries = tuple(sorted(scorers.requirements(model.pipeline.state)))
    row = model.typical_record
    example = {"columns": list(row), "data": [list(row.values())]}
    files = _environment_files(libraries) | {
        "MLmodel": _mlmodel(inputs, _outputs(model, row), libraries),
        _EXAMPLE["artifact_path"]: json.dumps(example).encode(),
        _EXAMPLE["serving_input_path"]: json.dumps({"dataframe_split": example}).encode(),
        DATA_FILE: model.to_bytes(),
    }
    return {f"{MODEL}/{name}": content for name, content in files.items()}


def model_tags(files: Mapping[str, bytes]) -> dict[str, str]:
    """Return the tags for a run with these files. The UI shows a folder as a model only if a tag lists it."""
    if f"{MODEL}/MLmodel" not in files:
        return {}
    created = datetime.now(UTC).strftime("%Y-%m-%d %H:%M:%S.%f")
    listed = {"artifact_path": MODEL, "utc_time_created": created, "flavors": {"python_function": {}}}
    return {"mlflow.log-model.history": json.dumps([listed])}
