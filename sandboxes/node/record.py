"""The file through which our reporters hand over results. record.cjs writes it."""

import hmac
import json
import os
import tempfile


class Tampered(Exception):
    """The code under test interfered with the tests. The message says how."""


class Record:
    def __init__(self):
        self._key = os.urandom(32)
        self._descriptor, self.path = tempfile.mkstemp()
        os.write(self._descriptor, self._key)

    def __str__(self):
        return self.path

    def entries(self):
        """What the reporter wrote. It can be read once, after the runner has ended."""
        with open(self._descriptor, "rb") as file:
            file.seek(len(self._key))
            lines = [line.partition(b" ") for line in file.read().split(b"\n")[:-1]]
        for number, (signature, _, text) in enumerate(lines):
            if signature != hmac.new(self._key, b"%d %s" % (number, text), "sha256").hexdigest().encode():
                raise Tampered("something other than the reporter wrote to the record of results")
        return [json.loads(text) for _, _, text in lines]
