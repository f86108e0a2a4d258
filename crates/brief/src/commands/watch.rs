//! `brief watch`.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use brief_db::{Database, Discovery, DiskChange, Watcher};

use super::check::{discover, find};
use crate::cli::CheckOptions;
use crate::render::{print, terminal};

/// A save is several events, and the file may be missing between two of them.
const QUIET: Duration = Duration::from_millis(25);

/// A busy folder must not put the check off for ever.
const LONGEST_WAIT: Duration = Duration::from_millis(250);

pub(super) fn watch(db: &mut Database, paths: &[PathBuf]) -> io::Result<bool> {
    let (sender, changes) = mpsc::channel();
    let mut watcher = Watcher::new(move |change| drop(sender.send(change)))?;
    let mut shown: Option<Vec<PathBuf>> = None;
    loop {
        let discovery = discover_and_watch(db, paths, &mut watcher);
        if shown.as_ref() != Some(&discovery.files) {
            // Checking brings more files in, and they must be watched before the result is shown.
            loop {
                find(db, paths, &discovery, &CheckOptions::default());
                if !watcher.cover(db) {
                    break;
                }
            }
            let findings = find(db, paths, &discovery, &CheckOptions::default());
            if io::stdout().is_terminal() {
                print(|out| out.write_all(b"\x1b[2J\x1b[H"))?;
            }
            terminal::print_diagnostics(db, &findings)?;
            terminal::print_summary(db, &findings)?;
            // Unlike other output this may fail, which ends the watch once no one is reading.
            if writeln!(io::stdout(), "Watching for changes. Press Ctrl-C to stop.").is_err() {
                return Ok(true);
            }
            shown = Some(discovery.files);
        }
        if watcher.apply(db, &next_batch(&changes)?) {
            shown = None;
        }
    }
}

/// A file may appear in a new folder before that is watched, so each new folder means another look.
fn discover_and_watch(db: &Database, paths: &[PathBuf], watcher: &mut Watcher) -> Discovery {
    loop {
        let discovery = discover(db, paths);
        let new =
            discovery.folders.iter().filter(|folder| watcher.watch_folder(&db.real_folder(folder)));
        if new.count() == 0 {
            return discovery;
        }
    }
}

fn next_batch(changes: &Receiver<DiskChange>) -> io::Result<Vec<DiskChange>> {
    let first = changes.recv().map_err(|_| io::Error::other("the file watcher stopped"))?;
    let started = Instant::now();
    let rest = std::iter::from_fn(|| changes.recv_timeout(QUIET).ok());
    let mut batch = vec![first];
    for change in rest {
        batch.push(change);
        if started.elapsed() > LONGEST_WAIT {
            break;
        }
    }
    Ok(batch)
}
