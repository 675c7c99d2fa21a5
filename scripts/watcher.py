"""Watches a served view over a bare socket, as the page does. It needs websocket-client."""

from typing import Any

import websocket


def connect(url: str, width: int = 1920, height: int = 1080) -> Any:
    socket = websocket.create_connection(url.replace("http", "ws", 1), timeout=10, http_no_proxy=["*"])
    socket.send(f"size {width} {height} 100")
    return socket


def take(socket: Any) -> bytes:
    """The next picture, acknowledged."""
    while (message := socket.recv())[:1] == b"T":
        pass
    socket.send(f"ack {int.from_bytes(message[4:8], 'little')}")
    return bytes(message)
