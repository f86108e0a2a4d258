//! The judge's own files, and the commands that would change them.

use std::path::{Path, PathBuf};

use brief_analysis::semantic::{find_interface, scope_of};
use brief_db::{Db, MANIFEST_NAME, PROJECT_SETTINGS_NAME, possible_roots, project_of};
use brief_shell::{Arguments, Command};
use brief_state::Host;

use super::{Denial, Guard, SPEC_PATH};

/// Each host's, from a project's root and from the host's home.
const HOOK_SETTINGS: [(Host, &[&str], &[&str]); 3] = [
    (
        Host::Codex,
        &[".codex/hooks.json", ".codex/config.toml"],
        &["hooks.json", "config.toml", "plugins"],
    ),
    (
        Host::Claude,
        &[".claude/settings.json", ".claude/settings.local.json"],
        &["settings.json", "plugins"],
    ),
    (
        Host::Copilot,
        &[
            ".github/hooks",
            ".github/brief",
            ".github/copilot/settings.json",
            ".github/copilot/settings.local.json",
        ],
        &["hooks", "installed-plugins", "settings.json"],
    ),
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Own {
    Spec,
    State,
    Hooks,
    Settings,
    Contract,
    Lock,
}

impl Own {
    pub(super) fn denial(self, name: &str) -> Denial {
        let what = match self {
            Own::Spec => "the spec",
            Own::State => "part of brief's state",
            Own::Hooks => "part of the hooks' setup",
            Own::Settings => "one of brief's settings files",
            Own::Contract => "part of a contract that the spec links to",
            Own::Lock => "a contract's lock",
        };
        Denial {
            rule: "own-files",
            reason: format!("`{name}` is {what}, and the work is judged by it"),
            line: None,
            instead: match self {
                Own::Spec => {
                    "You may read it. To change it, propose that in your reply (skill `supervised-work`)."
                }
                _ => "You may read it. If it needs to change, tell the user what and why.",
            },
        }
    }
}

/// Files, and folders that count with all in them. Locks are known by their name instead.
pub(super) fn paths(guard: &Guard<'_>, with_contracts: bool) -> Vec<(PathBuf, Own)> {
    let is_free = guard.charter().is_self_development;
    let mut paths = vec![(guard.site.spec.clone(), Own::Spec)];
    paths.extend(brief_state::home().map(|home| (home, Own::State)));
    paths.extend(brief_state::user_settings_file().map(|file| (file, Own::Settings)));
    for (host, _, names) in HOOK_SETTINGS {
        paths.extend(
            host.home()
                .iter()
                .flat_map(|home| names.iter().map(|name| (home.join(name), Own::Hooks))),
        );
    }
    for root in guard.site.roots() {
        paths.push((root.join(SPEC_PATH), Own::Spec));
        // A host may have been started, and settings are read, above a project that is part of a repository.
        for folder in
            possible_roots(root).filter(|it| !is_free && (it == root || it.join(".git").exists()))
        {
            paths.extend(
                [MANIFEST_NAME, PROJECT_SETTINGS_NAME]
                    .map(|name| (folder.join(name), Own::Settings)),
            );
            paths.extend(
                HOOK_SETTINGS
                    .iter()
                    .flat_map(|it| it.1)
                    .map(|name| (folder.join(name), Own::Hooks)),
            );
        }
    }
    for link in guard.charter().contracts.iter().filter(|_| with_contracts) {
        let contract = guard.db().file(&guard.root().join(&link.path));
        let skills = scope_of(guard.db(), contract).skills.keys();
        let files = skills
            .filter_map(|skill| find_interface(guard.db(), contract, skill))
            .chain([contract]);
        let files =
            files.chain(project_of(guard.db(), contract).manifest_file.filter(|_| !is_free));
        paths.extend(files.map(|file| (file.path(guard.db()).to_owned(), Own::Contract)));
    }
    paths
}

pub(super) fn is_lock(path: &Path) -> bool {
    path.as_os_str().as_encoded_bytes().ends_with(b".brief.lock")
}

/// Denies a command of brief's own that would approve, reset, uninstall or feed the hook.
pub(super) fn judge_command(guard: &Guard<'_>, command: &Command) -> Result<(), Denial> {
    let program = command.program();
    if !matches!(program, "brief" | "brief-hook") {
        return Ok(());
    }
    let arguments = Arguments::read(&command.words[1..], "");

    let is_setup = || !guard.charter().is_self_development;
    let effect = match (program, &arguments.operand_texts()[..]) {
        _ if arguments.has("-h --help -V --version --dry-run") => return Ok(()),
        ("brief-hook", _) | (_, ["hook", ..]) => "feed the hook events",
        (_, ["spec", "approve" | "reject", ..]) => "answer in the user's place",
        (_, ["spec", "check", ..]) if arguments.has("-y --yes") => "answer in the user's place",
        (_, ["state", "reset" | "prune", ..]) => "remove brief's records",
        (_, ["serve", ..]) if arguments.has("--new-run") => "give back a run's spent calls",
        (_, ["verify", ..]) if !arguments.has("--check") => "seal a contract",
        (_, ["uninstall", ..]) => "remove the hooks",
        (_, ["install", ..] | ["config", "init", ..]) if is_setup() => {
            "change the hooks or their settings"
        }
        _ => return Ok(()),
    };
    Err(Denial {
        rule: "own-commands",
        reason: format!("this `{program}` command would {effect}, which is for the user alone"),
        line: None,
        instead: "Ask the user to run it, if it is needed.",
    })
}
