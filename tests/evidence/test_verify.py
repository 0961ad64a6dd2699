import hashlib
import json
import random
import zipfile
from functools import cache

import pytest
from click.testing import CliRunner
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from foldlock.cli import main
from registry.core import chain, verification
from registry.ledger import signing
from registry.ledger.chain import entries
from tests.stages.evidence import build_package
from tests.stages.release import score
from tests.team import Team


@cache
def finished_package():
    team = Team.gather()
    result = score(team)
    with zipfile.ZipFile(build_package(team)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    return files, signing.receipt(entries(team.experiment.id).get(number=result.entry))


@pytest.fixture
def original(db):
    """The files of one finished experiment's package, and the receipt for its score."""
    return finished_package()


@pytest.fixture
def files(original):
    return dict(original[0])


@pytest.fixture
def verify(tmp_path):
    def run(content, **slips):
        path = tmp_path / "package.zip"
        path.write_bytes(content) if isinstance(content, bytes) else write_zip(path, content.items())
        for name, slip in slips.items():
            (tmp_path / name).write_text(json.dumps(slip))
        options = [f"--{name}={tmp_path / name}" for name in slips]
        return CliRunner().invoke(main, ["verify", str(path), *options], catch_exceptions=False)

    return run


def write_zip(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members:
            archive.writestr(name, content)
    return path


def ledger(files):
    return [json.loads(line) for line in files["ledger.jsonl"].splitlines()]


def signed_again(files, history=None, sign=signing.sign):
    """What someone who holds a key could make of these files."""
    history = history or ledger(files)
    checkpoint = json.loads(files["checkpoint.json"])["statement"] | {
        name: history[-1][name] for name in ("number", "hash")
    }
    manifest = json.loads(files.pop("manifest.json"))["statement"]
    files["ledger.jsonl"] = "".join(json.dumps(entry) + "\n" for entry in history).encode()
    files["checkpoint.json"] = json.dumps(sign(checkpoint)).encode()
    checksums = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    return files | {"manifest.json": json.dumps(sign(manifest | {"files": checksums, "head": history[-1]["hash"]}))}


def chained_again(history):
    previous = chain.START
    for number, entry in enumerate(history, 1):
        entry.update(number=number, previous=previous)
        entry["hash"] = previous = chain.entry_hash(entry)
    return history


def fails(result, words):
    return result.exit_code == 1 and words in result.output


def test_an_untouched_package_verifies_and_gives_its_verdict(verify, files, original):
    result = verify(files, receipt=original[1], key={"algorithm": "Ed25519", "key": signing.public_key()})
    assert result.exit_code == 0, result.output
    assert "The final test was scored once" in result.output


def test_changing_or_removing_any_file_is_named(verify, files):
    assert len(files) >= 15
    for name, content in files.items():
        assert fails(verify(files | {name: content[:-2] + b"?\n"}), name), name
        assert fails(verify({other: files[other] for other in files if other != name}), f"{name} is missing"), name


@pytest.mark.parametrize("name", ["extra.txt", "../outside.txt", "hidden/"])
def test_an_added_file_is_named_and_never_written(verify, files, tmp_path, name):
    assert fails(verify(files | {name: b"x"}), f"{name} was added")
    assert [path.name for path in tmp_path.iterdir()] == ["package.zip"]
    assert not (tmp_path.parent / "outside.txt").exists()


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_a_second_copy_of_a_file_is_named(verify, files, tmp_path):
    doubled = write_zip(tmp_path / "doubled.zip", [("report.html", b"All is well"), *files.items()])
    assert fails(verify(doubled.read_bytes()), "report.html is in the zip 2 times")


def test_an_edited_dropped_or_moved_entry_is_named_even_under_a_new_signature(verify, files):
    history = ledger(files)
    for altered, words in [
        ([*history[:4], history[4] | {"actor": None}, *history[5:]], "Entry 5 was changed"),
        (history[:4] + history[5:], "Entry 5 is missing"),
        ([*history[:4], history[5], history[4], *history[6:]], "out of order"),
    ]:
        assert fails(verify(signed_again(dict(files), altered)), words)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("results/1.json", b'"rows": 30', b'"rows": 31'),
        ("plans/1.json", b'"budget": 20', b'"budget": 99'),
        ("MODEL_EXPERIMENT_PLAN.md", b"MAE", b"RMSE"),
        ("folds/1.json", b'"seed": 0', b'"seed": 1'),
        ("folds/1.parquet", b"PAR1", b"PAR2"),
    ],
)
def test_a_new_signature_cannot_change_what_the_ledger_recorded(verify, files, name, old, new):
    assert fails(verify(signed_again(files | {name: files[name].replace(old, new)})), f"{name} is not what entry")


def test_a_result_that_the_ledger_lacks_is_named(verify, files):
    assert fails(verify(signed_again(files | {"results/2.json": files["results/1.json"]})), "no entry in the ledger")


def test_a_rewritten_history_that_was_signed_again_fails_against_a_receipt(verify, files, original):
    history = ledger(files)
    history[4]["actor"] = None
    forged = signed_again(files, chained_again(history))
    assert verify(forged).exit_code == 0
    assert fails(verify(forged, receipt=original[1]), "the history was rewritten")


def test_a_history_cut_before_the_score_fails_against_its_receipt(verify, files, original):
    del files["results/1.json"]
    cut = signed_again(files, ledger(files)[: original[1]["statement"]["number"] - 1])
    assert fails(verify(cut, receipt=original[1]), "the history was shortened")


def test_another_signer_fails_against_the_published_key(verify, files):
    key = Ed25519PrivateKey.from_private_bytes(bytes(32))
    forged = signed_again(files, sign=lambda statement: chain.sign(statement, key))
    assert fails(verify(forged, key={"key": signing.public_key()}), "signed with a different key")


def test_what_is_no_package_gets_a_message(verify, files, tmp_path, monkeypatch):
    whole = write_zip(tmp_path / "whole.zip", files.items()).read_bytes()
    monkeypatch.setattr(verification, "LARGEST_DOCUMENT", 2**20)
    for content, words in [
        (b"", "not a zip"),
        (whole[: len(whole) // 2], "cut short"),
        ({"notes.txt": b"x"}, "not an evidence package"),
        ({"manifest.json": bytes(2**22)}, "would unpack to 4 MiB"),
    ]:
        result = verify(content)
        assert (result.exit_code, words in result.output) == (2, True), result.output


def test_damage_anywhere_in_the_zip_ends_in_a_message(verify, files, tmp_path):
    whole, rng = write_zip(tmp_path / "whole.zip", files.items()).read_bytes(), random.Random(0)
    for at in [*rng.sample(range(len(whole) - 40), 15), *rng.sample(range(len(whole) - 1200, len(whole) - 40), 25)]:
        assert verify(whole[:at] + rng.randbytes(40) + whole[at + 40 :]).exit_code in (1, 2)
