"""The packages that a stored model needs."""

from creditlab.scoring import scorers


def test_a_blend_needs_the_packages_of_every_model_within_it():
    boosting = {"kind": "boosting", "requirements": ["lightgbm"]}
    by_class = {"kind": "one_versus_all", "members": [{"kind": "foreign", "requirements": ["scikit-learn"]}]}
    members = [{"pipeline": {"state": state}} for state in (boosting, by_class, {"kind": "linear"})]
    assert scorers.requirements({"kind": "blend", "members": members}) == {"lightgbm", "scikit-learn"}
