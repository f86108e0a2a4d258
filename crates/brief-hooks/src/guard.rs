//! The guard: before each tool call in a supervised project, it denies what it can prove that the spec forbids.
//!
//! What it cannot see through passes, and `breach` finds that afterwards.

mod audit;
mod baseline;
mod blame;
pub(crate) mod breach;
mod contract;
mod own;
mod remote;
mod site;
mod survey;
mod watch;
mod writes;

use std::cell::OnceCell;
use std::path::Path;
use std::sync::Arc;

use brief_analysis::markdown::Charter;
pub use brief_analysis::markdown::SPEC_PATH;
use brief_db::{Content, Database};
use brief_shell::{Reach, Script, Write};
use brief_state::SessionFolder;

pub(crate) use self::audit::record;
pub use self::remote::Operation;
pub(crate) use self::site::Site;
pub(crate) use self::watch::Watch;
use crate::event::{Action, Tool};
use crate::supervisor::Steward;

const MAX_FOLDERS: usize = 64;

/// Why a call may not be made.
#[derive(Debug)]
pub struct Denial {
    /// A name for programs and logs, such as `protected-scope`.
    pub rule: &'static str,
    /// What the call would do, and what forbids that.
    pub reason: String,
    /// In the spec, if a line of it decides.
    pub line: Option<u32>,
    pub instead: &'static str,
}

impl Denial {
    pub(crate) fn is_of_a_write(&self) -> bool {
        matches!(self.rule, "protected-scope" | "allowed-scope" | "own-files")
    }

    /// Without the advice.
    pub(crate) fn cause(&self) -> String {
        let place = self.line.map(|line| format!(" ({SPEC_PATH}:{line})"));
        format!("{}{}", self.reason, place.unwrap_or_default())
    }
}

impl std::fmt::Display for Denial {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "[{}] {}. {}", self.rule, self.cause(), self.instead)
    }
}

/// What a call would do, as far as that can be told.
pub struct Reading {
    pub writes: Vec<Write>,
    pub operations: Vec<Operation>,
}

impl Reading {
    pub fn of(script: &Script) -> Reading {
        Reading { writes: script.writes(), operations: remote::of_script(script) }
    }

    pub(crate) fn of_call(action: &Action, script: &Script, folder: &Path) -> Reading {
        let named = match action {
            Action::Edit(paths) => paths.iter().map(|path| (&**path, Reach::Contents)).collect(),
            Action::Other(tool) if tool.github_function().is_none() => files_of(tool),
            _ => Vec::new(),
        };
        let named = named.into_iter().map(|(path, reach)| Write { path: folder.join(path), reach });
        Reading {
            writes: named.chain(script.writes()).collect(),
            operations: operations(action, script),
        }
    }
}

/// What a call does to remote repositories.
pub(crate) fn operations(action: &Action, script: &Script) -> Vec<Operation> {
    let mut operations = remote::of_script(script);
    operations.extend(action.tool().and_then(remote::of_tool));
    operations
}

pub struct Guard<'a> {
    site: Site,
    session: Option<&'a SessionFolder>,
    /// Only for contracts: to make one takes as long as all the rest of a decision.
    db: OnceCell<Database>,
    /// Most calls only read, and are judged without the spec.
    charter: OnceCell<Charter>,
    watch: OnceCell<Option<Watch>>,
    /// The call only reaches into its project from elsewhere.
    is_for_writes_alone: bool,
}

impl<'a> Guard<'a> {
    /// One for each project that has a say: that of the session's turn, which a `cd` does not leave; that of the
    /// folder; and that of each written path.
    pub fn all(
        folder: &Path,
        reading: &Reading,
        session: Option<&'a SessionFolder>,
    ) -> Vec<Guard<'a>> {
        let of_turn = session.and_then(Watch::read).map(|watch| {
            let guard = Guard::at(watch.site(), session);
            Guard { watch: Some(watch).into(), ..guard }
        });
        let mut guards = Vec::from_iter(of_turn);
        let parents = reading.writes.iter().filter_map(|it| it.path.parent());
        let mut folders: Vec<&Path> = [folder].into_iter().chain(parents).collect();
        folders.dedup();
        for site in folders.into_iter().take(MAX_FOLDERS).filter_map(Site::around) {
            if !guards
                .iter()
                .any(|it| it.root() == site.root || it.site.roots().contains(&site.root))
            {
                let is_for_writes_alone = !folder.starts_with(&site.root);
                guards.push(Guard { is_for_writes_alone, ..Guard::at(site, None) });
            }
        }
        guards
    }

    pub(crate) fn is_of_the_turn(&self) -> bool {
        self.watch().is_some()
    }

    fn at(site: Site, session: Option<&'a SessionFolder>) -> Guard<'a> {
        Guard {
            db: OnceCell::new(),
            site,
            session,
            charter: OnceCell::new(),
            watch: OnceCell::new(),
            is_for_writes_alone: false,
        }
    }

    pub fn root(&self) -> &Path {
        &self.site.root
    }

    pub(crate) fn steward(&self) -> std::io::Result<Steward> {
        Steward::of(&self.site)
    }

    fn charter(&self) -> &Charter {
        self.charter.get_or_init(|| Charter::read(&text_at(&self.spec_in_force())))
    }

    fn db(&self) -> &Database {
        self.db.get_or_init(|| Database::new(self.root()))
    }

    fn watch(&self) -> Option<&Watch> {
        self.watch.get_or_init(|| Watch::read(self.session?)).as_ref()
    }

    pub fn judge_script(&self, script: &Script, reading: &Reading) -> Result<(), Denial> {
        writes::judge(self, &reading.writes)?;
        self.judge_acts(None, script, &reading.operations)
    }

    /// All that a call does apart from its writes.
    pub(crate) fn judge_acts(
        &self,
        tool: Option<&Tool>,
        script: &Script,
        operations: &[Operation],
    ) -> Result<(), Denial> {
        if self.is_for_writes_alone {
            return Ok(());
        }
        script.commands.iter().try_for_each(|command| own::judge_command(self, command))?;
        operations.iter().try_for_each(|it| remote::judge(self, it))?;
        let mut of_commands = operations.iter().filter(|_| !script.commands.is_empty());
        of_commands.try_for_each(|it| contract::judge_spelling(self, it))?;
        tool.map_or(Ok(()), |tool| contract::judge_call(self, tool))
    }

    /// `is_cut` tells that the event passed the limit.
    pub(crate) fn judge(
        &self,
        action: &Action,
        script: &Script,
        reading: &Reading,
        is_cut: bool,
    ) -> Result<(), Denial> {
        if is_cut && !matches!(action, Action::Read | Action::Poll) {
            return Err(Denial {
                rule: "too-large",
                reason: "this call is over 1 MiB, nests too deep or holds too large a number, so the guard cannot read all of it".into(),
                line: None,
                instead: "Split it into smaller calls.",
            });
        }
        writes::judge(self, &reading.writes)?;
        self.judge_acts(action.tool(), script, &reading.operations)
    }
}

/// Empty where there is no text to read.
pub(crate) fn text_at(path: &Path) -> Arc<String> {
    match brief_db::read_file(path) {
        Content::Text(text) | Content::Garbled(text) => text,
        _ => Arc::default(),
    }
}

/// What the tools of the reference filesystem server write, and those of others that have their names.
fn files_of(tool: &Tool) -> Vec<(&Path, Reach)> {
    let keys: &[_] = match tool.function() {
        Some("write_file" | "edit_file") => &[("path", Reach::Contents)],
        Some("create_directory") => &[("path", Reach::Folder)],
        Some("move_file") => &[("source", Reach::All), ("destination", Reach::Name)],
        _ => &[],
    };
    keys.iter()
        .filter_map(|&(key, reach)| Some((Path::new(tool.input[key].as_str()?), reach)))
        .collect()
}
