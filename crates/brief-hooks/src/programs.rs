//! What is known of common programs.

use std::path::Path;

use brief_shell::{Command, Script, is_in};

/// They change no file and start no other program, unless their output is redirected.
const READERS: &str = "[ basename cat cut date df diff dirname du egrep fgrep file grep head jq less ls nl \
    printenv readlink realpath rg stat tail test tr tree type uname uniq wc whereis which whoami";
/// They start none of the programs that their arguments name.
const INERT: &str = "awk chmod command cp gh git ln man mkdir mv rm rmdir sed sort tee touch";
const WITH_SUBCOMMANDS: &str = "bazel brief bun cargo composer deno docker dotnet flutter gh git go gradle \
    helm just kubectl make mix mvn npm pip pnpm poetry rake ruff swift terraform uv yarn zig";
/// Their name alone is a command.
const CHECKERS: &str = "ctest eslint flake8 jest make mocha mypy nox phpunit pylint pyright pytest rspec \
    shellcheck tox tsc vitest";
const INTERPRETERS: &str = "bash bunx node npx perl php python ruby sh uvx zsh";
const OTHERS: &str = "black cmake curl gcc prettier rustc rustfmt";
/// Each runs the program that follows its word.
const LAUNCHERS: &[(&str, &str)] =
    &[("run", "hatch pdm pipenv poetry uv"), ("exec", "bundle npm pnpm yarn")];

/// Mentioned by a target that usually runs a project's others.
pub(crate) const ANY_TARGET: &str = "*any target*";

/// As the user's shell would read it in `folder`.
pub fn read_script(text: &str, folder: &Path) -> Script {
    Script::read(text, folder, std::env::home_dir().as_deref())
}

pub(crate) fn spelling(command: &Command) -> String {
    command.words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ")
}

/// Without its folder, and in its usual spelling.
fn name_of(word: &str) -> &str {
    let name = word.rsplit('/').next().unwrap_or_default().trim_end_matches(".exe");
    let unversioned = name.trim_end_matches(|char: char| char.is_ascii_digit() || char == '.');
    match name {
        "gradlew" | "mvnw" => &name[..name.len() - 1],
        "t" => "test",
        _ if is_in("pip python", unversioned) => unversioned,
        _ => name,
    }
}

fn operands(command: &Command) -> impl Iterator<Item = &str> + Clone {
    command.arguments().filter(|word| !word.starts_with(['-', '+']))
}

/// Whether it does no work of its own worth citing, when it stands beside one that does.
pub(crate) fn is_incidental(command: &Command) -> bool {
    command.is_setup()
        || is_in(READERS, command.program())
        || is_in("exit sort tee", command.program())
}

/// Whether it could make a command do otherwise than it does when typed alone. `PATH` only finds programs.
pub(crate) fn alters_runs(command: &Command) -> bool {
    let sets = |text: &str| !text.starts_with("PATH=");
    match command.program() {
        "export" | "unset" => command.arguments().any(sets),
        "" => command.variables.iter().any(|it| sets(it)),
        _ => command.has_own_input() && !is_incidental(command),
    }
}

pub(crate) fn may_write(command: &Command) -> bool {
    let reads_git = command.git().is_some_and(|git| {
        is_in("blame diff fetch grep log ls-files rev-parse show status", &git.subcommand)
    });
    !command.outputs.is_empty()
        || !(command.is_setup() || is_in(READERS, command.program()) || reads_git)
}

/// Whether it commits, or publishes a package. The guard knows what changes a remote.
pub(crate) fn publishes(command: &Command) -> bool {
    let commits = command
        .git()
        .is_some_and(|git| is_in("cherry-pick commit merge rebase revert", &git.subcommand));
    (commits || matches!(gist(command)[..], [_, "publish"]))
        && !command.arguments().any(|it| is_in("--dry-run --help", it))
}

/// Whether it brings in the files of another commit, as a pull or a switch of branch does.
pub(crate) fn syncs(command: &Command) -> bool {
    let Some(git) = command.git() else {
        return command.program() == "gh" && command.arguments().take(2).eq(["pr", "checkout"]);
    };
    let has = |words| git.words.iter().any(|word| is_in(words, &word.text));
    let operands = git.words.iter().filter(|word| !word.text.starts_with('-')).count();
    match git.subcommand.as_str() {
        // A new branch with no start of its own brings nothing.
        "checkout" | "switch" => {
            !has("-- . -f --force --discard-changes") && operands > usize::from(has("-b -B -c -C"))
        }
        "reset" => has("--hard --keep --merge") && operands > 0 && !has("HEAD"),
        "stash" => has("apply pop"),
        other => is_in("cherry-pick merge pull rebase submodule worktree", other),
    }
}

pub(crate) fn only_syncs(script: &Script) -> bool {
    script.commands.iter().any(syncs)
        && script.commands.iter().all(|it| syncs(it) || !may_write(it))
}

pub(crate) fn may_commit(command: &Command) -> bool {
    command.git().map_or_else(|| may_write(command), |git| git.subcommand == "commit")
}

/// Whether it puts back files from git's store, which may be just as they were.
pub(crate) fn restores(script: &Script) -> bool {
    only_syncs(script)
        || script.commands.iter().any(|it| it.git().is_some_and(|git| git.subcommand == "stash"))
}

/// What a command is run for, which tells what its failure and its age mean.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Tests,
    Check,
    /// Its status 1 is an answer, such as "no match".
    Query,
    /// What it did stays done, whatever changes afterwards.
    Action,
    Other,
}

pub(crate) fn role(command: &Command) -> Role {
    let gist = gist(command);
    let has =
        |parts: &str| gist.iter().any(|word| parts.split(' ').any(|part| word.contains(part)));
    match gist[..] {
        [program] | ["git", program]
            if is_in("[ cmp diff egrep fgrep grep pgrep rg test which", program) =>
        {
            Role::Query
        }
        _ if publishes(command)
            || installs(command)
            || is_in(INERT, command.program()) && may_write(command) =>
        {
            Role::Action
        }
        _ if has("test jest mocha phpunit rspec")
            || gist.last().is_some_and(|it| it.starts_with("check")) =>
        {
            Role::Tests
        }
        _ if has("build check clippy lint verify vet")
            || gist.iter().any(|it| is_checker(it) || it.starts_with("ci")) =>
        {
            Role::Check
        }
        _ => Role::Other,
    }
}

pub(crate) fn is_checker(word: &str) -> bool {
    (is_in(CHECKERS, word) && word != "make") || is_in("clippy ruff unittest", word)
}

fn installs(command: &Command) -> bool {
    operands(command).take(3).any(|it| is_in("add install remove uninstall", it))
}

/// Whether a code span that reads as this is meant as a command, and not as a name or as output.
pub(crate) fn is_surely_a_command(command: &Command) -> bool {
    let (path, name) =
        (command.words.first().map_or("", |it| &it.text), name_of(command.program()));
    let is_known = [WITH_SUBCOMMANDS, INTERPRETERS, OTHERS, "bundle cat diff grep ls rg"]
        .iter()
        .any(|it| is_in(it, name));
    let is_name = name.starts_with(char::is_alphabetic)
        && name
            .bytes()
            .all(|it| it.is_ascii_lowercase() || it.is_ascii_digit() || b"-_".contains(&it));
    let is_option = |word: &str| {
        word.starts_with('-') && word.trim_start_matches('-').starts_with(char::is_alphabetic)
    };
    let has_arguments = command.words.len() > 1;
    is_in(CHECKERS, name)
        || (path.starts_with("./")
            && (has_arguments || name.ends_with(".sh") || !name.contains('.')))
        || (has_arguments && (is_known || name.ends_with(".sh")))
        || (is_name && command.arguments().any(is_option))
}

/// The program that does the work, and its subcommand: what a near match must share.
pub(crate) fn gist(command: &Command) -> Vec<&str> {
    let all: Vec<&str> = command.words.iter().map(|word| name_of(&word.text)).collect();
    let is_operand = |word: &str| !word.starts_with(['-', '+']);
    let mut words = &all[..];
    loop {
        words = match words {
            [program, "-m", _, ..] if is_in(INTERPRETERS, program) => &words[2..],
            [program, next, ..] if is_in(INTERPRETERS, program) && is_operand(next) => &words[1..],
            [program, verb, next, ..]
                if is_operand(next)
                    && LAUNCHERS.iter().any(|it| it.0 == *verb && is_in(it.1, program)) =>
            {
                &words[2..]
            }
            [program, "run", script, ..] if is_in("bun npm pnpm yarn", program) => {
                return vec![program, script];
            }
            [program, next, ..] if is_in(WITH_SUBCOMMANDS, program) && is_operand(next) => {
                return vec![program, next];
            }
            _ => return words.first().into_iter().copied().collect(),
        }
    }
}

/// The names of all that the command may start, and of their subcommands.
pub(crate) fn mentions(command: &Command) -> Vec<&str> {
    let program = name_of(command.program());

    if is_in("gh git", program) {
        return [program].into_iter().chain(operands(command).take(2)).collect();
    } else if program == "export" || program.is_empty() {
        // `$NAME` may run it later.
        return command
            .variables
            .iter()
            .map(String::as_str)
            .chain(command.arguments())
            .flat_map(names_in)
            .collect();
    } else if installs(command) || is_incidental(command) || is_in(INERT, program) {
        return [program].into_iter().chain(gist(command)).collect();
    }
    let is_umbrella = is_in("just make npm pnpm rake yarn", program)
        && gist(command)
            .get(1)
            .map_or(program == "make", |it| is_in("all check ci validate verify", it));
    command
        .words
        .iter()
        .flat_map(|word| names_in(&word.text))
        .chain(is_umbrella.then_some(ANY_TARGET))
        .collect()
}

/// Whether it may run commands from its standard input, which are not among its words.
pub(crate) fn runs_its_input(command: &Command) -> bool {
    (is_in(INTERPRETERS, name_of(command.program())) || is_in("ssh xargs", command.program()))
        && operands(command).count() <= usize::from(command.program() == "ssh")
}

pub(crate) fn names_in(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|char: char| char.is_whitespace() || "\"'`=;&|(),[]".contains(char));
    words.map(name_of).filter(|word| !word.is_empty() && !word.starts_with('-'))
}
