"""Who may name a stored user. Stored histories are personal; the catalogue is not."""

import hashlib
import hmac
import ipaddress
from collections.abc import Mapping
from dataclasses import dataclass, field

from fastapi import HTTPException

# A proxy connects from this machine on behalf of anyone.
_RELAYED = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip", "via")


@dataclass(frozen=True)
class Access:
    """With a token, only the token opens stored users, whatever the address."""

    loopback: bool = True
    token: str | None = field(default=None, repr=False)

    def allows(self, headers: Mapping[str, str]) -> bool:
        if not self.token:
            return self.loopback and _from_this_machine(headers)
        scheme, _, given = headers.get("authorization", "").partition(" ")
        # Digests are of one length, so the time taken says nothing of the token's.
        sent, held = given.strip().encode("latin-1"), self.token.encode()
        same = hmac.compare_digest(hashlib.sha256(sent).digest(), hashlib.sha256(held).digest())
        return same and scheme.lower() == "bearer"

    def check(self, headers: Mapping[str, str], name: str) -> None:
        """Called before any look-up, so the refusal is the same whether or not the user exists."""
        if self.allows(headers):
            return
        if self.token:
            mend = "Send the server's token as `Authorization: Bearer TOKEN`."
            challenge = {"WWW-Authenticate": "Bearer"}
            raise HTTPException(401, f"{name}: stored users are private. {mend}", challenge)
        mend = "Start the server with a token (AFIELD_TOKEN), and send that token."
        raise HTTPException(403, f"{name}: stored users are private. {mend}")


def is_loopback(host: str) -> bool:
    """
    >>> [is_loopback(host) for host in ("localhost", "::1", "0.0.0.0", "localhost.example")]
    [True, True, False, False]
    """
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _from_this_machine(headers: Mapping[str, str]) -> bool:
    """Another site can point its own name at 127.0.0.1, but cannot forge Host or Origin."""
    host, origin = headers.get("host", ""), headers.get("origin")
    name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    return (
        is_loopback(name)
        and origin in (None, f"http://{host}")
        and headers.get("sec-fetch-site") in (None, "same-origin", "none")
        and not any(header in headers for header in _RELAYED)
    )
