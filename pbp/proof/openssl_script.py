"""Shell commands that check one roll with `openssl` alone."""

from collections.abc import Iterable
from shlex import quote

from pbp.proof.statement import Statement

COMMANDS = r"""printf '%s\n' "$public_key" | openssl base64 -d -A > key.der
printf '%s\n' "$signature" | openssl base64 -d -A > signature.bin
printf '%s\n' pbp-roll-v1 "$campaign" "$member" "$nonce" "$index" "$expression" > statement.txt
openssl dgst -sha256 -keyform DER -verify key.der -signature signature.bin statement.txt

k=0
for sides in $dice; do
  counter=$(printf '\\%03o' $((k >> 24)) $((k >> 16 & 255)) $((k >> 8 & 255)) $((k & 255)))
  rest=0
  for byte in $({ cat signature.bin; printf "$counter"; } | openssl dgst -sha256 -binary | od -An -v -tu1); do
    rest=$(((rest * 256 + byte) % sides))
  done
  echo "d$sides: $((rest + 1))"
  k=$((k + 1))
done
"""


def script(statement: Statement, public_key: str, signature: str, sides: Iterable[int]) -> str:
    """A script to paste into a terminal, which checks the signature and prints the face of each die in `sides`."""
    values = {
        "campaign": statement.campaign,
        "public_key": public_key,
        "member": statement.member,
        "nonce": statement.nonce,
        "index": str(statement.index),
        "expression": statement.expression,
        "signature": signature,
        "dice": " ".join(map(str, sides)),
    }
    assignments = "".join(f"{name}={quote(value)}\n" for name, value in values.items())
    # A here-document, because pasted into zsh the loop would not split `$dice` into words.
    return f"sh <<'END'\n{assignments}{COMMANDS}END\n"
