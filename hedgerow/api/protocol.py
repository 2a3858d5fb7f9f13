"""uvicorn's fast HTTP parser, with the limit on headers that it lacks."""

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from hedgerow.api.limits import MAX_BODY_BYTES


class BoundedProtocol(HttpToolsProtocol):
    """Headers are held in memory before any credential is checked."""

    _head_bytes: int | None = None  # None once a request's headers are complete

    def on_message_begin(self) -> None:
        self._head_bytes = 0
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        self._head_bytes = None
        super().on_headers_complete()

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        if self._head_bytes is not None and not self.transport.is_closing():
            self._head_bytes += len(data)
            if self._head_bytes > MAX_BODY_BYTES:
                self.send_400_response(f"The headers have more than {MAX_BODY_BYTES} bytes.")
