import gc
import runpy
import signal
import socket
import sys


def drop(*_: object) -> None:
    for found in gc.get_objects():
        if isinstance(found, socket.socket) and found.fileno() >= 0:
            print("dropping", found.family.name, file=sys.stderr, flush=True)
            found.shutdown(socket.SHUT_RDWR)


signal.signal(signal.SIGUSR1, drop)
runpy.run_path(sys.argv[1], run_name="__main__")
