import pytest

from audit.checks import Design, run_audit
from registry.core.modelling import as_modelling_table
from registry.core.reading import ReadSettings, read_with_roles


@pytest.fixture
def audit_text(tmp_path):
    """Audit a table given as lines separated by spaces."""

    def audit(lines, roles=None, **design):
        path = tmp_path / "table.csv"
        path.write_text("\n".join(lines.split()))
        table, found = read_with_roles(path, ReadSettings(), roles or {})
        report = run_audit(as_modelling_table(table, found), found, Design(**design))
        assert report.crashed == []
        return report

    return audit
