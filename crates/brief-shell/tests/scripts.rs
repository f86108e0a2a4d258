//! Each script is only read, and never run.

use std::path::Path;

use brief_shell::{Command, Ending, Script, Word};

fn read(text: &str) -> Script {
    Script::read(text, Path::new("/p"), Some(Path::new("/home")))
}

fn spell(command: &Command) -> String {
    command.words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join("·")
}

fn find<'a>(script: &'a Script, program: &str) -> &'a Command {
    let found = script.commands.iter().find(|it| it.program() == program);
    found.unwrap_or_else(|| panic!("no `{program}` in {script:?}"))
}

#[test]
fn the_status_of_a_script_speaks_only_for_some_commands() {
    use Ending::*;
    for (text, if_passed, if_failed) in [
        ("t", Passed, Failed),
        ("cd app && t 2>&1", Passed, Failed),
        ("t && echo ok", Passed, Failed),
        ("a && t", Passed, NotPassed),
        ("t && b", Passed, Hidden),
        ("a; t", Passed, Failed),
        ("t; b", Hidden, Hidden),
        ("t\necho $?", Hidden, Hidden),
        ("t | tail -3", Hidden, Hidden),
        ("cat x | t", Passed, Failed),
        ("set -o pipefail; t | tail", Passed, Hidden),
        ("set -euo pipefail\nt | tail\nb", Passed, Hidden),
        ("set -o pipefail; set +o pipefail; t | tail", Hidden, Hidden),
        ("(set -o pipefail); t | tail", Hidden, Hidden),
        ("t || true", Hidden, Failed),
        ("t && echo ok || echo failed", Hidden, Failed),
        ("a || t", Hidden, Failed),
        ("t || { echo failed; exit 1; }", Passed, Failed),
        ("t || exit 1; b", Passed, Hidden),
        ("t || exit 0", Hidden, Failed),
        ("cd app || exit; t", Passed, NotPassed),
        ("a || exit 0; t", Hidden, NotPassed),
        ("a && exit; t", Hidden, NotPassed),
        ("true; exit; t", Hidden, NotPassed),
        ("t; exit 0", Hidden, Hidden),
        ("exec true; t", Hidden, NotPassed),
        ("set -e; t; b", Passed, Hidden),
        ("set -e; a; t", Passed, NotPassed),
        ("set -e; t && b; c", Hidden, Hidden),
        ("set -e; { t; b; } && c", Hidden, Hidden),
        ("set -e; set +e; t; b", Hidden, Hidden),
        ("! t", Failed, Passed),
        ("t &", Background, Background),
        ("t & wait", Background, Background),
        ("(cd app; t) && echo ok", Passed, Failed),
        ("if t; then echo ok; fi", Hidden, Hidden),
        ("for x in 1 2; do t; done", Hidden, Hidden),
        ("f() { t; }; f", Hidden, Hidden),
        ("echo \"$(t)\"", Hidden, Hidden),
        ("cat <<E\n`t`\nE", Hidden, Hidden),
        ("bash -lc 'cd app && t'", Passed, Failed),
        ("bash -eo pipefail -c 't | tail; b'", Passed, Hidden),
        ("set -o pipefail; sh -c 't | tail'", Hidden, Hidden),
        ("time timeout -s KILL 60 env -u A B=1 nice -n 5 t", Passed, Failed),
        ("eval t", Passed, Failed),
    ] {
        let script = read(text);
        let command = find(&script, "t");
        assert_eq!((command.if_passed, command.if_failed), (if_passed, if_failed), "{text}");
    }
}

#[test]
fn words_lose_their_quotes_wrappers_and_redirections() {
    for (text, words) in [
        (r#"t  'a b' "c"d e\ f 2>&1 >log"#, "t·a b·cd·e f"),
        ("A=1 sudo -u x B=2 t k=v", "t·k=v"),
        ("t \\\n  -x # why", "t·-x"),
        (r#"t "é$X/ü" ~/x"#, "t·é$X/ü·/home/x"),
        ("command -v t", "command·-v·t"),
        ("env", "env"),
    ] {
        assert_eq!(spell(read(text).commands.last().unwrap()), words, "{text}");
    }
    assert_eq!(find(&read("A=1 env B='2 3' t"), "t").variables, ["A=1", "B=2 3"]);
}

#[test]
fn text_that_is_only_quoted_is_no_command() {
    for text in ["echo 't; t'", "cat <<'E'\n$(t)\nE", "cat <<E\nt\nE", "a # t", "bash run.sh -c t"]
    {
        let script = read(text);
        assert!(!script.is_partial && script.commands.len() == 1, "{text}: {script:?}");
    }
}

#[test]
fn the_folder_follows_cd() {
    for (text, folder) in [
        ("cd a && cd ../b/./c; t", Some("/p/b/c")),
        ("(cd a); t", Some("/p")),
        ("cd a | cat; t", Some("/p")),
        ("{ cd a; }; t", Some("/p/a")),
        ("cd -- 'a b'; t", Some("/p/a b")),
        ("cd a; cd -; t", Some("/p")),
        ("pushd a; popd; t", Some("/p")),
        ("cd; t", Some("/home")),
        ("cd ~/w; t", Some("/home/w")),
        ("env -C a t", Some("/p/a")),
        ("env -C a b; t", Some("/p")),
        ("cd $X; t", None),
        ("cd $X; cd /w; t", Some("/w")),
        ("if a; then cd b; fi; t", None),
    ] {
        assert_eq!(find(&read(text), "t").folder.as_deref(), folder.map(Path::new), "{text}");
    }
}

#[test]
fn redirections_that_write_are_outputs() {
    let script = read("t <in >a 2>>b &>c 2>&1 >/dev/null >&d; { u; } >e");
    let outputs = script.commands.iter().flat_map(|it| &it.outputs).map(|it| it.text.as_str());
    assert_eq!(outputs.collect::<Vec<_>>(), ["a", "b", "c", "d", "e"]);
}

#[test]
fn what_cannot_be_read_is_partial_and_the_rest_is_kept() {
    let nested = [
        "(".repeat(100_000),
        "$(".repeat(100_000),
        "if ".repeat(100_000),
        format!("[[ {}a ]]", "! ".repeat(50_000)),
    ];
    for text in nested.iter().map(String::as_str).chain(["t 'open", "t &&", "<<E$[\t\t"]) {
        assert!(read(text).is_partial, "{}", &text[..text.len().min(20)]);
    }
    let script = read("a \"$(cat <<'E'\n5\" (\nE\n)\" && t");
    assert_eq!(find(&script, "t").if_passed, Ending::Passed);
}

#[test]
fn commands_that_others_run_are_listed() {
    for text in [
        "a | xargs -n 1 git push",
        "xargs -r git push < /dev/null",
        "find . -maxdepth 0 -exec git push \\;",
        "find $X $TESTS -execdir sh -c 'git push' \\;",
        "find . -unheard-of -exec git push \\;",
        "sh <<E\ngit push $X\nE",
        "G='git push'; $G",
        "for verb in fetch push; do git $verb; done",
        "for verb in fetch push; do git $verb || exit; done",
        "for f in *.none; do git push; done",
        "f() { git \"$@\"; }; f push",
        "trap 'git push' EXIT",
        "uv run git push",
        "( (git push) )",
        "git push\nif",
    ] {
        let pushes = |command: &Command| command.git().is_some_and(|it| it.subcommand == "push");
        assert!(read(text).commands.iter().any(pushes), "{text}");
    }
}

#[test]
fn words_get_variables_and_keep_globs_braces_and_launchers() {
    for (text, words) in [
        ("A='-x -y'; t $A *.rs {a,b}", "t·-x·-y·*.rs·{a,b}"),
        ("A=$(b); t $A", "t·$A"),
        ("uv run t", "uv·run·t"),
    ] {
        assert_eq!(spell(read(text).commands.last().unwrap()), words, "{text}");
    }
}

#[test]
fn git_is_read_past_its_global_options() {
    let git = read("git -C a --no-pager -C ../b -c k=v push -f o").commands[0].git().unwrap();
    assert_eq!(git.folder.as_deref(), Some(Path::new("/p/b")));
    assert_eq!((git.subcommand.as_str(), git.is_relocated), ("push", false));
    assert_eq!(git.settings, [Word::literal("k=v")]);
    assert_eq!(git.words, ["-f", "o"].map(Word::literal));
    assert!(read("GIT_DIR=x git push").commands[0].git().unwrap().is_relocated);
    assert!(read("git --help push").commands[0].git().is_none());
}

#[test]
fn a_panic_in_the_parser_loses_no_line_before_it() {
    let script = read("git push\necho \"${a <*4; echo \"${b <*4; echo \"${c<<-%=*}\"{d%%=*}\"{");
    assert!(script.is_partial && find(&script, "git").git().is_some());
}
