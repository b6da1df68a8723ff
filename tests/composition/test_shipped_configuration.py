"""Every packaged configuration file and study."""

import pytest

from creditlab.composition import make_job
from creditlab.composition.compose import BUNDLED
from creditlab.models import FAMILIES, family_class, make_family
from creditlab.models.rules import WEIGHT
from creditlab.search.samplers import planned_trials
from creditlab.search.space import parse_space
from helpers import COMPOSER, config_of


class TestShippedConfiguration:
    @pytest.mark.slow
    @pytest.mark.parametrize(
        "path", sorted(BUNDLED.glob("conf/*/*.yaml")), ids=lambda path: f"{path.parent.name}={path.stem}"
    )
    def test_composes(self, path):
        group = path.parent.name
        names = [*FAMILIES, "xgboost", "catboost"]
        model = max((name for name in names if path.stem.startswith(name)), key=len) if group == "space" else "svm"
        declined = [("data.rejects", "rejects.csv")] * (group == "inference")
        for config in make_job(COMPOSER, [("model", model), (group, path.stem), *declined]).searches:
            family = (
                make_family(config.model, "binary") if config.model.estimator else family_class(config.model.name)()
            )
            points = parse_space(config.space, {}, ["sex"]).grid()
            assert points
            for params in points[:: max(len(points) // 20, 1)]:
                family.check_setup(params, ["sex", "pclass", "age"], "none")
                family.complete(params)  # raises for a value out of range
                searched = {name for name in params if not name.startswith(WEIGHT)}
                assert config.model.estimator or searched <= set(family.settings)

    @pytest.mark.slow
    @pytest.mark.parametrize("name", ["german", "australian", "bank"])
    def test_a_study_has_the_six_families_and_the_baseline(self, name):
        job = make_job(COMPOSER, [("experiments", f"{name}_study")])
        assert {config.model.name for config in job.searches} == {"baseline", *job.published}
        assert (len(job.published), {config.data.name for config in job.searches}) == (6, {name})

    @pytest.mark.parametrize(
        ("space", "points"),
        [
            ("svm_german", 192),
            ("svm_australian", 1200),
            ("svm_bank", 56),
            ("svm_screen", 108),
            ("ann_german", 70),
            ("ann_australian", 105),
            ("ann_bank", 49),
            ("tree_bank", 29),
            ("rules_titanic", 4320),
        ],
    )
    def test_grids_have_the_studys_sizes(self, space, points):
        assert len(parse_space(config_of(f"space={space}").space, {}, []).grid()) == points

    @pytest.mark.parametrize("name", FAMILIES)
    def test_a_default_search_has_thirty_trials_or_the_whole_space(self, name):
        config = config_of(f"model={name}")
        space = parse_space(config.space, {}, ["a"])
        assert planned_trials(space, config.search) >= min(30, len(space.grid()))
