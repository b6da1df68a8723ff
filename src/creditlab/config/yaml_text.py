"""A YAML loader that reads `1e-3` as a number, and keeps a label such as `yes` or `01` as text."""

import re
from collections.abc import Collection
from typing import Any

import yaml

_TEXT = "tag:yaml.org,2002:str"
_KEPT = ("tag:yaml.org,2002:null", "tag:yaml.org,2002:merge")


class _Loader(yaml.SafeLoader):
    text_keys: Collection[str] = ()
    unique_keys = False

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        names = [str(key.value) for key, _ in node.value]
        if self.unique_keys and (twice := [name for name in names if names.count(name) > 1]):
            raise yaml.MarkedYAMLError(problem=f"the key '{twice[0]}' is there twice", problem_mark=node.start_mark)
        self.flatten_mapping(node)
        node.value = [(_as_text(key), self._value_node(key, value)) for key, value in node.value]
        return super().construct_mapping(node, deep)

    def _value_node(self, key: yaml.Node, value: yaml.Node) -> yaml.Node:
        names = (key.value, key.value.partition(".")[0]) if isinstance(key, yaml.ScalarNode) else ()
        return _as_text(value) if any(name in self.text_keys for name in names) else value


_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+$"), list("-+.0123456789")
)


def _as_text(node: yaml.Node) -> yaml.Node:
    if isinstance(node, yaml.SequenceNode):
        return yaml.SequenceNode(node.tag, [_as_text(item) for item in node.value])
    if isinstance(node, yaml.MappingNode):
        return yaml.MappingNode(node.tag, [(key, _as_text(value)) for key, value in node.value])
    if isinstance(node, yaml.ScalarNode) and node.tag not in _KEPT:
        return yaml.ScalarNode(_TEXT, node.value)
    return node


def load_yaml(content: str | bytes, text_keys: Collection[str] = (), *, unique_keys: bool = False) -> Any:
    """Parse YAML, keeping every key, and the values at or below `text_keys`, as the text that was written."""
    loader = _Loader(content)
    loader.text_keys, loader.unique_keys = text_keys, unique_keys
    try:
        return loader.get_single_data()
    finally:
        loader.dispose()
