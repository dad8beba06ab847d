"""What a copy of the database must not give away is encrypted or hashed with the server's secret key.

Stored data depends on these formats, and migrations call them: they must never change.
"""

from functools import lru_cache

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESSIV
from django.conf import settings
from django.utils.crypto import salted_hmac


@lru_cache(maxsize=1)
def _cipher(secret_key: str) -> AESSIV:
    return AESSIV(salted_hmac("sealing", "", secret_key, algorithm="sha256").digest())


def seal(secret: bytes) -> bytes:
    return _cipher(settings.SECRET_KEY).encrypt(secret, None)


def unseal(sealed: bytes | memoryview) -> bytes | None:
    """None if it was sealed under another secret key."""
    try:
        return _cipher(settings.SECRET_KEY).decrypt(bytes(sealed), None)
    except InvalidTag:
        return None


def keyed(digest: str) -> str:
    """A digest that outlasts the words it was made from. Unkeyed, a word list would recover them."""
    return salted_hmac("digests", digest, algorithm="sha256").hexdigest()
