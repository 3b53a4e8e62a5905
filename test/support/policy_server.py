"""A small server of openpi's protocol on loopback, written without the client's code."""

import threading
from contextlib import contextmanager, suppress
from types import SimpleNamespace

import msgpack
import numpy as np
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve


def _pack(array):
    layout = {b"dtype": array.dtype.str, b"shape": list(array.shape)}
    return {b"__ndarray__": True, b"data": array.tobytes(), **layout}


def _unpack(fields):
    if b"__ndarray__" not in fields:
        return fields
    return np.ndarray(fields[b"shape"], fields[b"dtype"], fields[b"data"])


@contextmanager
def policy_server(answer=None):
    """`answer` maps an observation to a reply: text and bytes go as they are, None says nothing."""
    state = SimpleNamespace(answer=answer, seen=[], headers=[])

    def talk(socket):
        state.headers.append(socket.request.headers)
        with suppress(ConnectionClosed):
            socket.send(msgpack.packb({}))
            for frame in socket:
                state.seen.append(msgpack.unpackb(frame, object_hook=_unpack))
                reply = state.answer(state.seen[-1])
                if isinstance(reply, str | bytes):
                    socket.send(reply)
                elif reply is not None:
                    socket.send(msgpack.packb(reply, default=_pack))

    with serve(talk, "127.0.0.1", 0, max_size=None) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        state.url = f"ws://127.0.0.1:{server.socket.getsockname()[1]}"
        yield state
