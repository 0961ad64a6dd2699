"""The steps of docs/tutorial.md, taken by two people on the sample that `foldlock serve --demo` loads."""

from click.testing import CliRunner

from foldlock.cli import main
from foldlock.sample import orchards

LIVE_INPUTS = "trunk_girth_cm,blossom_cover,soil_moisture_pct,rootstock\n" + "".join(
    f"{0.26 + tree / 100:.2f},{0.3 + tree % 9 / 15:.2f},{13 + tree % 24},dwarfing\n" for tree in range(45)
)


def test_two_people_take_the_sample_to_a_verified_package(sign_in, tmp_path):
    analyst, reviewer = sign_in("analyst"), sign_in("reviewer")
    analyst.follows("Apple yield").sees("Apple yield").pictures("home", "body", 1030)
    repair(analyst, reviewer)
    freeze(analyst, reviewer)
    amend(analyst, reviewer)
    release(analyst, reviewer)
    check_live_inputs(analyst)

    verified = CliRunner().invoke(main, ["verify", str(download_package(analyst, tmp_path))])

    assert verified.exit_code == 0, verified.output
    assert "scored once, under a plan frozen beforehand" in verified.output
    assert "1 amendment" in verified.output


def finding(visitor, check):
    return visitor.sees("Audit").page.locator(".finding", has_text=check)


def approve(reviewer, title):
    reviewer.follows("Inbox").sees("Inbox").follows(title).sees(title).presses("Approve").reads("You approved it")


def repair(analyst, reviewer):
    analyst.presses("Audit and repair the table").sees("Audit").pictures("audit", height=700)
    analyst.presses("Correct the cell", finding(analyst, "invalid-date")).sees("Correct a cell")
    analyst.fills({"New value": orchards.MEANT_DATE, "Evidence": "Day and month were swapped."}).presses("Send")
    analyst.presses("Settle these IDs", finding(analyst, "duplicate-id")).sees("Settle").ticks("Accidental copies")
    analyst.fills({"Evidence": "One sheet was typed in twice."}).presses("Send")
    analyst.presses("Recode", finding(analyst, "sentinel-value")).sees("Recode")
    analyst.fills({"Evidence": "It is the probe's fault code."}).presses("Send")
    analyst.presses("Open the register", finding(analyst, "target-proxy")).follows(orchards.LEAK).sees(orchards.LEAK)
    analyst.fills({"Status": "rejected", "Reason for the status": "Crates are counted at the harvest."})
    analyst.presses("Save the predictor").reads("Saved")

    reviewer.follows("Inbox").follows("Exclude 3 rows").sees("Exclude 3 rows").pictures("review", height=610)
    reviewer.follows("Inbox").sees("Inbox").ticks("Tick all").presses("Approve").reads("You approved 4 proposals")


def freeze(analyst, reviewer):
    analyst.opens("Audit").presses("Go to the next step").sees("Design the folds").reads("5 folds")
    analyst.pictures("folds", height=560).presses("Save these folds").presses("Go to the next step")
    analyst.sees("Check the plan").presses("Send for approval").reads("Waiting for a reviewer")
    approve(reviewer, "Freeze the plan")


def amend(analyst, reviewer):
    analyst.opens("Plan").presses("Draft an amendment").sees("Edit the plan").fills({"Budget": "10"})
    analyst.presses("Save the draft").sees("Amend the plan")
    analyst.fills({"Why it is needed": "We have less time.", "Consequence": "None: the test is still sealed."})
    analyst.presses("Send for approval").reads("Waiting for a reviewer")
    approve(reviewer, "Amend the plan")


def release(analyst, reviewer):
    analyst.opens("Runs").presses("Run the baseline").reads("Go on to the final test").pictures("runs", height=560)
    analyst.presses("Go on to the final test").presses("Request the release").reads("waiting for a reviewer")
    approve(reviewer, "Release the final test")
    analyst.opens("Release").presses("Check, then score").presses("Score the final test")
    analyst.reads("The model beats the baseline").pictures("result", height=500)


def check_live_inputs(analyst):
    analyst.opens("Predictors").follows("Serving check").sees("Serving check")
    analyst.attaches("live.csv", LIVE_INPUTS.encode()).presses("Check these inputs").reads("unit seems to have changed")


def download_package(analyst, folder):
    analyst.opens("Evidence").presses("Build the package: Full")
    with analyst.page.expect_download() as download:
        analyst.presses("Download the package: Full")
    download.value.save_as(path := folder / "evidence.zip")
    return path
