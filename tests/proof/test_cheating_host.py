"""Each ledger here is chained and signed again after the cheat, so the chain alone would pass it."""

import json
from base64 import b64decode
from itertools import count
from types import SimpleNamespace

import pytest
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat, load_der_public_key

from pbp import proof
from tests.proof.host import CAMPAIGN, Host, base64, key, rolled

BIG = "1d1000000"


@pytest.fixture
def host():
    host = Host()
    host.post(BIG, BIG, "2d6+3")
    host.post("1d20+5", member="gm")
    return host


def test_a_changed_face_is_caught_though_the_total_agrees(host):
    face = host[3]["total"] % 1_000_000 + 1
    host[3].update(draws=[[1_000_000, face]], total=face)
    assert host.is_caught(3, f"die 1 is recorded as {face} ")


def test_a_changed_total_is_caught(host):
    host[4]["total"] += 1
    assert host.is_caught(4, "total")


@pytest.mark.parametrize("change", [lambda draws: draws[:1], lambda draws: [*draws, [6, 6]]])
def test_a_missing_or_spare_die_is_caught(host, change):
    host[4]["draws"] = change(host[4]["draws"])
    assert host.is_caught(4, "draws 2 dice")


@pytest.mark.parametrize("change", [{"expression": "1d20+6"}, {"nonce": "f" * 32}, {"member": "wren"}, {"index": 1}])
def test_a_changed_statement_is_caught(host, change):
    host[5].update(change)
    assert host.is_caught(5, "signature")


@pytest.mark.parametrize("expression", ["d20+5", "1d20 + 5", "1D20+5", "1d20+5\n", "1d20−5", "", "(" * 9999])
def test_a_second_spelling_of_an_expression_gives_no_second_roll(host, expression):
    host[5]["expression"] = expression
    assert host.is_caught(5, "canonical")


@pytest.mark.parametrize("index", [-1, 1, 7])
def test_shopping_for_an_index_is_caught(host, index):
    assert host.is_caught(host.post("1d20", first_index=index), "index")


def test_a_sealed_entry_excuses_one_skipped_index_and_only_next_to_it(host):
    host.sealed = {5}
    assert host.is_caught(host.post("1d20", first_index=2), "index")
    host.bodies.pop()
    assert host.is_caught(host.post("1d20", "1d6", first_index=1), "index")
    del host.bodies[5:]
    host.post("1d4")
    assert host.is_caught(host.post("1d20", first_index=1), "index")


def test_a_dropped_entry_is_caught(host):
    del host.bodies[1]
    assert host.is_caught(2, "numbered 3")
    host.renumber()
    assert host.is_caught(2, "index")


def test_reordered_entries_are_caught(host):
    host.bodies[1:3] = host[3], host[2]
    assert host.is_caught(2, "numbered 3")
    host.renumber()
    assert host.is_caught(2, "index")


@pytest.mark.parametrize("seq", [2, 5])
def test_a_replayed_roll_is_caught(host, seq):
    host.bodies.append({**host[seq], "seq": 6})
    assert host.is_caught(6, "nonce")


def test_a_new_key_does_not_free_a_used_nonce(host):
    host.rekey()
    assert host.is_caught(host.post("1d20+5", member="gm", nonce=host[5]["nonce"]), "nonce that entry 5 used")


def test_changed_words_are_caught(host):
    salt, _ = host.texts[host[5]["words"]]
    host.texts[host[5]["words"]] = (salt, "I was only looking.")
    assert host.is_caught(5, "not what was written")


def test_an_older_file_exposes_a_rollback_and_a_history_played_again(host):
    older = host.verify()
    del host.bodies[4:]
    assert host.verify().size == 4
    assert host.is_caught(5, "missing", since=older)
    host.post("1d20+5", member="gm")
    host.post("1d6")
    assert host.is_caught(5, "different history", since=older)
    assert Host().is_caught(1, "different history", since=older)


def test_an_older_file_exposes_a_secret_roll_changed_before_its_reveal(host):
    host.sealed = {5}
    older = host.verify()
    host.bodies.pop()
    host.post("1d20+5", member="gm")
    assert host.is_caught(5, "different history", since=older)


def test_an_amendment_cannot_roll_the_old_dice_again(host):
    assert host.is_caught(host.amend(2, "40d1000000", keep_dice=False), "die 1 ")


def test_an_amendment_cannot_pick_its_number_even_behind_a_sealed_entry(host):
    host.sealed = {host.amend(2, BIG)}
    assert host.is_caught(host.amend(2, "2d1000000", number=2), "amendment 1 of roll 2")


def test_an_amendment_of_a_sealed_roll_must_still_add_up(host):
    host.sealed = {5}
    host[host.amend(5, "2d20")]["total"] += 1
    assert host.is_caught(6, "total")
    host[6]["signature"] = "AAAA"
    assert host.is_caught(6, "as long as the key")


@pytest.mark.parametrize("sealed", [set(), {5}])
@pytest.mark.parametrize("again", [lambda host: host.void(5), lambda host: host.amend(5, "2d20")])
def test_a_void_is_final(host, again, sealed):
    host.sealed = sealed
    host.void(5)
    assert host.is_caught(again(host), "final")


@pytest.mark.parametrize("target", [-1, 0, 1, 6, 7, 8])
@pytest.mark.parametrize("rule", [lambda host: host.void(4), lambda host: host.amend(4, "3d6")])
def test_a_ruling_must_name_an_earlier_roll(host, rule, target):
    host.amend(5, "2d20")
    host[rule(host)]["roll"] = target
    host.sealed = {host.post("1d6")}
    assert host.is_caught(7, "earlier roll")


def test_a_key_swapped_without_a_handover_is_caught(host):
    host.key = key("second")
    assert host.is_caught(None, "not signed by the last key")
    assert host.is_caught(host.post("1d20"), "signature")


def test_a_handover_needs_the_outgoing_key(host):
    assert host.is_caught(host.rekey(signed_by=key("second")), "outgoing key")
    host[6]["previous"] = None
    assert host.is_caught(6, "outgoing key")


def test_a_retired_key_signs_nothing_more(host):
    host.rekey()
    host.key = key("first")
    assert host.is_caught(host.amend(5, "2d20"), "signature")


def test_a_sealed_key_does_not_count(host):
    host.sealed = {host.rekey()}
    assert host.is_caught(host.post("1d20"), "signature")
    host.sealed = {1}
    assert host.is_caught(1, "begin with a key")


def test_a_ledger_begins_with_its_own_campaigns_first_key(host):
    host[1]["previous"] = host.key.checkpoint(CAMPAIGN, 0, proof.EMPTY_HEAD)
    assert host.is_caught(1, "must be null")
    host[1]["campaign"] = "elsewhere"
    assert host.is_caught(1, "another campaign")
    del host.bodies[0]
    host.renumber()
    assert host.is_caught(1, "begin with a key")
    host.bodies.clear()
    assert host.is_caught(1, "begin with a key")


def modulus():
    der = b64decode(key("first").public_key)
    return load_der_public_key(der).public_numbers().n


def public(n, e=65537, form=PublicFormat.SubjectPublicKeyInfo):
    return rsa.RSAPublicNumbers(e, n).public_key().public_bytes(Encoding.DER, form)


def elliptic():
    point = ec.generate_private_key(ec.SECP256R1()).public_key()
    return point.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)


@pytest.mark.parametrize(
    ("der", "saying"),
    [
        (lambda: public(modulus() >> 1 | 1), "2047 bits"),
        (lambda: public(modulus() ** 9), "bits"),
        (lambda: public(modulus(), e=3), "exponent"),
        (lambda: public(modulus() * 3), "factor"),
        (lambda: public(modulus() * 65521), "factor"),
        (lambda: public(modulus(), form=PublicFormat.PKCS1), "SubjectPublicKeyInfo"),
        (lambda: public(modulus()) + b"\0", "SubjectPublicKeyInfo"),
        (elliptic, "not an RSA key"),
        (bytes, "not an RSA key"),
    ],
)
def test_a_weak_or_odd_key_is_refused(host, der, saying):
    weak = SimpleNamespace(public_key=base64(der()), checkpoint=host.key.checkpoint)
    assert host.is_caught(host.rekey(weak), saying)


def test_a_signature_cannot_be_padded_or_trimmed_into_other_dice(host):
    for number in count():
        nonce = f"{number:032x}"
        signature = host.key.sign(proof.Statement(CAMPAIGN, "wren", nonce, 0, BIG).message())
        if signature[0] == 0:
            break
    seq = host.post(BIG, nonce=nonce)
    assert host.verify().size == seq
    for other in (
        signature[1:],
        b"\0" + signature,
        (int.from_bytes(signature) + modulus()).to_bytes(257).lstrip(b"\0"),
    ):
        host[seq].update(rolled(BIG, base64(other), proof.faces(other)))
        assert host.is_caught(seq, "signature")


def test_a_repeated_json_key_is_caught_at_any_depth(host):
    body = json.dumps(host[5])
    for extra in ('"total": 25', '"note": {"a": 1, "\\u0061": 1}'):
        host.bodies[4] = f"{{{extra}, {body[1:]}"
        assert host.is_caught(5, "repeated")


def test_the_first_of_several_faults_is_named(host):
    host[5]["total"] += 1
    host[3]["total"] += 1
    assert host.is_caught(3, "total")
