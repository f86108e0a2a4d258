"""`brief gen` and `brief suggest`, with a host's command line as their model."""

from harness.machine import Machine
from harness.steps import Say

INTERFACE = """\
interface Tracker {
    /// Close an issue
    fn close_issue(number: Int) -> Result<Unit>
}
"""
CONTRACT = """\
import skill "Tracker"

task Tidy : TaskBrief uses [Tracker] {
    goal   = "Close the issue"

    allow { Tracker.close_issue(number = 7) }

    step Close {
        perform Tracker.close_issue(7)?;
    }
}
"""
WRONG = CONTRACT.replace("(7)", '("seven")')


def ask(machine: Machine, first: str, *command: str) -> str:
    """The model's first answer is wrong, and its second right. Returns its second question."""
    (machine.project / "Tracker.briefskill").write_text(INTERFACE)
    answers = tuple(Say(f"Here it is:\n```brief\n{it}```") for it in (first, CONTRACT))
    script = machine.rehearse("", answers)
    done = machine.run("brief", *command)
    assert f"Asking the default model of `{machine.host.name}`." in done.stderr
    assert (machine.project / "t.brief").read_text() == CONTRACT
    opening, repair = script.exchanges
    assert "fn close_issue(number: Int)" in opening.request
    return repair.request


def test_gen_has_a_wrong_draft_repaired(machine: Machine) -> None:
    # Every host is installed, and Codex is the first choice.
    choice = [] if machine.host.name == "codex" else ["--model", machine.host.name]
    assert "E215" in ask(machine, WRONG, "gen", "Close the issue", "-o", "t.brief", *choice)


def test_suggest_has_a_wrong_fix_repaired(machine: Machine) -> None:
    (machine.project / "t.brief").write_text(WRONG)
    first = CONTRACT.replace("(7)", "(7, 8)")
    assert "E202" in ask(machine, first, "suggest", "--apply", "--model", machine.host.name)
