"""Someone with a file and nobody to ask, who only ever takes the step that the page offers."""

import numpy as np

from registry.core.writing import csv_bytes
from tests.browser.visitor import Typist


def seedlings(seed, rows=400):
    rng = np.random.default_rng(seed)
    depth, light, soil = rng.uniform(1, 6, rows), rng.uniform(2, 12, rows), rng.choice(["clay", "loam", "sand"], rows)
    sprouted = rng.random(rows) < 1 / (1 + np.exp(0.8 * depth - 0.4 * light))
    columns = {
        "depth_cm": depth.round(2),
        "light_hours": light.round(2),
        "soil": soil,
        "watered_later": rng.integers(0, 9, rows),
        "sprouted": np.where(sprouted, "yes", "no"),
    }
    return csv_bytes(list(columns), zip(*(column.tolist() for column in columns.values()), strict=True))


def test_a_student_gets_from_a_file_to_a_report_by_keyboard_in_few_screens_and_fields(sign_in):
    student = sign_in("owner", Typist).starts_counting()
    describe_and_upload(student)
    commit_to_a_plan(student)
    compare_and_test(student)

    student.reads("The final test was scored once, under a plan frozen beforehand").reads("Development took 5 runs")
    # The limits are 12 screens, of which signing up takes one, and 15 fields about the experiment.
    assert len(student.screens) == 11, student.screens
    assert len(student.answers) == 15, student.answers
    student.follows("← Evidence").sees("Evidence")


def describe_and_upload(student):
    student.presses("Start an experiment").sees("New experiment").ticks("Cases like the training data", "I work alone")
    student.fills({"Title": "Seedlings", "Decision supported": "Which trays to sow again"})
    student.fills({"What one row is": "One seed", "When the prediction is made": "At sowing"}).presses("Create")
    student.sees("Upload a table").attaches("seedlings.csv", seedlings(seed=4)).presses("Upload the file")
    student.reads("What is each column for?").fills({"Role of sprouted": "Target", "Definition": "A shoot by day ten"})
    student.fills({"Type": "binary", "Positive class": "yes"}).presses("Confirm the roles")


def commit_to_a_plan(student):
    student.sees("Reserve the final test").ticks("60/20/20").presses("Reserve the final test")
    student.sees("Which columns will you know in time?").reads("80 rows were reserved")
    student.ticks("depth_cm", "light_hours", "soil").fills({"Why should": "Seeds need air, light and drainage"})
    student.presses("Save the primary feature set").sees("Check the plan").reads("one validation part")
    student.ticks("Decision tree", "Random forest").presses("Freeze the plan")


def compare_and_test(student):
    student.sees("Runs").presses("Run the baseline").presses("Go on to the final test")
    student.sees("Request the release").presses("Request the release")
    student.sees("Check before you score").presses("Score the final test")
    student.reads("80 scored").presses("Read the report").sees("Seedlings")
