"""Datagrams and tokens as docs/game-servers.md describes them, and a bad network for them."""

import hmac
import random
import select
import socket
import struct
import time

from server_support import Repeater, split_address

HEADER = struct.Struct("<BBHQQQQIHH")
READY, CMD_ACK, PLAYERS, GAME_ENDED, SETMATCH, REGISTER_PLAYERS = 2, 4, 5, 6, 129, 130


def sign(key, text):
    return hmac.digest(key, text, "sha256")


def secret_of(instance, key):
    return sign(key.encode(), b"instance" + struct.pack("<Q", instance))


def seal(secret, instance, epoch, counter, message, age_s=0, sender=0):
    time_ms = int((time.time() - age_s) * 1000)
    text = HEADER.pack(1, sender, 0, epoch, instance, counter, time_ms, 0, 0, 1) + message
    return text + sign(secret, text)


def token(secret, player, match, instance, life_s=600, serial=1 << 40):
    claims = struct.pack("<5Q", player, match, instance, int((time.time() + life_s) * 1000), serial)
    return (claims + sign(secret, b"token" + claims)).hex()


def instance_and_type(datagram):
    """The type is None unless the datagram starts a message."""
    _, _, kind, _, instance, _, _, _, part, _ = HEADER.unpack_from(datagram)
    starts = kind != 2 and part == 0
    return instance, struct.unpack_from("<H", datagram, HEADER.size)[0] if starts else None


def loopback_socket():
    udp = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    udp.bind(("127.0.0.1", 0))
    return udp


class Relay:
    """Stands between game servers and `controller`. Datagrams for which `passes` is false vanish.

    If it is lossy, it drops 20% of them, sends 10% twice, and lets 10% be overtaken.
    """

    def __init__(self, is_lossy=False):
        self.controller = None
        self.passes = lambda datagram: True
        self.counts = dict(dropped=0, repeated=0, delayed=0)
        self.longest = 0
        self._is_lossy = is_lossy
        self._random = random.Random(1)
        self._socket = loopback_socket()
        self.address = "127.0.0.1:%d" % self._socket.getsockname()[1]
        self._instances = {}
        self._delayed = []
        self._repeater = Repeater(self._step)

    def close(self):
        self._repeater.stop()
        self._socket.close()

    def send_to_instance(self, instance, datagram):
        self._socket.sendto(datagram, self._instances[instance])

    def _step(self):
        while self._delayed and self._delayed[0][0] < time.monotonic():
            self._socket.sendto(*self._delayed.pop(0)[1:])
        if select.select([self._socket], [], [], 0.01)[0]:
            self._forward(*self._socket.recvfrom(65536))

    def _forward(self, datagram, source):
        self.longest = max(self.longest, len(datagram))
        if not self.controller or not self.passes(datagram):
            return
        instance, target = instance_and_type(datagram)[0], split_address(self.controller)
        if source == target:
            target = self._instances[instance]
        else:
            self._instances[instance] = source
        luck = self._random.random() if self._is_lossy else 1
        if luck < 0.2:
            self.counts["dropped"] += 1
        elif luck < 0.3:
            self.counts["delayed"] += 1
            self._delayed.append((time.monotonic() + 0.15, datagram, target))
        else:
            self._socket.sendto(datagram, target)
            if luck < 0.4:
                self.counts["repeated"] += 1
                self._socket.sendto(datagram, target)
