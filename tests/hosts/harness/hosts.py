"""How each host is pointed at the model and started, and what its tools are called."""

import json
import re
from abc import ABC, abstractmethod
from dataclasses import replace
from pathlib import Path

from .model import Line, Script
from .steps import Background, Consulted, Create, Delegate, Overflow, Say, Shell, Step
from .wire import Call

KEY = "made-up"
ERRAND = "Run this errand."


def patch(path: Path, text: str) -> Call:
    lines = "".join(f"+{it}\n" for it in text.split("\n"))
    return Call("apply_patch", f"*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch")


class Host(ABC):
    name: str
    # Under node_modules. The packages' launchers need install scripts, which are not run.
    binary: str
    plugin_verb = "install"
    # The tokens at which it compacts, and words of its request for a summary.
    full_at: int
    summary_cue: str

    @abstractmethod
    def configure(self, home: Path, project: Path, url: str) -> dict[str, str]:
        """Writes the host's settings, and returns its environment."""

    @abstractmethod
    def arguments(self, prompt: str, resume: bool) -> list[str]: ...

    @abstractmethod
    def shell(self, command: str, background: bool) -> Call: ...

    @abstractmethod
    def create(self, path: Path, text: str) -> Call: ...

    @abstractmethod
    def delegate(self, prompt: str) -> list[Line]: ...

    def script(self, prompt: str, steps: tuple[Step, ...], folder: Path) -> Script:
        script = Script()
        for step in steps:
            match step:
                case Say():
                    script.lines.append(step)
                case Shell(command) | Background(command):
                    script.lines.append(self.shell(command, isinstance(step, Background)))
                case Create(path, text):
                    script.lines.append(self.create(folder / path, text))
                case Delegate(inner):
                    subagent = self.script(ERRAND, inner, folder)
                    subagent.claims = lambda request: ERRAND in request and prompt not in request
                    script.asides.append(subagent)
                    script.lines += self.delegate(ERRAND)
                case Overflow(summary):
                    script.lines.append(replace(self.shell("true", False), tokens=self.full_at))
                    script.asides.append(Script(lambda it: self.summary_cue in it, [Say(summary)]))
                case Consulted(_, answer):
                    script.asides.append(Script(step.is_asked, [Say(answer)]))
        return script


class Codex(Host):
    name = "codex"
    binary = "@openai/codex-linux-x64/vendor/x86_64-unknown-linux-musl/bin/codex"
    plugin_verb = "add"
    model = "gpt-5.5"
    full_at = 260_000
    summary_cue = "CONTEXT CHECKPOINT COMPACTION"

    def __init__(self) -> None:
        self.bypasses_trust = True

    @staticmethod
    def settings(home: Path) -> Path:
        return home / ".codex/config.toml"

    def configure(self, home: Path, project: Path, url: str) -> dict[str, str]:
        self.settings(home).parent.mkdir()
        self.settings(home).write_text(f"""
            model = "{self.model}"
            model_provider = "scripted"
            sandbox_mode = "workspace-write"
            # Its sandbox would put mount points in the machine's own /tmp.
            sandbox_workspace_write.exclude_slash_tmp = true
            approval_policy = "never"
            check_for_update_on_startup = false
            analytics.enabled = false
            [model_providers.scripted]
            name = "scripted"
            base_url = "{url}/v1"
            wire_api = "responses"
            env_key = "MODEL_KEY"
            request_max_retries = 0
            stream_max_retries = 0
            [projects."{project}"]
            trust_level = "trusted"
        """)
        return {"MODEL_KEY": KEY}

    def arguments(self, prompt: str, resume: bool) -> list[str]:
        trust = ["--dangerously-bypass-hook-trust"] if self.bypasses_trust else []
        return ["exec", *trust, *(["resume", "--last"] if resume else []), prompt]

    def shell(self, command: str, background: bool) -> Call:
        return Call(
            "exec_command", {"cmd": command, "yield_time_ms": 250 if background else 30_000}
        )

    def create(self, path: Path, text: str) -> Call:
        return patch(path, text)

    def delegate(self, prompt: str) -> list[Line]:
        def wait(request: str) -> Call:
            agent = re.findall(r'"agent_id":"([^"]+)"', request)[-1]
            return Call("wait_agent", {"targets": [agent]}, "multi_agent_v1")

        return [Call("spawn_agent", {"message": prompt}, "multi_agent_v1"), wait]


class CodexInCodeMode(Codex):
    """Newer models call their tools from JavaScript."""

    model = "gpt-6.2-sol"

    def shell(self, command: str, background: bool) -> Call:
        return self.from_code(super().shell(command, background))

    def create(self, path: Path, text: str) -> Call:
        return self.from_code(super().create(path, text))

    @staticmethod
    def from_code(call: Call) -> Call:
        return Call("exec", f"text(await tools.{call.tool}({json.dumps(call.arguments)}));")


class Claude(Host):
    name = "claude"
    binary = "@anthropic-ai/claude-code-linux-x64/claude"
    full_at = 190_000
    summary_cue = "create a detailed summary of"

    def configure(self, home: Path, project: Path, url: str) -> dict[str, str]:
        return {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": KEY,
            "ANTHROPIC_MODEL": "claude-sonnet-4-6",
            "CLAUDE_CODE_TMPDIR": str(home),
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    def arguments(self, prompt: str, resume: bool) -> list[str]:
        permissions = ["--permission-mode", "acceptEdits", "--allowedTools", "Bash"]
        # Plain output leaves out a hook's message to the person.
        output = ["--output-format", "stream-json", "--verbose"]
        return ["-p", prompt, *permissions, *output, *(["--continue"] if resume else [])]

    def shell(self, command: str, background: bool) -> Call:
        return Call("Bash", {"command": command, "run_in_background": background})

    def create(self, path: Path, text: str) -> Call:
        return Call("Write", {"file_path": str(path), "content": f"{text}\n"})

    def delegate(self, prompt: str) -> list[Line]:
        kind = {"subagent_type": "general-purpose", "run_in_background": False}
        return [Call("Agent", {"description": "Errand", "prompt": prompt, **kind})]


class Copilot(Host):
    name = "copilot"
    binary = "@github/copilot-linux-x64/copilot"
    full_at = 120_000
    summary_cue = "create a detailed summary of"

    def configure(self, home: Path, project: Path, url: str) -> dict[str, str]:
        (home / ".copilot").mkdir()
        (home / ".copilot/config.json").write_text(json.dumps({"trustedFolders": [str(project)]}))
        return {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_MODEL": "scripted",
            "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
            "COPILOT_PROVIDER_API_KEY": KEY,
            "COPILOT_PROVIDER_MAX_PROMPT_TOKENS": "100000",
            # It takes seconds to unpack itself, so all tests share the cache of the suite's home.
            "XDG_CACHE_HOME": str(Path.home() / ".cache"),
        }

    def arguments(self, prompt: str, resume: bool) -> list[str]:
        return ["-p", prompt, "--allow-all-tools", *(["--continue"] if resume else [])]

    def shell(self, command: str, background: bool) -> Call:
        mode = "async" if background else "sync"
        return Call("bash", {"command": command, "description": "Run it", "mode": mode})

    def create(self, path: Path, text: str) -> Call:
        return Call("create", {"path": str(path), "file_text": f"{text}\n"})

    def delegate(self, prompt: str) -> list[Line]:
        kind = {"agent_type": "general-purpose", "name": "errand", "mode": "sync"}
        return [Call("task", {"description": "Errand", "prompt": prompt, **kind})]


class CopilotWithGpt(Copilot):
    """GPT models edit with patches."""

    def configure(self, home: Path, project: Path, url: str) -> dict[str, str]:
        model = {"COPILOT_MODEL": "gpt-5.5", "COPILOT_PROVIDER_WIRE_API": "responses"}
        return super().configure(home, project, url) | model

    def create(self, path: Path, text: str) -> Call:
        return patch(path, text)


HOSTS: dict[str, type[Host]] = {host.name: host for host in (Codex, Claude, Copilot)}
VARIANTS: dict[str, type[Host]] = {"codex-code": CodexInCodeMode, "copilot-gpt": CopilotWithGpt}
