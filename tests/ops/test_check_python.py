import platform

import pytest

from ops.check_python import check_system


def test_the_system_that_runs_the_tests_is_accepted():
    assert check_system() is None


@pytest.mark.parametrize(
    ("question", "answer", "named"),
    [
        ("system", "Darwin", "this is Darwin"),
        ("machine", "armv7l", "Linux on armv7l"),
        ("libc_ver", ("", ""), "such as musl"),
        ("libc_ver", ("glibc", "2.9"), "has glibc 2.9"),
    ],
)
def test_an_unsupported_system_is_named(monkeypatch, question, answer, named):
    monkeypatch.setattr(platform, question, lambda: answer)

    with pytest.raises(SystemExit, match=named):
        check_system()
