"""A host with none of Confiqure's code, nor any library. Each path answers, or misbehaves, in its own way."""

import base64
import gzip
import hmac
import json
import os
import sys
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.host.journal import note

ANSWERS = {
    "ok": (200, b'{"stars": 4}', {}),
    "text": (200, "42 étoiles".encode(), {"Content-Type": "text/plain;charset=UTF-8"}),
    "empty": (204, b"", {}),
    "later": (202, b"Thanks!", {}),
    "500": (500, b"Traceback: internal-detail", {}),
    "422": (422, b'{"detail": "The shop is closed."}', {}),
    "504": (504, b"Gateway timeout", {}),
    "redirect": (307, b"", {"Location": "/ok"}),
    "junk": (200, b"<html>\xff internal-detail", {"Content-Type": "text/html"}),
    "nan": (200, b'{"stars": NaN}', {}),
    "wrong": (200, b'{"stars": "many"}', {}),
    "huge": (200, json.dumps("x" * 1_500_000).encode(), {}),
    "zipped": (200, gzip.compress(b" " * 50_000_000), {"Content-Encoding": "gzip"}),
    "cut": (200, b'{"stars"', {"Content-Length": "12"}),
}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        path, body = self.path.strip("/"), self.rfile.read(int(self.headers["Content-Length"]))
        key = base64.b64decode(os.environ["CONFIQURE_SIGNING_SECRET"].removeprefix("whsec_"))
        signed = f"{self.headers['webhook-id']}.{self.headers['webhook-timestamp']}.".encode() + body
        expected = "v1," + base64.b64encode(hmac.digest(key, signed, "sha256")).decode()
        sent, headers = json.loads(body), {name.lower(): value for name, value in self.headers.items()}
        genuine = expected == self.headers["webhook-signature"]
        note("plain", sent.get("url"), path=path, body=sent, headers=headers, genuine=genuine)
        if path == "slow":
            time.sleep(30)
        status, content, more = ANSWERS.get(path, (200, b"", {}))
        self.send_response(status)
        for name, value in ({"Content-Type": "application/json"} | more).items():
            self.send_header(name, value)
        with suppress(OSError):
            self.end_headers()
            self.wfile.write(content)
            while path == "endless":
                self.wfile.write(b" " * 65536)


if __name__ == "__main__":
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
