"""A model on loopback that follows a script and keeps what it was sent."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import count, pairwise
from threading import Thread
from urllib.parse import urlsplit

from . import wire
from .steps import Say

# A function is given the request's text, to pick out an id that the host made up.
type Line = wire.Reply | Callable[[str], wire.Reply]


@dataclass
class Exchange:
    strings: list[str]
    reply: wire.Reply

    @property
    def request(self) -> str:
        return "\n".join(self.strings)


@dataclass
class Script:
    """One agent's side of a turn. Asked for more, it repeats its last line."""

    # Whether a request belongs to this script, when it is an aside.
    claims: Callable[[str], bool] = lambda _: True
    lines: list[Line] = field(default_factory=list)
    # Subagents and summaries, whose requests may come at any time.
    asides: list["Script"] = field(default_factory=list)
    exchanges: list[Exchange] = field(default_factory=list)

    def answer(self, strings: list[str]) -> wire.Reply:
        request = "\n".join(strings)
        for aside in self.asides:
            if aside.claims(request):
                return aside.answer(strings)
        line = self.lines[min(len(self.exchanges), len(self.lines) - 1)]
        reply = line(request) if callable(line) else line
        self.exchanges.append(Exchange(strings, reply))
        return reply

    def is_finished(self) -> bool:
        said_all = len(self.exchanges) >= len(self.lines)
        return said_all and all(aside.is_finished() for aside in self.asides)

    def objections(self) -> list[str]:
        """What the agent was told, each time that it meant to stop and was made to go on."""
        return [
            "\n".join(Counter(after.strings) - Counter([*last.strings, last.reply.text]))
            for last, after in pairwise(self.exchanges)
            if isinstance(last.reply, Say)
        ]


def strings_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from strings_in(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from strings_in(item)


class Model(HTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script = Script()
        self.numbers = count()
        # Of every turn, asides included.
        self.requests: list[str] = []
        Thread(target=self.serve_forever, args=[0.01], daemon=True).start()


class Handler(BaseHTTPRequestHandler):
    server: Model

    def do_POST(self) -> None:
        model = self.server
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        strings = list(strings_in(request))
        model.requests.append("\n".join(strings))
        reply = model.script.answer(strings)
        name = f"call_{next(model.numbers)}"
        body = wire.stream(urlsplit(self.path).path, reply, name)
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass
