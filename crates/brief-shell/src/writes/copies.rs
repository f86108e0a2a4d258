//! Where `cp`, `mv`, `ln` and their kin put their sources.

use std::path::PathBuf;

use super::call::Call;
use super::table::{Effect, Transfer};
use super::{Leaves, Reach, Writer};
use crate::Word;
use crate::disk::Kind;

impl Writer {
    pub(super) fn transfer(&mut self, how: Transfer, operands: &[Word], call: &Call) {
        let (folder, into) = (call.folder.as_deref(), call.row.setting("into"));
        let (here, target) = (Word::literal("."), call.arguments.value(&into));
        let (sources, destination) = match (target, operands) {
            (Some(target), _) => (operands, target),
            (None, [_]) if how == Transfer::Symlink => (operands, &here),
            (None, [sources @ .., last]) => (sources, last),
            (None, []) => return,
        };
        let is_remote = |word: &Word| {
            call.has_style("remote")
                && word.text.split('/').next().is_some_and(|it| it.contains(':'))
        };
        let is_folder =
            |word: &Word| word.path_from(folder).is_some_and(|it| self.disk.is_folder(&it));
        let kind = destination.path_from(folder).and_then(|it| self.disk.kind(&it));
        let is_onto =
            call.is_set("onto") || (call.is_set("nofollow") && kind != Some(Kind::Folder));
        // `rsync` makes the destination of a folder, and puts the folder in it.
        let is_into = target.is_some()
            || sources.len() > 1
            || (!is_onto && matches!(destination.base_name(), "." | ".."))
            || (call.has_style("slash") && sources.iter().any(is_folder))
            || (!is_onto && is_folder(destination))
            || (destination.text.ends_with('/') && !sources.iter().any(is_folder));
        for source in sources.iter().filter(|_| !is_remote(destination)) {
            let is_contents = call.has_style("slash") && source.text.ends_with('/');
            let name = match source.file_name() {
                _ if is_remote(source) && source.text.contains(['*', '?']) => Word::unknown("?"),
                name if is_remote(source) => {
                    name.slice(name.text.find(':').map_or(0, |at| at + 1)..)
                }
                _ if call.is_set("parents") => source.clone(),
                name => name,
            };
            let is_renamed = !is_into || is_contents || name.text == "..";
            let to = if is_renamed { destination.clone() } else { destination.join(&name) };
            let from = source.path_from(folder).filter(|_| !is_remote(source));
            if let Some(to) = self.locate(&to, folder) {
                if let Some(parent) = to.parent().filter(|_| call.is_set("parents")) {
                    self.make_folders(parent);
                }
                // A source that is not here to look at may be a tree.
                let is_unseen = from.as_ref().is_none_or(|it| self.disk.kind(it).is_none());
                let may_be_tree = self.disk.is_folder(&to)
                    || (how == Transfer::CopyTree && self.disk.kind(&to).is_none());
                if is_unseen && may_be_tree && how != Transfer::Symlink {
                    self.add(to, Reach::Within, Leaves::Same);
                } else if !self.place(how, source, from, to, call) {
                    continue;
                }
            }
            if how == Transfer::Move {
                self.affect(Effect::RemoveTree, source, folder);
            }
        }
    }

    /// Whether the source gets there.
    fn place(
        &mut self,
        how: Transfer,
        source: &Word,
        from: Option<PathBuf>,
        to: PathBuf,
        call: &Call,
    ) -> bool {
        let is_followed = matches!(how, Transfer::Copy | Transfer::Install)
            || source.text.ends_with('/')
            || source.text.ends_with("/.");
        let from = from.map(|path| self.disk.resolve(&path, is_followed).path);
        let kind = match how {
            Transfer::Symlink if source.is_literal => Kind::Link(source.text.clone().into()),
            _ => from.as_ref().and_then(|it| self.disk.kind(it)).unwrap_or(Kind::File),
        };
        let keeps = call.is_set("keep");
        let Some(from) = from.filter(|_| kind == Kind::Folder) else {
            return self.put(how, to, kind, keeps);
        };
        if !matches!(how, Transfer::CopyTree | Transfer::Move) {
            return false;
        }
        let tree = (!call.is_set("filtered")).then(|| self.disk.tree(&from)).flatten();
        self.make_folders(&to);
        if call.is_set("pruned") {
            self.add(to.clone(), Reach::Within, Leaves::Same);
        }
        let Some(tree) = tree else {
            self.add(to, Reach::Within, Leaves::Same);
            return true;
        };
        for (path, kind) in tree {
            self.put(how, to.join(path), kind, keeps);
        }
        true
    }

    fn put(&mut self, how: Transfer, path: PathBuf, kind: Kind, keeps: bool) -> bool {
        let present = self.disk.kind(&path);
        if present == Some(Kind::Folder) || (present.is_some() && (keeps || kind == Kind::Folder)) {
            return false;
        }
        let reach = match (how, &kind) {
            (_, Kind::Folder) => Reach::Folder,
            (Transfer::Copy | Transfer::CopyTree, Kind::File) => Reach::Contents,
            _ => Reach::Name,
        };
        self.add(path, reach, Leaves::New(kind));
        true
    }
}
