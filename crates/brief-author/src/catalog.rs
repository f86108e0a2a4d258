//! The functions that a contract in some place could call, and what a model is shown of them.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use brief_analysis::relevance::{Profile, Topics, picks};
use brief_analysis::semantic::{find_interface, possible_skills, trees_of};
use brief_analysis::{Diagnostic, check_file, count};
use brief_db::{Db, File};
use brief_syntax::ast::{self, Item};
use brief_syntax::{Node, on_one_line};

/// About 6,000 tokens, which leaves a small local model room to answer.
const MAX_SHOWN_BYTES: usize = 24 << 10;
const MAX_DESCRIPTION_CHARS: usize = 300;

#[derive(Default)]
pub(crate) struct Catalog {
    pub(crate) skills: Vec<Skill>,
    /// In the order of their skills.
    pub(crate) functions: Vec<Function>,
    /// The skills that are left out, since their interfaces have errors.
    pub(crate) broken: Vec<String>,
}

pub(crate) struct Skill {
    pub(crate) name: String,
    pub(crate) effects: Vec<String>,
    /// The declaration of each type, by its name.
    types: HashMap<String, String>,
}

pub(crate) struct Function {
    /// Its place in `skills`.
    pub(crate) skill: usize,
    pub(crate) name: String,
    pub(crate) parameters: Vec<String>,
    pub(crate) profile: Profile,
    /// With its description.
    declaration: String,
}

impl Catalog {
    pub(crate) fn around(db: &dyn Db, contract: File) -> Catalog {
        let mut catalog = Catalog::default();
        for name in possible_skills(db, contract) {
            match find_interface(db, contract, &name) {
                Some(file) if check_file(db, file).iter().any(Diagnostic::is_error) => {
                    catalog.broken.push(name);
                }
                Some(file) => catalog.add(name, trees_of(db, file)),
                None => {}
            }
        }
        catalog
    }

    fn add<'a>(&mut self, name: String, roots: impl Iterator<Item = Node<'a>>) {
        let mut skill = Skill { name, effects: Vec::new(), types: HashMap::new() };
        let inside = |root: Node<'a>| root.all::<ast::Interface<'a>>().map(|it| *it).chain([root]);
        for level in roots.flat_map(inside) {
            for item in level.all::<Item<'a>>() {
                match (item, item.name()) {
                    (Item::Effects(_), _) => {
                        skill.effects.extend(item.names().map(|it| it.text().to_owned()));
                    }
                    (Item::Function(_) | Item::Interface(_), _) | (_, None) => {}
                    (_, Some(name)) => {
                        skill.types.insert(name.text().into(), on_one_line(&item.to_string()));
                    }
                }
            }
            for (function, lines) in level.documented_functions() {
                let Some(name) = function.name().map(|it| it.text()) else { continue };
                let words: String = lines.join(" ").chars().take(MAX_DESCRIPTION_CHARS).collect();
                let comment = if words.is_empty() { words } else { format!("/// {words}\n    ") };
                let parameters = function.params().filter_map(|it| Some(it.name()?.text().into()));
                self.functions.push(Function {
                    skill: self.skills.len(),
                    name: name.into(),
                    parameters: parameters.collect(),
                    profile: Profile::new(&skill.name, name, &lines),
                    declaration: comment + &on_one_line(&function.to_string()),
                });
            }
        }
        self.skills.push(skill);
    }

    /// `Skill.function`
    pub(crate) fn full_name(&self, function: usize) -> String {
        let function = &self.functions[function];
        format!("{}.{}", self.skills[function.skill].name, function.name)
    }

    pub(crate) fn profiles(&self) -> Vec<&Profile> {
        self.functions.iter().map(|function| &function.profile).collect()
    }

    /// Every function, those that `text` names or asks for first, then by the words they share.
    /// With each, whether it has anything to do with the text.
    pub(crate) fn ranked(&self, text: &str) -> Vec<(usize, bool)> {
        let (topics, words) = (Topics::of(text), names_in_text(text).collect::<HashSet<_>>());
        let picked: HashSet<_> =
            picks(text, &self.profiles()).0.iter().map(|it| it.function).collect();
        let merit = |(index, function): (usize, &Function)| {
            let has_skill = words.contains(&*self.skills[function.skill].name);
            let is_wanted = picked.contains(&index) || has_skill && words.contains(&*function.name);
            (Reverse((is_wanted, function.profile.overlap(&topics))), index)
        };
        let mut ranked: Vec<_> = self.functions.iter().enumerate().map(merit).collect();
        ranked.sort_unstable();
        ranked.into_iter().map(|(merit, index)| (index, merit.0 != (false, 0))).collect()
    }

    /// The interfaces, or as much of them as fits, for a model that works on `text`.
    pub(crate) fn excerpt(&self, text: &str) -> String {
        let mut shown: Vec<Vec<&str>> = vec![Vec::new(); self.skills.len()];
        let (mut room, mut left_out) = (MAX_SHOWN_BYTES, 0);
        for (index, _) in self.ranked(text) {
            let function = &self.functions[index];
            let (skill, shown) = (&self.skills[function.skill], &mut shown[function.skill]);
            let new = skill.with_types(&function.declaration, shown);
            let frame = if shown.is_empty() { skill.render(&[]).len() } else { 0 };
            let size = frame + new.iter().map(|line| line.len() + "    \n".len()).sum::<usize>();
            match room.checked_sub(size) {
                Some(left) => {
                    room = left;
                    shown.extend(new);
                }
                None => left_out += 1,
            }
        }
        let interfaces = self.skills.iter().zip(&shown).filter(|(_, shown)| !shown.is_empty());
        let mut excerpt: String = interfaces.map(|(skill, shown)| skill.render(shown)).collect();
        if left_out > 0 {
            let _ = writeln!(excerpt, "// Not shown: {}", count(left_out, "less related function"));
        }
        excerpt
    }
}

impl Skill {
    /// `declaration`, and those of the types that it leads to which are not `shown` yet.
    fn with_types<'a>(&'a self, declaration: &'a str, shown: &[&str]) -> Vec<&'a str> {
        let (mut found, mut next) = (vec![declaration], 0);
        while let Some(&text) = found.get(next) {
            for ty in names_in_text(text).filter_map(|name| self.types.get(name)) {
                if !shown.contains(&&**ty) && !found.contains(&&**ty) {
                    found.push(ty);
                }
            }
            next += 1;
        }
        found
    }

    fn render(&self, declarations: &[&str]) -> String {
        let effects =
            (!self.effects.is_empty()).then(|| format!("effects [{}]", self.effects.join(", ")));
        let lines = effects.as_deref().into_iter().chain(declarations.iter().copied());
        let body: String = lines.flat_map(|line| ["    ", line, "\n"]).collect();
        format!("interface {} {{\n{body}}}\n", self.name)
    }
}

fn names_in_text(text: &str) -> impl Iterator<Item = &str> {
    text.split(|char: char| !char.is_ascii_alphanumeric() && !matches!(char, '_' | '-'))
}
