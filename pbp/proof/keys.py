"""A campaign's RSA key: making it, signing with it, and checking what it signed.

The scheme must stay RSASSA-PKCS1-v1_5, where a message has exactly one valid signature. Under Ed25519, ECDSA or PSS
a host could sign again and again until it liked the dice.
"""

from base64 import b64encode
from functools import lru_cache

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.asymmetric.padding import PKCS1v15
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, PublicFormat

from pbp.proof.chain import checkpoint_message

BITS = 2048
EXPONENT = 65537
PADDING = PKCS1v15()
HASH = SHA256()


def new_key() -> bytes:
    key = rsa.generate_private_key(EXPONENT, BITS)
    return key.private_bytes(Encoding.DER, PrivateFormat.PKCS8, NoEncryption())


class Signer:
    def __init__(self, key: rsa.RSAPrivateKey) -> None:
        self._key = key
        der = key.public_key().public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
        self.public_key = b64encode(der).decode()

    def sign(self, message: bytes) -> bytes:
        return self._key.sign(message, PADDING, HASH)

    def checkpoint(self, campaign: str, size: int, head: bytes) -> str:
        return b64encode(self.sign(checkpoint_message(campaign, size, head))).decode()


@lru_cache(maxsize=1024)
def signer(private_key: bytes) -> Signer:
    """For keys from `new_key` only: validating one costs as much as sixty signatures, so it is skipped."""
    key = serialization.load_der_private_key(private_key, None, unsafe_skip_rsa_key_validation=True)
    assert isinstance(key, rsa.RSAPrivateKey)
    return Signer(key)
