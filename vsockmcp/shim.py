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
from typing import Any, BinaryIO, Dict, NamedTuple, Union

GENERATED = "{}"

Message = Dict[str, Any]
CallID = Union[str, int, float]

PROTOCOL_VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
COMPLETE = {"resultType": "complete"}  # MCP requires it from 2026-07-28 on, and allows it before
REDIAL_SECONDS = 0.25
PATIENCE_SECONDS = 5  # how long after a drop calls still wait for the next connection
LONGEST_CALL_SECONDS = 60

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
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


def parse(line: bytes) -> Any:
    """Returns None for a line that is not JSON."""
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None


def encode(message: Message) -> bytes:
    return json.dumps(message).encode() + b"\n"


def refusal(value: Any) -> bytes:
    reason = "The line is not a JSON object. Send one JSON-RPC message a line."
    code = PARSE_ERROR if value is None else INVALID_REQUEST
    return encode({"jsonrpc": "2.0", "error": {"code": code, "message": reason}})


def field(value: Any, *path: str) -> CallID | None:
    """Returns the string or number at a path, if that is what is there."""
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, (str, int, float)) else None


def id_of_call(message: Any) -> CallID | None:
    return field(message, "id") if field(message, "method") else None


class Batch(NamedTuple):
    owed: set[CallID]
    lines: list[bytes]


class Replies:
    """Writes whole lines to the client, and gathers the replies to a batch into one."""

    def __init__(self, out: BinaryIO) -> None:
        self.out = out
        self.lock = threading.Lock()
        self.batches: list[Batch] = []

    def gather(self, batch: Batch) -> None:
        with self.lock:
            self.batches.append(batch)
            self.send_if_whole(batch)

    def answer(self, call_id: CallID | None, line: bytes) -> None:
        """A cancelled call has an empty line."""
        with self.lock:
            for batch in self.batches:
                if call_id in batch.owed:
                    batch.owed.remove(call_id)
                    batch.lines.append(line)
                    return self.send_if_whole(batch)
            self.write(line)

    def send_if_whole(self, batch: Batch) -> None:
        if batch.owed:
            return
        self.batches.remove(batch)
        if any(batch.lines):
            self.write(b"[" + b",".join(line.strip() for line in batch.lines if line) + b"]\n")

    def write(self, line: bytes) -> None:
        try:
            self.out.write(line)
            self.out.flush()
        except OSError:
            os._exit(0)  # the client has gone


class Shim:
    def __init__(self, config: Message, out: BinaryIO) -> None:
        self.config = config
        self.client = Replies(out)

        self.state = threading.Condition()  # guards the three below
        self.connection: socket.socket | None = None
        self.dropped_at = time.monotonic()
        self.in_flight: dict[CallID, Message] = {}

    def serve(self, requests: BinaryIO) -> None:
        """Returns when the requests have ended and been answered."""
        threading.Thread(target=self.stay_connected, daemon=True).start()
        for line in requests:
            message = parse(line)
            if isinstance(message, dict):
                self.forward(message, line.rstrip() + b"\n")
            elif isinstance(message, list) and message:
                self.forward_batch(message)
            elif line.strip():
                self.client.answer(None, refusal(message))
        with self.state:
            self.state.wait_for(lambda: not self.in_flight, LONGEST_CALL_SECONDS)
        self.client.lock.acquire()  # so that the exit cuts no line in half

    def forward_batch(self, members: list[Any]) -> None:
        """MCP 2025-03-26 is the one revision whose servers must take batches."""
        owed = {call_id for call_id in map(id_of_call, members) if call_id is not None}
        self.client.gather(Batch(owed, [refusal(member) for member in members if not isinstance(member, dict)]))
        for member in members:
            if isinstance(member, dict):
                self.forward(member, encode(member))

    def forward(self, message: Message, line: bytes) -> None:
        method, call_id = message.get("method"), id_of_call(message)
        if method == "notifications/cancelled":
            self.settle(field(message, "params", "requestId"), b"")  # a cancelled call gets no reply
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
                message = parse(line)
                self.settle(None if field(message, "method") else field(message, "id"), line)

    def settle(self, call_id: CallID | None, line: bytes) -> None:
        self.client.answer(call_id, line)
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
            self.reply(call_id, result={**COMPLETE, "ttlMs": 0, "cacheScope": "public", "tools": self.config["tools"]})
        elif method == "ping":
            self.reply(call_id, result={})
        elif method == "tools/call":  # clients show a result, unlike an error, to the model
            self.reply(call_id, result={**COMPLETE, "isError": True, "content": [{"type": "text", "text": reason}]})
        else:
            self.reply(call_id, error={"code": INTERNAL_ERROR, "message": reason})

    def reply(self, call_id: CallID | None, **outcome: Message) -> None:
        self.client.answer(call_id, encode({"jsonrpc": "2.0", "id": call_id, **outcome}))


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        Shim(json.loads(GENERATED), sys.stdout.buffer).serve(sys.stdin.buffer)
