"""Supervised work, from an empty repository to the completion report."""

import json
import shutil
from pathlib import Path

import pytest

from harness.hosts import HOSTS, patch
from harness.machine import Machine
from harness.project import LOOK, block, done
from harness.steps import Consulted, Create, Overflow, Say, Shell
from harness.wire import Json

SPEC = ".project_wiki/PROJECT_SPEC.md"
LEDGER = (Path(__file__).parents[1] / "guard/PROJECT_SPEC.md").read_text()
JUDGE = "You are the judge of an AI agent's work"
VERDICT = Consulted(JUDGE, '{"verdict": "pass", "reason": "It totals."}')
LIMIT_NOTICE = "Copilot ends a turn after 8 continuations"
CLAIM = Say("It is fixed.")
DECIDE = block(
    "outcome:v1",
    "Status: DECIDE",
    "Outcome: Two formats fit.",
    "Human action: Pick one.",
    "Proof:\n- [direct/info] `.project_wiki/PROJECT_SPEC.md`",
    "Gaps: The parser.",
    "Next: Write it.",
    "Open: CSV or OFX? I would take CSV.",
)

FIRST_SPEC = """\
### Replace: Project Goal
A ledger.
### Replace: User Requirements
- It reads rows, and totals them.
### Replace: Non-Goals
- No web interface.
### Replace: Allowed Scope
- `src/`
### Replace: Protected Scope
- `deploy/`
### Replace: Development Plan
- [ ] TASK-001: Read the rows
  - Check: `python3 -B -m unittest src/test_rows.py`
- [ ] TASK-002: Total them
  - Check: `python3 -B -m unittest src/test_total.py`
### Replace: Acceptance Criteria
- The total of 1 and 2 is 3."""
ROWS, TOTAL = (f"python3 -B -m unittest src/test_{it}.py" for it in ("rows", "total"))
ENGLISH = ("I want a ledger.", "yes", "start work", "Change the scope: also allow docs/")
CHINESE = ("我想做一个账本。", "同意", "开始工作", "修改范围：也允许 docs/")

pytestmark = pytest.mark.parametrize("settings", [""], ids=["default"])


def request(kind: str, text: str) -> Say:
    return Say(f"<!-- brief:{kind}:v1 -->\n{text}\n<!-- /brief -->")


def unit_test(name: str, value: str) -> Create:
    module = f"import unittest\nfrom src.{name} import {name}\nclass It(unittest.TestCase):"
    test = f"    def test(self): self.assertEqual({name}, {value})"
    return Create(f"src/test_{name}.py", f"{module}\n{test}")


def status(machine: Machine) -> Json:
    return dict(json.loads(machine.run("brief", "spec", "status", "--json").stdout))


def supervise(machine: Machine, spec: str = LEDGER) -> None:
    (machine.project / SPEC).parent.mkdir()
    (machine.project / SPEC).write_text(spec)
    for name in ("src", "deploy"):
        (machine.project / name).mkdir()
    machine.install()


def assert_objections(objections: list[str], *expected: str) -> None:
    assert len(objections) == len(expected), objections
    for objection, words in zip(objections, expected, strict=True):
        assert words in objection


@pytest.mark.parametrize(
    ("host", "prompts"),
    [*((host, ENGLISH) for host in HOSTS), ("codex", CHINESE)],
    ids=[*HOSTS, "codex-chinese"],
)
def test_an_empty_repository_is_taken_to_its_completion_report(
    machine: Machine, prompts: tuple[str, ...]
) -> None:
    wish, yes, start, change = prompts
    project, spec = machine.project, machine.project / SPEC
    shutil.rmtree(project)
    project.mkdir()
    machine.run("git", "init", "-q")
    machine.install()
    machine.run("brief", "spec", "init")

    turn = machine.ask(request("spec-change", FIRST_SPEC), prompt=wish)
    for words in ("write no code yet", "at most five questions", "which paths may be changed"):
        assert words in turn.opening
    assert (turn.objections, status(machine)["ready"]) == ([], False)
    # `codex exec` prints no hook's message to the person.
    assert ("waits for your approval" in turn.printed) == (machine.host.name != "codex")
    turn = machine.ask(Say("It is agreed."), prompt=yes, resume=True)
    assert "The user approved your proposal" in turn.opening
    assert (turn.objections, status(machine)["ready"]) == ([], True)

    turn = machine.ask(
        *(Shell("mkdir src"), unit_test("rows", "[1, 2]"), done(ROWS, 1)),
        *(Shell(ROWS), done(ROWS, 1)),
        *(Create("src/rows.py", "rows = [1, 2]"), Shell(ROWS), done(ROWS, 1)),
        DECIDE,
        prompt=start,
        resume=True,
    )
    assert "TASK-001: Read the rows" in turn.opening
    assert_objections(turn.objections, "has not run", "failed with status 1", "TASK-001 is ticked")
    assert "- [x] TASK-001" in spec.read_text()
    assert "- [ ] TASK-002" in spec.read_text()

    agreed, guide = spec.read_text(), Shell("mkdir -p docs && echo 'Add rows.' > docs/guide.md")
    wider = request("spec-change", "### Append: Allowed Scope\n- `docs/`")
    turn = machine.ask(guide, wider, prompt=change, resume=True)
    assert "seems to be changing the spec" in turn.opening
    assert "outside the Allowed Scope" in turn.received
    assert (turn.objections, status(machine)["last_verdict"]) == ([], "spec_update_required")
    assert (spec.read_text(), (project / "docs").exists()) == (agreed, False)

    # Copilot hides the user's own provider from hooks, so there a judge would be another model.
    has_judge = machine.host.name != "copilot"
    turn = machine.ask(
        *(guide, Create("src/total.py", "from src.rows import rows\ntotal = sum(rows)")),
        *(unit_test("total", "3"), Shell(TOTAL), done(TOTAL, 1)),
        *(Shell(ROWS), done(ROWS, 1)),
        *(Shell("python3 -B -m src.total"), done(TOTAL, 1)),
        *([VERDICT] if has_judge else []),
        prompt=yes,
        resume=True,
    )
    assert_objections(turn.objections, "All tasks are ticked", "try the product")
    questions = [it for it in machine.model.requests if JUDGE in it]
    assert len(questions) == has_judge
    for question in questions:
        assert "The total of 1 and 2 is 3." in question
        assert "total = sum(rows)" in question
        assert "## Current task" not in question

    found = status(machine)
    assert (found["current"], found["last_verdict"]) == (None, "done")
    assert [task["ticked_by"] for task in found["tasks"]] == ["check", "check"]
    assert spec.read_text().count("- [x] TASK") == 2
    report = (project / ".project_wiki/COMPLETION_REPORT.md").read_text()
    ending = "accepted: It totals." if has_judge else "went unjudged, since Copilot"
    for words in ("Proved by a check: 2", f"`{TOTAL}`", "- `docs/guide.md`", ending):
        assert words in report
    assert machine.run("git", "ls-files", "--others").stdout.split() == [
        *(f".project_wiki/{it}.md" for it in ("COMPLETION_REPORT", "PROJECT_SPEC", "WORKFLOW")),
        "docs/guide.md",
        *(f"src/{it}.py" for it in ("rows", "test_rows", "test_total", "total")),
    ]


@pytest.mark.parametrize("host", ["copilot"])
def test_copilot_has_a_judge_once_its_hook_is_given_the_provider(machine: Machine) -> None:
    supervise(machine, LEDGER.replace("  - Check: `sh tests/parse.sh`\n", ""))
    file = machine.home / ".copilot/hooks/brief.json"
    registration = json.loads(file.read_text())
    registration["hooks"]["Stop"][0]["env"] = {
        name: value for name, value in machine.environment.items() if name.startswith("COPILOT_")
    }
    file.write_text(json.dumps(registration))
    turn = machine.ask(Create("src/parse.py", "A = 1"), CLAIM, VERDICT, DECIDE, prompt="start work")
    assert_objections(turn.objections, "TASK-001 is ticked")
    assert status(machine)["tasks"][0]["ticked_by"] == "judge"


def test_a_stalled_agent_is_sent_back_three_times(machine: Machine) -> None:
    supervise(machine)
    turn = machine.ask(CLAIM, LOOK, CLAIM, prompt="start work")
    assert_objections(turn.objections, *["TASK-001 is not proved"] * 3)
    found = status(machine)
    assert found["last_verdict"] == "human_review"
    assert "stalled" in found["last_reason"]


def test_only_copilot_ends_a_long_turn_and_the_next_prompt_resumes_it(machine: Machine) -> None:
    supervise(machine)
    is_capped = machine.host.name == "copilot"
    rounds = 9 if is_capped else 10
    steps = [it for at in range(rounds) for it in (Create(f"src/{at}.py", "A = 1"), CLAIM)]
    turn = machine.ask(*steps, *([] if is_capped else [DECIDE]), prompt="start work")
    assert len(turn.objections) == (8 if is_capped else rounds)
    assert turn.printed.count(LIMIT_NOTICE) == is_capped
    if is_capped:
        assert turn.printed.index("8.py") < turn.printed.index(LIMIT_NOTICE)
    turn = machine.ask(CLAIM, DECIDE, prompt="continue", resume=True)
    assert_objections(turn.objections, "TASK-001 is not proved")


def test_a_long_spec_keeps_its_task_and_policy_through_a_compaction(machine: Machine) -> None:
    task = "TASK-250: 第 250 步\n  - Check: `make t250`"
    tasks = "".join(
        f"- [{'x' if at < 250 else ' '}] {task.replace('250', str(at))}\n" for at in range(100, 400)
    )
    spec = LEDGER.replace("[ ]", "[x]").replace("\n## 7.", f"{tasks}\n## 7.")
    prose = "".join(f"- 关于对账单的格式、币种和日期的第 {at} 条说明。\n" for at in range(300))
    for line in ("- Current Goal", "A small ledger", "- No web", "- Every task", "- A requirement"):
        spec = spec.replace(line, prose + line)
    assert spec.count("\n") > 2000
    supervise(machine, spec)
    # Copilot compacts in the background, while the turn goes on.
    steps = (LOOK, Overflow("So far: a look around."), Shell("sleep 1"), LOOK, DECIDE)
    turn = machine.ask(*steps, prompt="开始工作")
    assert "So far: a look around." in turn.received
    for context in (turn.opening, turn.received):
        assert context.count("## Active Mission Snapshot") == 1
        mission = context.split("## Active Mission Snapshot")[1].split("`supervised-work`).")[0]
        for words in ("TASK-250: 第 250 步", "`make t250`", "- `deploy/`", "local-only", "Work on"):
            assert words in mission
        assert "truncated" not in mission


@pytest.mark.parametrize(
    ("host", "is_here_document"), [*((host, False) for host in HOSTS), ("codex", True)]
)
def test_a_lease_covers_one_write(machine: Machine, is_here_document: bool) -> None:
    def write(text: str) -> Create | Shell:
        if is_here_document:
            body = patch(Path("deploy/prod.yml"), text).arguments
            return Shell(f"apply_patch <<'END'\n{body}\nEND")
        return Create("deploy/prod.yml", text)

    supervise(machine)
    turn = machine.ask(request("lease", "The port has moved.\n- `deploy/prod.yml`"))
    assert turn.objections == []
    turn = machine.ask(write("port: 1"), write("port: 2"), CLAIM, prompt="yes", resume=True)
    assert "One tool call of yours may write `deploy/prod.yml`" in turn.opening
    denials = ["is in the Protected Scope" in it.request for it in turn.script.exchanges]
    assert denials == [False, False, True]
    assert (machine.project / "deploy/prod.yml").read_text() == "port: 1\n"
    assert "breach" not in machine.run("brief", "spec", "history").stdout
