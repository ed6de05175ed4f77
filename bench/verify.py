"""Times `pbp verify` on a large ledger against the bare RSA checks in it.

    python -m bench.verify [--rolls 100000] [--runs 3]

The aim is at most four times the bare checks, in under 200 MiB. Both are measured in processor time, alternately, so
that other work on the machine matters little. The command's figure includes starting Python.
"""

import json
import os
import random
import subprocess
import sys
import time
from base64 import b64decode
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, datetime
from pathlib import Path
from statistics import median

import click
from cryptography.hazmat.primitives.asymmetric import padding, rsa
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import load_der_public_key

from bench.usage import peak_mebibytes, processor_seconds
from bench.work import WORK
from pbp import dice, proof

CAMPAIGN = "bench"
DICE = ["1d20"] * 6 + ["2d20kh1", "1d8", "2d6", "8d6", "4d6dl1", "4dF", "1d100", "3d6!", "2d6ro<=2"]
PROSE = "She wedges the lantern between two stones, draws her blade and steps into the dark water. "


def entries(rolls: int, signer: proof.Signer) -> Iterator[tuple[str, tuple[str, str] | None]]:
    """Yields each entry's body, with its post's salt and text, as a GM's download has them. Posts have 1-3 rolls."""
    chance = random.Random(1)
    now = datetime.now(UTC)
    seq = 1
    yield proof.entry_body(seq, "key", now, campaign=CAMPAIGN, public_key=signer.public_key, previous=None), None
    while seq <= rolls:
        member = f"member-{chance.randrange(6)}"
        nonce = proof.new_salt()
        salt = proof.new_salt()
        tokens = [f"{chance.choice(DICE)}+{chance.randint(1, 12)}" for _ in range(chance.randint(1, 3))]
        text = PROSE * chance.randint(1, 10) + " ".join(f"[[{token}]]" for token in tokens)
        post = {"member": member, "speaker": "Wren", "post": f"post-{seq}", "words": proof.words(salt, text)}
        for number, token in enumerate(tokens[: rolls + 1 - seq]):
            seq += 1
            index = tokens[:number].count(token)
            signature = signer.sign(proof.Statement(CAMPAIGN, member, nonce, index, token).message())
            result = dice.evaluate(dice.parse_canonical(token), proof.faces(signature))
            asked = {"token": token, "nonce": nonce, "nonce_by": "client", "index": index, "expression": token}
            rolled = {"signature": signature, "draws": result.draws, "total": result.total, "outcome": None}
            yield proof.entry_body(seq, "roll", now, **post, **asked, **rolled), (salt, text)


def ledger(rolls: int) -> Path:
    """Returns a ledger file with that many rolls. Signing is slow, so the file is kept for the next run."""
    path = WORK / f"ledger-{rolls}.jsonl"
    if not path.exists():
        click.echo(f"Signing {rolls:,} rolls into {path}", err=True)
        WORK.mkdir(exist_ok=True)
        signer = proof.signer(proof.new_key())
        head = proof.EMPTY_HEAD
        unfinished = path.with_suffix(".part")
        with unfinished.open("w", encoding="utf-8") as file:
            file.write(proof.header_line(CAMPAIGN))
            for body, text in entries(rolls, signer):
                digest = proof.digest(body)
                head = proof.link(head, digest)
                file.write(proof.entry_line(digest, body, text))
            file.write(proof.footer_line(rolls + 1, head, signer.checkpoint(CAMPAIGN, rolls + 1, head)))
        unfinished.replace(path)
    return path


def bare_checks(path: Path) -> float:
    """Returns the processor seconds that it takes to check the ledger's signatures, and do nothing else."""
    with path.open("rb") as file:
        bodies = (json.loads(line["body"]) for line in map(json.loads, file) if "body" in line)
        key = load_der_public_key(b64decode(next(bodies)["public_key"]))
        signed = []
        for body in bodies:
            statement = proof.Statement(CAMPAIGN, body["member"], body["nonce"], body["index"], body["expression"])
            signed.append((b64decode(body["signature"]), statement.message()))
    assert isinstance(key, rsa.RSAPublicKey)
    scheme = padding.PKCS1v15()
    sha256 = SHA256()
    start = time.process_time()
    for signature, message in signed:
        key.verify(signature, message, scheme, sha256)
    return time.process_time() - start


def run_verify(path: Path, rolls: int) -> tuple[float, float]:
    """Runs `pbp verify`, and returns its processor seconds and peak MiB."""
    with subprocess.Popen([sys.executable, "-m", "pbp", "verify", "--json", path], stdout=subprocess.PIPE) as process:
        assert process.stdout
        verdict = json.load(process.stdout)
        _, _, usage = os.wait4(process.pid, 0)
    if verdict.get("rolls") != rolls:
        raise click.ClickException(f"The ledger did not verify: {verdict}")
    return processor_seconds(usage), peak_mebibytes(usage)


@click.command(help=__doc__)
@click.option("--rolls", type=click.IntRange(1), default=100_000, show_default=True)
@click.option("--runs", type=click.IntRange(1), default=3, show_default=True)
def main(rolls: int, runs: int) -> None:
    """Times both, several times, and prints the median ratio."""
    path = ledger(rolls)
    click.echo(f"{rolls:,} rolls, {path.stat().st_size / 2**20:.0f} MiB")
    ratios = []
    # A child starts with its parent's peak memory on its account, so the signatures are loaded elsewhere.
    with ProcessPoolExecutor(1) as elsewhere:
        for _ in range(runs):
            bare = elsewhere.submit(bare_checks, path).result()
            seconds, memory = run_verify(path, rolls)
            ratios.append(seconds / bare)
            click.echo(f"bare RSA {bare:.2f} s, pbp verify {seconds:.2f} s ({ratios[-1]:.2f}x), {memory:.0f} MiB")
    click.echo(f"Median: {median(ratios):.2f} times the bare checks")


if __name__ == "__main__":
    main()
