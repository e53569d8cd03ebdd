#!/usr/bin/env python3
"""Porthole's browser tools, as a stdio MCP server for agents in a workspace machine.

It passes each message to the harness, and reconnects for ever. While the harness
is away, it lists the tools itself. A call in flight at a drop gets an error, and
is never sent twice.
"""

from __future__ import annotations

import json
import os
import socket
import sys
import threading
import time
from contextlib import suppress
from typing import Any, BinaryIO, Dict, Union

GENERATED = "{}"

Message = Dict[str, Any]
CallID = Union[str, int, float]

PROTOCOL_VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
REDIAL_SECONDS = 0.25
PATIENCE_SECONDS = 5  # how long after a drop calls still wait for the next connection
LONGEST_CALL_SECONDS = 60

PARSE_ERROR = -32700
INTERNAL_ERROR = -32603

DROPPED = (
    "The connection to Porthole ended during this call, so the call may or may not have taken effect. "
    "Look at the page before you repeat it."
)
UNREACHABLE = "Porthole cannot be reached from this machine, so the call was not made. Try again in a moment."


def dial(endpoint: Message) -> socket.socket:
    address: str | tuple[int, int]
    if "path" in endpoint:
        family, address = socket.AF_UNIX, endpoint["path"]
    else:
        family, address = socket.AF_VSOCK, (socket.VMADDR_CID_HOST, endpoint["vsockPort"])
    connection = socket.socket(family, socket.SOCK_STREAM)
    try:
        connection.connect(address)
    except OSError:
        connection.close()
        raise
    return connection


def parse(line: bytes) -> Message | None:
    try:
        message = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return message if isinstance(message, dict) else None


def field(message: Message, *path: str) -> CallID | None:
    """Returns the string or number at a path, if that is what is there."""
    value: Any = message
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, (str, int, float)) else None


class Shim:
    def __init__(self, config: Message, out: BinaryIO) -> None:
        self.config = config
        self.out = out
        self.out_lock = threading.Lock()

        self.state = threading.Condition()  # guards the three below
        self.connection: socket.socket | None = None
        self.dropped_at = time.monotonic()
        self.in_flight: dict[CallID, Message] = {}

    def serve(self, requests: BinaryIO) -> None:
        """Returns when the requests have ended and been answered."""
        threading.Thread(target=self.stay_connected, daemon=True).start()
        for line in requests:
            if not line.strip():
                continue
            message = parse(line)
            if message is None:
                reason = "The line is not a JSON object. Send one JSON-RPC message a line."
                self.reply(None, error={"code": PARSE_ERROR, "message": reason})
            else:
                self.forward(message, line.rstrip() + b"\n")
        with self.state:
            self.state.wait_for(lambda: not self.in_flight, LONGEST_CALL_SECONDS)
        self.out_lock.acquire()  # so that the exit cuts no line in half

    def forward(self, message: Message, line: bytes) -> None:
        method = message.get("method")
        call_id = field(message, "id") if method else None
        if method == "notifications/cancelled":
            self.settle(field(message, "params", "requestId"))  # a cancelled call may get no reply
        with self.state:
            self.state.wait_for(lambda: self.connection, self.dropped_at + PATIENCE_SECONDS - time.monotonic())
            connection = self.connection
            # A subscription has no reply to wait for.
            if connection and call_id is not None and method != "subscriptions/listen":
                self.in_flight[call_id] = message
        if connection:
            with suppress(OSError):  # stay_connected meets the same drop, and answers
                connection.sendall(line)
        elif call_id is not None:
            self.answer_alone(message, UNREACHABLE)

    def stay_connected(self) -> None:
        while True:
            with suppress(OSError), dial(self.config["endpoint"]) as connection:
                try:
                    self.copy_replies(connection)
                finally:
                    self.drop()
            time.sleep(REDIAL_SECONDS)

    def copy_replies(self, connection: socket.socket) -> None:
        with self.state:
            self.connection = connection
            self.state.notify_all()
        with connection.makefile("rb", 1 << 16) as replies:
            for line in replies:
                if not line.endswith(b"\n"):
                    return  # the client never sees half a message
                self.write(line)
                reply = parse(line)
                if reply and "method" not in reply:
                    self.settle(field(reply, "id"))

    def settle(self, call_id: CallID | None) -> None:
        with self.state:
            if call_id is not None and call_id in self.in_flight:
                del self.in_flight[call_id]
                self.state.notify_all()

    def drop(self) -> None:
        with self.state:
            self.connection, self.dropped_at = None, time.monotonic()
            for call in self.in_flight.values():
                self.answer_alone(call, DROPPED)
            self.in_flight.clear()
            self.state.notify_all()

    def answer_alone(self, call: Message, reason: str) -> None:
        """Answers what needs no harness, and fails the rest."""
        call_id, method = field(call, "id"), call["method"]
        if method == "initialize":
            asked = field(call, "params", "protocolVersion")
            version = asked if asked in PROTOCOL_VERSIONS else PROTOCOL_VERSIONS[-1]
            self.reply(call_id, result={
                "protocolVersion": version,
                "capabilities": {"tools": {}},
                "serverInfo": self.config["server"],
                "instructions": self.config["instructions"],
            })
        elif method == "tools/list":
            self.reply(call_id, result={"tools": self.config["tools"]})
        elif method == "ping":
            self.reply(call_id, result={})
        elif method == "tools/call":  # clients show a result, unlike an error, to the model
            self.reply(call_id, result={"isError": True, "content": [{"type": "text", "text": reason}]})
        else:
            self.reply(call_id, error={"code": INTERNAL_ERROR, "message": reason})

    def reply(self, call_id: CallID | None, **outcome: Message) -> None:
        self.write(json.dumps({"jsonrpc": "2.0", "id": call_id, **outcome}).encode() + b"\n")

    def write(self, line: bytes) -> None:
        with self.out_lock:
            try:
                self.out.write(line)
                self.out.flush()
            except OSError:
                os._exit(0)  # the client has gone


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        Shim(json.loads(GENERATED), sys.stdout.buffer).serve(sys.stdin.buffer)
