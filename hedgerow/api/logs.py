"""Logs as one JSON object a line, on stderr."""

import logging
import traceback
from datetime import UTC, datetime

import orjson

from hedgerow.settings import Settings


class JsonFormatter(logging.Formatter):
    """A record's `fields` become keys. An exception's text is left out: it may hold anything."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._secrets = list(
            filter(None, (settings.api_key, settings.jwt_secret, settings.password))
        )

    def format(self, record: logging.LogRecord) -> str:
        message = record.getMessage().strip()
        for secret in self._secrets:
            message = message.replace(secret, "[secret]")
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "process": record.process,
            "message": message,
            **getattr(record, "fields", {}),
        }
        if record.exc_info and (error := record.exc_info[1]):
            line["error"] = type(error).__name__
            frames = traceback.walk_tb(error.__traceback__)
            line["at"] = [f"{frame.f_globals['__name__']}:{number}" for frame, number in frames][
                -5:
            ]
        return orjson.dumps(line).decode()


def configure_logs(settings: Settings) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter(settings))
    for name, level in (("hedgerow", "INFO"), ("uvicorn", "WARNING"), ("asyncio", "WARNING")):
        logger = logging.getLogger(name)
        logger.handlers = [handler]
        logger.setLevel(level)
        logger.propagate = False
