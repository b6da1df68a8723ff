"""The place of proposals and refusals among the changes of champion."""

from creditlab.tracking.registry.history import Entry
from creditlab.verbs.history.function import _follows


def test_within_one_second_a_later_version_follows_an_earlier_proposal():
    proposal = Entry("propose", 3, "", "", 2, when="2026-01-01 00:00:09 UTC")
    rows = ({"action": "recalibrate", "version": version, "when": proposal.when} for version in (2, 3, 4))
    assert [_follows(row, proposal) for row in rows] == [False, True, True]
