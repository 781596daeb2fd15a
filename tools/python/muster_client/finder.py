"""Finds the server that owns a shard."""

import ssl
import time
from dataclasses import dataclass

from .codec import decode, encode
from .codes import TEMPORARY, Code
from .connection import ERROR, Connection, Frame
from .errors import Refused
from .messages import Hello, Outcome, Welcome

# A node names its own port for the shard, and that the owner.
_MOST_REFERRALS = 2
# A node that is paused still accepts connections.
_PATIENCE_WITH_ONE_OF_SEVERAL = 2


def is_temporary(error: BaseException) -> bool:
    if isinstance(error, Refused):
        return error.code in TEMPORARY
    return isinstance(error, OSError) and not isinstance(error, ssl.SSLCertVerificationError)


@dataclass
class Finder:
    addresses: list[str]
    hello: Hello
    tls: ssl.SSLContext | None
    _latest: Welcome | None = None

    def find(self, timeout: float, max_buffered_bytes: int) -> tuple[Connection, Welcome]:
        """Tries each address once, and raises what the last one did."""
        if len(self.addresses) > 1:
            timeout = min(timeout, _PATIENCE_WITH_ONE_OF_SEVERAL)
        for address in self.addresses[:-1]:
            try:
                return self._follow(address, timeout, max_buffered_bytes)
            except (OSError, Refused) as error:
                if not is_temporary(error):
                    raise
        return self._follow(self.addresses[-1], timeout, max_buffered_bytes)

    def _follow(self, address: str, timeout: float, most_bytes: int) -> tuple[Connection, Welcome]:
        refusal = Refused(Code.NOT_OWNER, "")
        for referrals in range(1 + _MOST_REFERRALS):
            try:
                connection = Connection(address, timeout, self.tls, most_bytes)
            except ssl.SSLCertVerificationError as error:
                if referrals == 0:
                    raise
                # The list may have the same node under a name that its certificate does have.
                raise refusal from error
            try:
                answer = self._greet(connection, time.monotonic() + timeout)
            except BaseException:
                connection.close()
                raise
            if isinstance(answer, Welcome):
                return connection, answer
            connection.close()
            refusal = answer.refusal()
            if not (address := answer.address):
                break
        raise refusal

    def _greet(self, connection: Connection, deadline: float) -> Welcome | Outcome:
        connection.write(Frame(Hello.TYPE, 1, encode(self.hello)).to_bytes(), deadline)
        frame = connection.read(deadline)
        if frame.type == ERROR:
            return decode(Outcome, frame.body)
        welcome, latest = decode(Welcome, frame.body), self._latest
        if self.hello.has_text_ids and not welcome.has_text_ids:
            return Outcome(Code.UNSUPPORTED_VERSION, message="the server is too old for text ids")
        is_stored = welcome.first_epoch != 0
        is_same_store = latest and is_stored and welcome.first_epoch == latest.first_epoch
        if latest and is_same_store and welcome.epoch < latest.epoch:
            return Outcome(Code.NOT_OWNER, message="it is a former owner")
        self._latest = welcome
        return welcome
