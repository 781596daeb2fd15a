"""Issues NATS accounts and credentials files, as `nsc` does. Debian has no package of that."""

import base64
import binascii
import json
import os
import subprocess

# What comes before an Ed25519 seed in a PKCS #8 file.
PKCS8_HEAD = bytes.fromhex("302e020100300506032b657004220420")
UNLIMITED = dict(subs=-1, data=-1, payload=-1)


def letter(kind):
    return ord(kind[0].upper()) - ord("A")


def spell_key(data):
    checked = data + binascii.crc_hqx(data, 0).to_bytes(2, "little")
    return base64.b32encode(checked).decode().rstrip("=")


def spell_part(data):
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


class Key:
    """Its first letter says its kind. A seed has an S before that."""

    def __init__(self, folder, kind):
        seed = os.urandom(32)
        self.kind = kind
        self._file = folder / f"{kind}-{os.urandom(4).hex()}.der"
        self._file.write_bytes(PKCS8_HEAD + seed)
        public = self._openssl("pkey -inform DER -pubout -outform DER -in", self._file)[-32:]
        self.public = spell_key(bytes([letter(kind) << 3]) + public)
        self.seed = spell_key((letter("S") << 11 | letter(kind) << 6).to_bytes(2, "big") + seed)

    def vouch_for(self, subject, **claims):
        """A JWT."""
        body = dict(iss=self.public, sub=subject.public,
                    nats=dict(type=subject.kind, version=2, **claims))
        parts = dict(typ="JWT", alg="ed25519-nkey"), body
        signed = ".".join(spell_part(json.dumps(part).encode()) for part in parts)
        message = self._file.with_suffix(".message")  # OpenSSL cannot sign a pipe with Ed25519.
        message.write_text(signed)
        signature = self._openssl(
            "pkeyutl -sign -rawin -keyform DER -inkey", self._file, "-in", message)
        return f"{signed}.{spell_part(signature)}"

    @staticmethod
    def _openssl(words, *more):
        return subprocess.check_output(["openssl", *words.split(), *more])


class Operator:
    """Has one account with JetStream. A node with its `settings` admits only users of that."""

    def __init__(self, folder):
        self._folder = folder
        operator, system = Key(folder, "operator"), Key(folder, "account")
        self._account = Key(folder, "account")
        limits = UNLIMITED | dict(conn=-1, imports=-1, exports=-1, wildcards=True)
        jetstream = dict(disk_storage=-1, mem_storage=-1, streams=-1, consumer=-1)
        accounts = {
            system.public: operator.vouch_for(system, limits=limits),
            self._account.public: operator.vouch_for(self._account, limits=limits | jetstream),
        }
        self.settings = (
            f'operator: "{operator.vouch_for(operator)}"\nsystem_account: {system.public}\n'
            f"resolver: MEMORY\nresolver_preload: {json.dumps(accounts)}\n"
        )

    def credentials(self):
        """The file of a new user."""
        user = Key(self._folder, "user")
        file = self._folder / f"{user.public}.creds"
        file.write_text(
            "-----BEGIN NATS USER JWT-----\n"
            f"{self._account.vouch_for(user, **UNLIMITED)}\n"
            "------END NATS USER JWT------\n\n"
            f"-----BEGIN USER NKEY SEED-----\n{user.seed}\n------END USER NKEY SEED------\n"
        )
        return file
