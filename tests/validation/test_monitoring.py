"""Monitoring new rows."""

import numpy as np
import pytest

from creditlab.config import MonitorLimits
from creditlab.lifecycle.champion import load_champion
from creditlab.lifecycle.monitor import assess_file
from creditlab.metrics.stability import stability_index
from creditlab.tracking.store import open_store
from creditlab.validation.monitoring import rate_bands
from searched import SCRIPT, customers


class TestMonitoring:
    def test_fresh_samples_pass_and_a_changed_population_fails(self, copy):
        copy.call("promote", "loans", "--model", "logistic")
        passed = 0
        with copy.inside(), open_store() as store:
            champion = load_champion(store, "loans")
            for seed in range(1, 41):
                customers(200, seed).to_csv(copy.path / "new.csv", index=False)
                passed += not assess_file(champion, copy.path / "new.csv", MonitorLimits()).failures
        assert passed >= 36

        new = customers(1000, 99)
        changes = {
            "income": new.assign(income=new["income"] * 2),
            "age": new.assign(age=new["age"].mask(new.index % 2 == 0)),
            "home": new.assign(home=new["home"].mask(new.index % 5 == 0, "boat")),
            "roc_auc": new.assign(default=new["default"].to_numpy()[::-1]),
        }
        for subject, changed in changes.items():
            changed.to_csv(copy.path / "new.csv", index=False)
            assert subject in copy.call("monitor", "loans", "new.csv", "-o", "page.html", status=3).err
        assert SCRIPT not in (copy.path / "page.html").read_text("utf-8")
        changes["income"].drop(columns="default").to_csv(copy.path / "new.csv", index=False)
        copy.call("monitor", "loans", "new.csv", "monitor.max_psi=9")
        assert len(copy.runs("monitor")) == 5

    def test_psi_by_hand(self):
        assert stability_index(np.array([50, 50]), np.array([20, 80]), 0.05) == pytest.approx(
            (0.3 * np.log(2.5) + 0.3 * np.log(1.6), 0.02 * 3.841459)
        )

    def test_jeffreys_p_is_where_statsmodels_interval_ends(self):
        from statsmodels.stats.proportion import proportion_confint

        low, _ = proportion_confint(12, 100, 0.1, "jeffreys")
        assert rate_bands((np.arange(100) < 12) * 1, np.full(100, low), MonitorLimits())[
            "jeffreys_p"
        ].item() == pytest.approx(0.05)
