"""What a scripted model does, in no host's dialect."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Say:
    text: str


@dataclass(frozen=True)
class Shell:
    command: str


@dataclass(frozen=True)
class Background:
    """A command that the model starts and does not wait for."""

    command: str


@dataclass(frozen=True)
class Create:
    """Writes a file with the host's edit tool."""

    path: str
    text: str


@dataclass(frozen=True)
class Delegate:
    """Starts a subagent that takes these steps, and waits for it."""

    steps: tuple["Step", ...]


@dataclass(frozen=True)
class Overflow:
    """Reports a full context, so that the host compacts it to this summary."""

    summary: str


@dataclass(frozen=True)
class Consulted:
    """A hook asks the model a question that holds the cue, and gets this answer."""

    cue: str
    answer: str

    def is_asked(self, request: str) -> bool:
        return self.cue in request


type Step = Say | Shell | Background | Create | Delegate | Overflow | Consulted
