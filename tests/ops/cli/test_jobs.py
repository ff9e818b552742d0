import pytest
from typer.testing import CliRunner

from ops.cli.main import app


@pytest.mark.parametrize(
    "option", ["--state=queued", "--stage=words", "--containing=a", "--limit=5"]
)
def test_a_filter_is_refused_where_it_would_be_ignored(option):
    result = CliRunner().invoke(app, ["jobs", option, "cancel", "--all"])

    assert str(result.exception) == "cancel takes no filter"
