"""Checks a join token of `muster serve --allocator`. Any library for JWTs can do the same."""

import base64
import hmac
import json
import time


def player_of(token: str, key: str, match: str) -> str | None:
    """The player whom it admits to that match, if it does."""
    signed, _, signature = token.rpartition(".")
    expected = base64.urlsafe_b64encode(hmac.digest(key.encode(), signed.encode(), "sha256"))
    if not hmac.compare_digest(expected.rstrip(b"="), signature.encode()):
        return None
    claims = json.loads(base64.urlsafe_b64decode(signed.partition(".")[2] + "=="))
    is_valid = claims["match"] == match and claims["exp"] > time.time()
    return str(claims["sub"]) if is_valid else None
