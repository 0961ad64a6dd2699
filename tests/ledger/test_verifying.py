import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from hypothesis import given, settings
from hypothesis import strategies as st

from registry.core.chain import BODY, MOST_PROBLEMS, START, commitment, entry_hash, sign, verify

KEY = Ed25519PrivateKey.from_private_bytes(bytes(32))


def ledger(length=4, kind="noted", experiment="e"):
    entries, previous = [], START
    for number in range(1, length + 1):
        entry = {"experiment": experiment, "number": number, "at": "2025-01-01T00:00:00.000000Z", "kind": kind}
        entry |= {"actor": None, "facts": {}, "commitments": {"why": commitment("ab", "not: so")}, "previous": previous}
        previous = entry_hash(entry)
        entries.append(entry | {"hash": previous, "private": {"why": {"salt": "ab", "value": "not: so"}}})
    return entries


def signed(type_, entry, key=KEY):
    return sign({"type": type_, **{name: entry[name] for name in ("experiment", "number", "hash")}}, key)


def problems(entries, **options):
    return verify(iter(entries), checkpoint=signed("checkpoint", ledger()[-1]), **options).problems


def test_an_untouched_chain_verifies():
    assert problems(ledger(), receipts=[signed("receipt", ledger()[1])]) == []


@pytest.mark.parametrize("field", [*BODY, "hash", "private", "extra"])
@pytest.mark.parametrize("value", ["other", 7, {"why": {}}, [[]], float("nan")])
@pytest.mark.parametrize("place", [0, 3])
def test_any_edit_is_found(field, value, place):
    entries = ledger()
    entries[place][field] = value
    assert problems(entries)


@settings(derandomize=True)
@given(st.lists(st.integers(0, 4), max_size=6).filter(lambda order: order != [0, 1, 2, 3]))
def test_any_other_choice_or_order_of_entries_is_found(order):
    assert problems([ledger(5)[place] for place in order])


@pytest.mark.parametrize(
    ("entries", "problem"),
    [
        (ledger()[:1] + ledger()[2:], "Entry 2 is missing"),
        (ledger()[:2] + ledger()[1:], "Entry 2 is repeated"),
        (ledger()[:3], "the history was shortened"),
        (ledger(5), "entries were added"),
        (ledger(kind="other")[:2] + ledger()[2:], "Entry 3 does not follow"),
        (ledger(experiment="other"), "belongs to another experiment"),
        ([*ledger()[:2], None], "The entry in place 3 is not a ledger entry"),
    ],
)
def test_the_fault_is_named(entries, problem):
    [found] = problems(entries)
    assert problem in found


@pytest.mark.parametrize("private", [{"salt": "ab", "value": "so"}, {"salt": "ab:not", "value": " so"}])
def test_changed_private_text_is_found(private):
    entries = ledger()
    entries[1]["private"]["why"] = private
    assert problems(entries) == ["Entry 2 was changed: its private value 'why' does not match its commitment."]


def test_a_history_rewritten_and_signed_again_fails_against_a_receipt():
    rewritten = ledger(kind="other")
    checkpoint = signed("checkpoint", rewritten[-1])
    assert verify(rewritten, checkpoint=checkpoint).problems == []
    [problem] = verify(rewritten, checkpoint=checkpoint, receipts=[signed("receipt", ledger()[1])]).problems
    assert "the history was rewritten" in problem


def test_a_receipt_must_be_whole_and_from_the_expected_key():
    good = signed("receipt", ledger()[0])
    altered = good | {"statement": good["statement"] | {"number": 2}}
    foreign = signed("receipt", ledger()[0], Ed25519PrivateKey.generate())
    assert problems(ledger(), receipts=[altered, foreign, [], sign({}, KEY)], key=good["key"]) == [
        "The receipt does not match its signature.",
        "The receipt was signed with a different key.",
        "The receipt is not a signed document.",
        "The receipt is signed, but is not a receipt.",
    ]


def test_a_wrecked_chain_gives_a_short_report():
    assert len(problems(reversed(ledger(100)))) == MOST_PROBLEMS + 1
