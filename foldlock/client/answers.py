"""The server's answers. Each is the API's own JSON, as a dict that also reads well in a terminal or notebook."""

from html import escape
from typing import Any

import pandas as pd

from registry.core.phrases import counted


class Answer(dict[str, Any]):
    def summary(self) -> str:
        raise NotImplementedError

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame()

    def __repr__(self) -> str:
        frame = self.to_frame()
        return self.summary() + ("" if frame.empty else f"\n\n{frame.to_string(index=False, float_format=_figure)}")

    def _repr_html_(self) -> str:
        frame = self.to_frame()
        with pd.option_context("display.max_colwidth", None):
            table = "" if frame.empty else frame.to_html(index=False, float_format=_figure)
        return f"<p>{escape(self.summary())}</p>{table}"


class Audit(Answer):
    @property
    def errors(self) -> list[dict[str, Any]]:
        return [finding for finding in self["findings"] if finding["severity"] == "error"]

    def summary(self) -> str:
        counts = ", ".join(counted(count, level) for level, count in self["summary"].items())
        crashed = f" These checks crashed: {', '.join(self['crashed'])}." if self["crashed"] else ""
        due = "" if self["current"] else " Another is due."
        return f"Audit of {counted(self['rows'])}: {counts}.{crashed}{due}"

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self["findings"], columns=["severity", "check", "count", "message"])


class Run(Answer):
    def summary(self) -> str:
        why = " ".join(departure["text"] for departure in self["departures"])
        return f"Run {self['number']}, {self['name']}: {f'exploratory. {why}' if why else 'confirmatory.'}"

    def to_frame(self) -> pd.DataFrame:
        rows = [
            (key, score["mean"], score["baseline_mean"], score["verdict"])
            for key, score in (self["scores"] or {}).items()
        ]
        return pd.DataFrame(rows, columns=["metric", "mean of folds", "baseline", "against the baseline"])


class Proposal(Answer):
    def summary(self) -> str:
        return (
            f"{self['title']}: {'waiting for review' if self['state'] == 'pending' else self['state']}. {self['url']}"
        )


class FinalTest(Answer):
    def summary(self) -> str:
        said = [self["result"]["result"]["conclusion"]] if self["result"] else self["obstacles"]["score"]
        return " ".join([f"Round {self['round']} is {self['state']}.", *said, *self["waiting_for"]])


class Result(Answer):
    def summary(self) -> str:
        return f"Final test of round {self['round']}, on {self['rows']:,} rows. {self['conclusion']}"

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
