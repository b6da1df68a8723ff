"""A stored model as an MLflow model folder, written directly: `log_model` would cost more than a trial does."""

import hashlib
import io
import platform
import zipfile
from functools import cache
from importlib.metadata import version
from pathlib import Path

import yaml

from .. import scoring
from ..scoring import FORMAT_VERSION, StoredModel, scorers

MODEL = "model"
DATA_FILE = "model.npz"
_OPTIONS = (
    ("reasons", "long", 0),
    ("explain", "boolean", False),
    ("flags", "boolean", False),
    ("strict", "boolean", False),
)


@cache
def _scoring_code() -> tuple[str, bytes]:
    """The scoring package as an importable archive, named by its content so that no two versions collide."""
    root = Path(scoring.__file__).parent
    sources = {path.relative_to(root).as_posix(): path.read_bytes() for path in sorted(root.rglob("*.py"))}
    name = "creditlab_scoring_" + hashlib.sha256(repr(sources).encode()).hexdigest()[:16]
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, source in sources.items():
            archive.writestr(f"{name}/{path}", source)
    return name, buffer.getvalue()


@cache
def _constant_files(columns: tuple[tuple[str, bool], ...], libraries: tuple[str, ...]) -> dict[str, bytes]:
    from mlflow.models import Model, ModelSignature
    from mlflow.types import ParamSchema, ParamSpec

    module, code = _scoring_code()
    pins = [f"{name}=={version(name)}" for name in ("mlflow", "numpy", "pandas", "scipy", *libraries)]
    python = platform.python_version()
    flavour = {
        "loader_module": module,
        "code": "code.zip",
        "data": DATA_FILE,
        "env": {"conda": "conda.yaml", "virtualenv": "python_env.yaml"},
        "python_version": python,
    }
    # No input schema: MLflow would refuse a whole number for a float, or a missing one, before the model sees it.
    options = [ParamSpec(*option) for option in _OPTIONS] + [ParamSpec("times", "double", [], (-1,))]
    inputs = {name: "nominal" if nominal else "number" for name, nominal in columns}
    described = Model(
        artifact_path=MODEL,
        flavors={"python_function": flavour},
        signature=ModelSignature(params=ParamSchema(options)),
        model_uuid=None,
        metadata={"creditlab_format_version": FORMAT_VERSION, "columns": inputs},
    )
    texts = {
        "MLmodel": described.to_yaml(),
        "requirements.txt": "\n".join(pins) + "\n",
        "python_env.yaml": yaml.safe_dump(
            {"python": python, "build_dependencies": ["pip"], "dependencies": ["-r requirements.txt"]}
        ),
        "conda.yaml": yaml.safe_dump(
            {"name": "model", "channels": ["conda-forge"], "dependencies": [f"python={python}", "pip", {"pip": pins}]}
        ),
    }
    return {name: text.encode() for name, text in texts.items()} | {"code.zip": code}


def model_files(model: StoredModel) -> dict[str, bytes]:
    """By their paths within a run's artifacts."""
    columns = tuple((column.name, column.nominal) for column in model.inputs)
    libraries = tuple(sorted(scorers.requirements(model.pipeline.state)))
    files = _constant_files(columns, libraries) | {DATA_FILE: model.to_bytes()}
    return {f"{MODEL}/{name}": content for name, content in files.items()}
