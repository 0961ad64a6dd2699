"""The server's answers. Each is the API's own JSON, as a dict that also reads well in a terminal or notebook."""

from collections import Counter
from html import escape
from typing import Any

import pandas as pd

from registry.core.phrases import counted
from registry.core.scoring import METRICS
from registry.core.splitting import summary_grid

Json = dict[str, Any]


class Answer(Json):
    """One with a `url` links to that page."""

    def summary(self) -> str:
        raise NotImplementedError

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame()

    def __repr__(self) -> str:
        frame, said = self.to_frame(), f"{self.summary()} {self.get('url', '')}".strip()
        return said if frame.empty else f"{said}\n\n{frame.to_string(index=False, float_format=_figure)}"

    def _repr_html_(self) -> str:
        frame = self.to_frame()
        link = f' <a href="{escape(self["url"])}" target="_blank">Open in Foldlock</a>' if "url" in self else ""
        with pd.option_context("display.max_colwidth", None):
            table = "" if frame.empty else frame.to_html(index=False, float_format=_figure)
        return f"<p>{escape(self.summary())}{link}</p>{table}"


class Document(Answer):
    """A task card, target contract, feature set or draft of the plan."""

    def summary(self) -> str:
        return f"Version {self['version']}."

    def to_frame(self) -> pd.DataFrame:
        answers = ((name, value) for name, value in self.items() if name not in ("version", "checksum"))
        stated = [(name, str(value)) for name, value in answers if value not in (None, "", [], {})]
        return pd.DataFrame(stated, columns=["field", "answer"])


class Status(Answer):
    def summary(self) -> str:
        following = self["next_step"]
        return (
            f"{self['verdict']['paragraph']} Next: {following['title']}." if following else self["verdict"]["paragraph"]
        )

    def to_frame(self) -> pd.DataFrame:
        rows = [
            (step["title"], step["state"], " ".join(it["text"] for it in step["blockers"]) or step["summary"])
            for step in self["steps"]
        ]
        return pd.DataFrame(rows, columns=["step", "state", "note"])


class Audit(Answer):
    @property
    def errors(self) -> list[Json]:
        return [finding for finding in self["findings"] if finding["severity"] == "error"]

    @property
    def warnings(self) -> list[Json]:
        """Those that nobody has accepted. Like errors, they stand in the way of a freeze."""
        return [finding for finding in self["findings"] if finding["severity"] == "warning" and not finding["accepted"]]

    def summary(self) -> str:
        counts = ", ".join(counted(count, level) for level, count in self["summary"].items())
        said = [f"Audit of {counted(self['rows'])}: {counts}."]
        for needs, count in Counter(entry["needs"] for entry in self["not_checked"]).most_common(1):
            said.append(f"{counted(len(self['not_checked']), 'check')} could not run, {count} for want of {needs}.")
        if self["crashed"]:
            said.append(f"These checks crashed: {', '.join(self['crashed'])}.")
        if not self["current"]:
            said.append("Another is due.")
        return " ".join(said)

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self["findings"], columns=["severity", "check", "count", "message", "repair"])


class Reservation(Answer):
    def summary(self) -> str:
        sides = self["design"].get("summary")
        if not (sides and sides["test"]["rows"]):
            return f"The final test of round {self['round']} is supplied apart from the table."
        test, development = (counted(sides[side]["rows"]) for side in ("test", "development"))
        between = f" Left out between them: {counted(sum(sides['dropped'].values()))}." if sides["dropped"] else ""
        return f"Round {self['round']} has {test} in its final test and {development} for development.{between}"


class Folds(Answer):
    def summary(self) -> str:
        return f"Fold registry {self['version']}. {self['description']}."

    def to_frame(self) -> pd.DataFrame:
        header, *lines = summary_grid(self["summary"])
        return pd.DataFrame(lines, columns=header)


class Run(Answer):
    def summary(self) -> str:
        why = " ".join(departure["text"] for departure in self["departures"])
        return f"Run {self['number']}, {self['name']}: {f'exploratory. {why}' if why else 'confirmatory.'}"

    def to_frame(self) -> pd.DataFrame:
        rows = [
            (METRICS[key].label, score["mean"], score["baseline_mean"], score["verdict"].replace("-", " "))
            for key, score in (self["scores"] or {}).items()
        ]
        return pd.DataFrame(rows, columns=["metric", "mean of folds", "baseline", "against the baseline"])


class Proposal(Answer):
    def summary(self) -> str:
        return f"{self['title']}: {'waiting for review' if self['state'] == 'pending' else self['state']}."


class FinalTest(Answer):
    def summary(self) -> str:
        said = [self["result"]["result"]["conclusion"]] if self["result"] else self["obstacles"]["score"]
        return " ".join([self["verdict"]["headline"], *said, *self["waiting_for"]])


class Result(Answer):
    def summary(self) -> str:
        """A score is never shown without what qualifies it."""
        verdict = self["verdict"]
        scored = f"Round {self['round']}, on {counted(self['rows'])}: {self['conclusion']}"
        return " ".join([verdict["headline"], scored, *(it["text"] for it in verdict["points"] if it["is_caveat"])])

    def to_frame(self) -> pd.DataFrame:
        rows = [
            (
                each["label"],
                *(each["model"][part] for part in ("value", "low", "high")),
                each["baseline"]["value"],
                each["gain"]["value"],
            )
            for each in self["metrics"]
        ]
        return pd.DataFrame(rows, columns=["metric", "model", "low", "high", "baseline", "gain"])


def _figure(value: float) -> str:
    return f"{value:.4g}"
