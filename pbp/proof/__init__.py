"""Verifiable rolls: signed statements, the ledger's hash chain, and its verifier. docs/ledger.md has the format."""

from pbp.proof.chain import EMPTY_HEAD, digest, entry_body, entry_line, footer_line, header_line, link
from pbp.proof.keys import Signer, new_key, signer
from pbp.proof.statement import NONCE, Statement, amended_faces, faces, new_salt, words

__all__ = [
    "EMPTY_HEAD",
    "NONCE",
    "Signer",
    "Statement",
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
    "signer",
    "words",
]
