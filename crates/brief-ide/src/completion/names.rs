//! Skills, types, steps, effects and annotations.

use std::collections::BTreeSet;

use brief_analysis::semantic::{
    BUILTIN_TYPES, SymbolKind, find_task, import_edit, possible_skills, skill_home,
};
use brief_analysis::tasks_of;
use brief_db::project_of;
use brief_markdown::writing::prose;
use brief_syntax::{Kind, ast};

use super::{Completer, Completion, CompletionKind};
use crate::keywords::Position;
use crate::syntax::usable_skills;

impl Completer<'_> {
    /// The skills whose interface an import would find.
    fn skills_on_disk(&self) -> Vec<String> {
        let mut names = possible_skills(self.db, self.file);
        names.extend(self.scope.module.inline_skills.keys().map(ToString::to_string));
        names.into_iter().filter(|name| skill_home(self.db, self.scope, name).is_some()).collect()
    }

    fn not_imported(&self) -> Vec<String> {
        self.skills_on_disk()
            .into_iter()
            .filter(|name| !self.scope.skills.contains_key(name.as_str()))
            .collect()
    }

    pub(super) fn skills_to_import(&mut self) {
        self.items.extend(
            self.not_imported().into_iter().map(|name| Completion::symbol(SymbolKind::Skill, name)),
        );
    }

    pub(super) fn skills_to_forbid(&mut self) {
        let used = self.path.nearest(Kind::Task).and_then(|task| task.first::<ast::Uses<'_>>());
        let is_used =
            |name: &String| used.is_some_and(|uses| uses.names().any(|used| used.text() == name));
        self.items.extend(
            self.skills_on_disk()
                .into_iter()
                .filter(|name| !is_used(name))
                .map(|name| Completion::symbol(SymbolKind::Skill, name)),
        );
    }

    /// In `uses` or a group. A skill that is not imported yet brings its import along.
    pub(super) fn skills_to_use(&mut self) {
        let imported = self
            .scope
            .skills
            .keys()
            .map(|name| Completion::symbol(SymbolKind::Skill, name.as_str()));
        let groups = self.scope.module.groups.iter().map(|(name, members)| {
            Completion::symbol(SymbolKind::Group, name.as_str()).detail(members.join(", "))
        });
        let others = self.not_imported().into_iter().map(|name| Completion {
            edits: vec![import_edit(self.db, self.file, &name)],
            ..Completion::symbol(SymbolKind::Skill, &name).detail("adds its import")
        });
        self.items = imported.chain(groups).chain(others).collect();
        self.drop_listed();
    }

    /// Those that may be called here, each followed by `suffix`.
    pub(super) fn skills(&mut self, suffix: &str) {
        let skills = usable_skills(self.scope, self.path.nearest(Kind::Task));
        self.items.extend(skills.iter().map(|name| {
            Completion::symbol(SymbolKind::Skill, name).snippet(format!("{name}{suffix}"))
        }));
    }

    pub(super) fn effects(&mut self) {
        let skills = usable_skills(self.scope, self.path.nearest(Kind::Task));
        let labels: BTreeSet<_> = skills
            .iter()
            .filter_map(|name| self.scope.skills.get(name.as_str()))
            .flat_map(|skill| skill.effects())
            .collect();
        self.items.extend(
            labels.into_iter().map(|label| Completion::new(CompletionKind::Value, label.as_str())),
        );
        self.drop_listed();
    }

    pub(super) fn own_steps(&mut self) {
        let steps =
            self.path.nearest(Kind::Task).into_iter().flat_map(|task| task.all::<ast::Step<'_>>());
        self.items
            .extend(steps.filter_map(|step| {
                Some(Completion::symbol(SymbolKind::Step, step.name()?.text()))
            }));
        self.drop_listed();
    }

    /// After `run`.
    pub(super) fn runnable(&mut self) {
        match self.path.parent().name().filter(|task| task.range() != self.path.token.range()) {
            Some(task) => {
                let steps = find_task(self.db, self.file, task.text())
                    .into_iter()
                    .flat_map(|(_, task)| &task.steps);
                self.items
                    .extend(steps.map(|name| Completion::symbol(SymbolKind::Step, name.as_str())));
            }
            None => self.items.extend(tasks_of(self.db, self.file).map(|task| {
                Completion::symbol(SymbolKind::Task, task.name.as_str())
                    .documentation(prose(task.goal.as_deref().unwrap_or_default()))
            })),
        }
    }

    pub(super) fn types(&mut self) {
        let generics =
            self.path.nodes.iter().flat_map(|node| node.generics()).map(|name| name.text());
        let declared = self
            .scope
            .modules()
            .flat_map(|(_, module)| module.types.keys().chain(module.undefined_types.keys()));
        let declared: BTreeSet<&str> = generics.chain(declared.map(|name| name.as_str())).collect();
        for name in BUILTIN_TYPES
            .into_iter()
            .filter(|name| !declared.contains(name))
            .chain(declared.iter().copied())
        {
            let arguments = match name {
                _ if self.is_followed_by(&['<']) => "",
                "List" | "Array" | "Option" | "Result" => "<${1:String}>",
                "Map" => "<${1:String}, ${2:String}>",
                _ => "",
            };
            self.items.push(
                Completion::symbol(SymbolKind::Type, name).snippet(format!("{name}{arguments}")),
            );
        }
    }

    pub(super) fn annotations(&mut self) {
        let position = Position::of_annotation(self.path.kind_above(1));
        self.keywords(&[position]);
        let manifest = project_of(self.db, self.file)
            .manifest(self.db)
            .filter(|_| position == Position::OnType);
        for name in manifest.into_iter().flat_map(|manifest| manifest.verified_annotations()) {
            if !self.items.iter().any(|item| item.label == name) {
                self.items.push(
                    Completion::new(CompletionKind::Keyword, name)
                        .detail("has a verifier in brief.toml"),
                );
            }
        }
    }

    /// Leaves out what the list around the cursor has already.
    fn drop_listed(&mut self) {
        let list = self.path.parent();
        self.items.retain(|item| !list.names().any(|name| name.text() == item.label));
    }
}
