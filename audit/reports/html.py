"""The report as one HTML file that loads nothing and runs nothing."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from audit.checks import CHECKS, Report
from audit.reports.pictures import draw, draw_ranking
from audit.reports.summary import headline, listed_rows


def as_html(report: Report, name: str) -> str:
    environment = Environment(loader=PackageLoader("audit.reports", "."), autoescape=True, undefined=StrictUndefined)
    return environment.get_template("report.html.jinja").render(
        report=report,
        name=name,
        checks=CHECKS,
        headline=headline(report),
        listed_rows=listed_rows,
        draw=draw,
        draw_ranking=draw_ranking,
    )
