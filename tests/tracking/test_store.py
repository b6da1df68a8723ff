"""Experiments in the store."""

import pytest


@pytest.mark.slow
def test_a_name_belongs_to_one_target(folder):
    folder.run("model=baseline")
    assert "data.name" in folder.run("model=baseline", "data.target=home", status=2).err
