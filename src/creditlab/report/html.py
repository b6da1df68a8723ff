"""Self-contained pages. Everything is escaped, and pictures are embedded."""

import base64
import io
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from .cells import cell_text, columns_table


def render(template: str, **values: Any) -> str:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "cell": cell_text,
        "columns_table": columns_table,
        "embedded": lambda content: "data:image/png;base64," + base64.b64encode(content).decode(),
        "from_csv": lambda content: pd.read_csv(io.BytesIO(content), keep_default_na=False, na_values=[""]),
        "frame": pd.DataFrame,
    }
    environment.tests["numeric_column"] = pd.api.types.is_numeric_dtype
    return environment.get_template(template).render(**values)
