"""Verifiable rolls: signed statements, the ledger's hash chain, and its verifier. docs/ledger.md has the format."""

from pbp.proof.chain import EMPTY_HEAD, digest, entry_body, entry_line, footer_line, header_line, link
from pbp.proof.errors import Broken, Unreadable
from pbp.proof.keys import Signer, new_key, signer
from pbp.proof.lines import read_lines
from pbp.proof.statement import NONCE, DrawnDice, Statement, amended_faces, faces, new_salt, words
from pbp.proof.verifier import Report, verify

__all__ = [
    "EMPTY_HEAD",
    "NONCE",
    "Broken",
    "DrawnDice",
    "Report",
    "Signer",
    "Statement",
    "Unreadable",
    "amended_faces",
    "digest",
    "entry_body",
    "entry_line",
    "faces",
    "footer_line",
    "header_line",
    "link",
    "new_key",
    "new_salt",
    "read_lines",
    "signer",
    "verify",
    "words",
]
