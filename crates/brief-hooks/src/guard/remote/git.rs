//! `git push` and its kin.

use std::path::Path;

use brief_policy::Act;
use brief_shell::{Arguments, Command, Script, Word, is_in};

use super::{Operation, Target};
use crate::git;

/// Git ignores an alias with the name of one of its own commands, so these need no look at the settings.
const BUILT_IN: &str = "add am apply archive bisect blame branch cat-file check-ignore checkout cherry-pick clean clone commit \
    config describe diff fetch for-each-ref format-patch grep help init log ls-files ls-remote ls-tree merge merge-base mv pull \
    rebase reflog reset restore rev-list rev-parse revert rm shortlog show show-ref stash status submodule switch version worktree";
/// Each takes a process.
const MAX_LOOKUPS: usize = 16;

/// What the script has set up before, which the repository does not know yet.
#[derive(Default)]
pub(super) struct Earlier {
    remotes: Vec<(String, String)>,
    tags: Vec<String>,
    lookups: usize,
}

pub(super) fn operations(command: &Command, earlier: &mut Earlier) -> Vec<Operation> {
    let Some(call) = command.git() else { return Vec::new() };
    let (folder, name) =
        (call.folder.as_deref().filter(|_| !call.is_relocated), call.subcommand.as_str());
    let mut arguments = Arguments::read(
        &call.words,
        "-o --push-option --repo --receive-pack --exec -m -F -t -P --prefix",
    );
    match (name, &arguments.operand_texts()[..]) {
        ("push" | "send-pack", _) => return push(folder, &arguments, earlier),
        ("lfs" | "subtree", ["push", ..]) => {
            arguments.operands.remove(0);
            return push(folder, &arguments, earlier);
        }
        ("remote", ["add" | "set-url", name, address]) => {
            earlier.remotes.push((name.to_string(), address.to_string()))
        }
        ("tag", [name, ..])
            if !arguments.has("-l --list -d -v -n --contains --merged --no-merged --points-at") =>
        {
            earlier.tags.push(name.to_string())
        }
        _ if is_in(BUILT_IN, name)
            || is_in("lfs remote subtree tag", name)
            || earlier.lookups >= MAX_LOOKUPS => {}
        _ => {
            earlier.lookups += 1;
            let key = format!("alias.{name}");
            let inline = call
                .settings
                .iter()
                .rev()
                .find_map(|it| Some(it.text.strip_prefix(&key)?.strip_prefix('=')?.to_owned()));
            let Some((folder, alias)) = folder
                .and_then(|folder| Some((folder, inline.or_else(|| git::setting(folder, &key))?)))
            else {
                return Vec::new();
            };
            let text = alias.strip_prefix('!').map_or(format!("git {alias}"), String::from);
            let mut script = Script::read(&text, folder, None);
            if let Some(last) = script.commands.last_mut() {
                last.words.extend_from_slice(&call.words);
            }
            return script.commands.iter().flat_map(|it| operations(it, earlier)).collect();
        }
    }
    Vec::new()
}

fn push(folder: Option<&Path>, arguments: &Arguments, earlier: &Earlier) -> Vec<Operation> {
    let remote = arguments.operands.first().or(arguments.value("--repo"));
    if arguments.has("-n --dry-run -h --help") || remote.is_some_and(|it| it.text == ".") {
        return Vec::new();
    }
    let specs = arguments.operands.get(1..).unwrap_or_default();
    let is_tag = |spec: &Word| {
        let name = spec.text.trim_start_matches('+').rsplit(':').next().unwrap_or_default();
        name.starts_with("refs/tags/")
            || specs[0].text == "tag"
            || earlier.tags.iter().any(|it| it == name)
            || folder.is_some_and(|folder| {
                spec.is_literal && name != "HEAD" && git::has_tag(folder, name)
            })
    };
    let tags = specs.iter().take(MAX_LOOKUPS).filter(|spec| is_tag(spec)).count();
    let has = |test: fn(&str) -> bool| specs.iter().any(|spec| test(&spec.text));
    let acts = [
        (Act::Push, tags < specs.len() || (specs.is_empty() && !arguments.has("--tags"))),
        (Act::Tag, tags > 0 || arguments.has("--tags --follow-tags")),
        (
            Act::Force,
            arguments.has("-f --force --force-with-lease --mirror")
                || has(|it| it.starts_with('+')),
        ),
        (
            Act::Delete,
            arguments.has("-d --del --dele --delet --delete --prune")
                || has(|it| it.starts_with(':') && it.len() > 1),
        ),
    ];
    let added =
        earlier.remotes.iter().rfind(|it| it.0 == remote.map_or("origin", |word| &word.text));
    let target = match (remote, added, folder) {
        (Some(word), ..) if !word.is_literal => Target::Unknown,
        (_, Some((_, address)), _) if !address.contains('$') => Target::Address(address.clone()),
        (Some(word), None, _) if word.text.contains([':', '/']) => {
            Target::Address(word.text.clone())
        }
        (_, None, Some(folder)) => {
            Target::Remote(folder.into(), remote.map(|word| word.text.clone()))
        }
        _ => Target::Unknown,
    };
    let acts = acts.into_iter().filter(|it| it.1);
    acts.map(|(act, _)| Operation::new(act, "git push", target.clone(), None)).collect()
}

/// `None` also for an `origin` on this machine, which stands in for whatever it is a clone of.
pub(super) fn address_of(folder: &Path, remote: Option<&str>) -> Option<String> {
    let usual = || {
        let branch = git::branch(folder).unwrap_or_default();
        let keys = [
            format!("branch.{branch}.pushRemote"),
            "remote.pushDefault".into(),
            format!("branch.{branch}.remote"),
        ];
        keys.iter().find_map(|key| git::setting(folder, key)).unwrap_or("origin".into())
    };
    let remote = remote.map_or_else(usual, String::from);
    git::push_address(folder, &remote)
        .filter(|it| remote != "origin" || (it.contains(':') && !it.starts_with("file:")))
}
