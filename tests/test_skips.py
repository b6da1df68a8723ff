"""In CI, a skipped test is a failed one."""

import pytest

from helpers import ROOT

SKIPPING = {
    "test_within.py": "import pytest\ndef test_within():\n    pytest.skip('no file')",
    "test_whole.py": "import pytest\npytest.importorskip('not_installed')",
}


@pytest.mark.parametrize("file", SKIPPING)
def test_a_skip_fails_only_in_ci(pytester, monkeypatch, file):
    pytester.makeconftest((ROOT / "tests" / "no_skips_in_ci.py").read_text("utf-8"))
    (pytester.path / file).write_text(SKIPPING[file])
    monkeypatch.delenv("CI", raising=False)
    pytester.runpytest_inprocess("--import-mode=importlib").assert_outcomes(skipped=1)
    monkeypatch.setenv("CI", "true")
    in_ci = pytester.runpytest_inprocess("--import-mode=importlib")
    assert in_ci.ret in (pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.INTERRUPTED)
    in_ci.stdout.fnmatch_lines(["*No test may skip in CI*"])
