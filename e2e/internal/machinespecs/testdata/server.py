"""A dev server on port 3000 of every address, and on port 5173 of loopback alone."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

FORM = '<title>Sign up</title><form method=post><label>Email <input name=email></label><button>Join</button></form>'


class Site(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.record(f"GET {self.headers['Host']}{self.path} cookie={self.headers['Cookie']}")
        if self.path == "/hang":
            threading.Event().wait()
        self.answer(FORM)

    def do_POST(self) -> None:
        self.record("POST " + self.rfile.read(int(self.headers["Content-Length"])).decode())
        self.answer("<h1>Welcome</h1>")

    def record(self, line: str) -> None:
        with open("requests.log", "a") as log:
            print(line, file=log)

    def answer(self, page: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(page.encode())


servers = [ThreadingHTTPServer(address, Site) for address in (("0.0.0.0", 3000), ("127.0.0.1", 5173))]
open("requests.log", "a").close()
print("listening")
for server in servers:
    threading.Thread(target=server.serve_forever).start()
