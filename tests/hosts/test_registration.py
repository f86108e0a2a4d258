"""Each way to register the hooks, alone and together."""

import json
from pathlib import Path

import pytest

from harness.machine import Machine, Turn
from harness.project import EDIT, GUIDANCE, LOOK, TEST, done
from harness.steps import Shell

PROJECT = ("--scope", "project")
SKILLS = ["outcome-brief", "session-checkpoint", "supervised-work"]


def listed_skills(turn: Turn) -> list[str]:
    # The guidance names them too, in backticks.
    return [skill for skill in SKILLS if skill in turn.opening.replace(f"`{skill}`", "")]


def assert_works_once(machine: Machine) -> None:
    # Claude Code starts the later hooks in the folder that the shell is left in.
    edit_and_move = Shell(f"echo 1 > stock.py && cd {machine.project}/app")
    turn = machine.ask(LOOK, LOOK, edit_and_move, done())
    assert turn.opening.count(GUIDANCE) == 1
    assert listed_skills(turn) == SKILLS
    assert ["never ran" in objection for objection in turn.objections] == [True]
    session = machine.session()
    assert (session["turn_count"], session["tool_count"]) == (1, 3)


def assert_does_nothing(machine: Machine) -> Turn:
    turn = machine.ask(EDIT, TEST, done("make check"))
    assert (machine.folder / EDIT.path).exists()
    assert "Ran 2 tests" in turn.received
    assert GUIDANCE not in turn.opening
    assert turn.objections == []
    assert "Failed" not in turn.printed
    assert machine.sessions() == []
    return turn


def test_user_scope(machine: Machine) -> None:
    machine.install()
    assert_works_once(machine)


def test_project_scope(machine: Machine) -> None:
    machine.install(*PROJECT)
    assert_works_once(machine)


@pytest.mark.parametrize("host", ["codex", "copilot"])
def test_project_scope_from_a_subfolder(machine: Machine) -> None:
    machine.install(*PROJECT)
    machine.folder = machine.project / "app"
    assert_works_once(machine)


@pytest.mark.parametrize("host", ["claude"])
def test_doctor_tells_that_a_start_in_a_subfolder_gets_no_hooks(machine: Machine) -> None:
    machine.install(*PROJECT)
    machine.folder = machine.project / "app"
    assert_does_nothing(machine)
    assert ["no hooks" in complaint for complaint in machine.complaints()] == [True]


def test_both_scopes_of_all_hosts(machine: Machine) -> None:
    machine.run("brief", "install", "all")
    machine.run("brief", "install", "all", *PROJECT)
    assert_works_once(machine)


def test_project_scope_for_a_teammate_without_the_binary(machine: Machine) -> None:
    machine.run("brief", "install", "all", *PROJECT)
    teammate = Machine(machine.host, machine.model, machine.project)
    (teammate.bin / "brief-hook").unlink()
    assert_does_nothing(teammate)


def test_uninstall(machine: Machine) -> None:
    for verb in ("install", "uninstall"):
        machine.run("brief", verb, "all")
        machine.run("brief", verb, "all", *PROJECT)
    assert listed_skills(assert_does_nothing(machine)) == []


def test_plugin(machine: Machine, plugin: Path) -> None:
    machine.install_plugin(plugin)
    assert_works_once(machine)


def test_plugin_beside_an_install(machine: Machine, plugin: Path) -> None:
    machine.install_plugin(plugin)
    machine.install()
    assert_works_once(machine)


def test_plugin_without_the_binary(machine: Machine, plugin: Path) -> None:
    machine.install_plugin(plugin)
    (machine.bin / "brief-hook").unlink()
    assert_does_nothing(machine)


def test_plugin_with_a_binary_that_crashes(machine: Machine, plugin: Path) -> None:
    machine.install_plugin(plugin)
    hook = machine.bin / "brief-hook"
    hook.unlink()
    hook.write_text("#!/bin/sh\nexit 2\n")
    hook.chmod(0o755)
    assert_does_nothing(machine)


@pytest.mark.parametrize("host", ["claude"])
def test_plugin_is_valid_and_has_the_version_of_the_binary(machine: Machine, plugin: Path) -> None:
    machine.run("claude", "plugin", "validate", str(plugin))
    manifest = json.loads((plugin / ".claude-plugin/plugin.json").read_text())
    assert machine.run("brief", "--version").stdout.split()[1] == manifest["version"]
