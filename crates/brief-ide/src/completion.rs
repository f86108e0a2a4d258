//! What may be typed at the cursor.
//!
//! The text is parsed with a stand-in name at the cursor. The node that the name lands in says what
//! kind of thing belongs there, and the checker says of which type.

mod calls;
mod names;
mod values;

use brief_analysis::Edit;
use brief_analysis::semantic::{Context, Draft, Scope, SymbolKind, scope_of};
use brief_db::{Db, File, FileKind};
use brief_syntax::{Element, Kind, Node, Token};
use text_size::{TextRange, TextSize};

use crate::keywords::{KEYWORDS, Position};
use crate::syntax::{Path, STAND_IN, draft_at, word_at};
use crate::{Language, language, markdown};

#[derive(Debug, Default)]
pub struct Completions {
    /// The text that an accepted item replaces. It holds the cursor, and lies in one line.
    pub range: TextRange,
    /// The likeliest first.
    pub items: Vec<Completion>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Completion {
    pub label: String,
    pub kind: CompletionKind,
    /// In the snippet syntax of TextMate.
    pub snippet: String,
    pub detail: String,
    /// Markdown.
    pub documentation: String,
    /// Elsewhere in the file, such as an import.
    pub edits: Vec<Edit>,
    /// A function that the task's own rules keep it from calling.
    pub is_refused: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompletionKind {
    Keyword,
    Value,
    Symbol(SymbolKind),
}

impl Completion {
    /// Inserts its label.
    pub(crate) fn new(kind: CompletionKind, label: impl Into<String>) -> Completion {
        let label = label.into();
        Completion {
            snippet: escape(&label),
            label,
            kind,
            detail: String::new(),
            documentation: String::new(),
            edits: Vec::new(),
            is_refused: false,
        }
    }

    pub(crate) fn symbol(kind: SymbolKind, label: impl Into<String>) -> Completion {
        Completion::new(CompletionKind::Symbol(kind), label)
    }

    pub(crate) fn snippet(self, snippet: impl Into<String>) -> Completion {
        Completion { snippet: snippet.into(), ..self }
    }

    pub(crate) fn detail(self, detail: impl Into<String>) -> Completion {
        Completion { detail: detail.into(), ..self }
    }

    pub(crate) fn documentation(self, documentation: impl Into<String>) -> Completion {
        Completion { documentation: documentation.into(), ..self }
    }

    /// What accepting each placeholder as it is would leave, for an editor without snippets.
    pub fn plain_text(&self) -> String {
        let (mut text, mut chars) = (String::new(), self.snippet.chars().peekable());
        let (mut in_placeholder, mut in_choice, mut past_first) = (false, false, false);
        while let Some(char) = chars.next() {
            match char {
                '\\' => text.extend(chars.next().filter(|_| !past_first)),
                '$' => {
                    in_placeholder = chars.next_if_eq(&'{').is_some();
                    while chars.next_if(char::is_ascii_digit).is_some() {}
                    in_choice = in_placeholder && chars.next() == Some('|');
                }
                ',' | '|' if in_choice => past_first = true,
                '}' if in_placeholder => {
                    (in_placeholder, in_choice, past_first) = (false, false, false)
                }
                _ if past_first => {}
                _ => text.push(char),
            }
        }
        text
    }

    /// Whether the cursor ends up where there is more to choose from.
    pub fn leads_on(&self) -> bool {
        let first_stop = self
            .snippet
            .find("$1")
            .or(self.snippet.find("$0").filter(|_| !self.snippet.contains("${")));
        self.snippet.ends_with('.') || (first_stop.is_some() && !self.snippet.starts_with("goal"))
    }
}

/// Keeps `text` literal in a snippet.
pub(crate) fn escape(text: &str) -> String {
    text.replace('\\', "\\\\").replace('$', "\\$").replace('}', "\\}")
}

/// Only a spec needs `project`, since its entries name other files.
pub fn complete(db: &dyn Db, file: File, offset: TextSize, project: &[File]) -> Completions {
    match language(db, file) {
        Language::Brief => complete_source(db, file, offset).unwrap_or_default(),
        Language::Markdown => markdown::complete(db, file, offset, project).unwrap_or_default(),
        Language::Toml => Completions::default(),
    }
}

fn complete_source(db: &dyn Db, file: File, offset: TextSize) -> Option<Completions> {
    let (draft, cursor) = draft_at(db, file, offset, "");
    let path = Path::in_tree(draft.root(), cursor)?;
    let text = file.text(db);
    let mut range = word_at(text, offset);
    let is_string = path.token.kind() == Kind::String;
    if is_string {
        let inside =
            path.token.text().strip_prefix('"').filter(|inside| !inside.contains(['\n', '\r']))?;
        // An unclosed string runs to the end of the line, which is not all ours to replace.
        let end = inside
            .strip_suffix('"')
            .map(|_| path.token.range().end() - TextSize::of(STAND_IN) - TextSize::of('"'));
        range = TextRange::new(
            path.token.range().start() + TextSize::of('"'),
            end.unwrap_or(range.end()),
        );
    }
    let rest = &text[range.end().into()..];
    let mut completer = Completer {
        db,
        file,
        scope: scope_of(db, file),
        draft: &draft,
        path,
        offset,
        rest,
        items: Vec::new(),
    };
    match completer.path.token.kind() {
        Kind::String => completer.string(),
        Kind::NameExpr => completer.expression(),
        Kind::Name => completer.name(),
        _ => return None,
    }
    let mut items = completer.items;
    if is_string && !rest.starts_with('"') {
        items.iter_mut().for_each(|item| item.snippet.push('"'));
    }
    Some(Completions { range, items }).filter(|_| range.contains_inclusive(offset))
}

struct Completer<'a> {
    db: &'a dyn Db,
    file: File,
    scope: &'a Scope,
    draft: &'a Draft,
    path: Path<'a>,
    offset: TextSize,
    /// The file after the text that is replaced.
    rest: &'a str,
    items: Vec<Completion>,
}

impl Completer<'_> {
    fn name(&mut self) {
        let (parent, previous) = (self.path.parent(), self.path.previous_kind());
        let names_before =
            self.path.before_in(parent).filter(|child| child.kind() == Kind::Name).count();
        match (parent.kind(), names_before) {
            (Kind::Error, _) => self.unparsed(),
            (Kind::Annotation, _) => self.annotations(),
            (Kind::Type, _) => self.types(),
            (Kind::Task, 1) => self.items.push(Completion::symbol(SymbolKind::Type, "TaskBrief")),
            (Kind::Uses, _) | (Kind::Group, 1..) => self.skills_to_use(),
            (Kind::Effect, 0) | (Kind::Mock, 0) => self.skills(""),
            (Kind::Effects, _) => self.effects(),
            (Kind::Parallel | Kind::Fallback | Kind::Retry, _) => self.own_steps(),
            (Kind::Run, _) => self.runnable(),
            (Kind::Perform | Kind::Pattern | Kind::MockFunction, _) => {
                self.call_target(names_before)
            }
            (Kind::PatternArg, _) => self.pattern_parameters(),
            (Kind::AssertResult, _) if previous == Some(Kind::IsKw) => {
                self.items.extend(
                    ["Ok", "Err"].map(|name| Completion::symbol(SymbolKind::Variant, name)),
                );
            }
            (Kind::NamedArg, _) if self.path.kind_above(1) == Some(Kind::ArgList) => {
                self.named_arguments("")
            }
            (Kind::FieldAccess | Kind::NamedArg, _) => self.members(self.draft.context(self.db)),
            (Kind::ArmPattern, _) => {
                self.members(self.draft.context(self.db).or_else(|| self.context_with(" => 0")))
            }
            _ => {}
        }
    }

    /// The stand-in is where a keyword belongs, so the parser could make nothing of it.
    fn unparsed(&mut self) {
        let [.., holder, junk] = self.path.nodes[..] else { return };
        let before = &self.file.text(self.db)[..self.path.token.range().start().into()];
        // `{ name }` is no record yet.
        if before.trim_end().ends_with(['{', ','])
            && self.path.nearest(Kind::Step).or(self.path.nearest(Kind::Test)).is_some()
            && holder.kind() != Kind::Mock
        {
            return self.members(self.context_with(": 0"));
        }
        // Only the first word of a line starts something.
        let starts_line = before.trim_end_matches([' ', '\t']).ends_with(['\n', '\r']);
        if self.path.before_in(junk).next().is_some() && !starts_line {
            return;
        }
        let is_open = self.path.before_in(holder).any(|child| child.kind() == Kind::LeftBrace);
        let in_interface = self.file.kind(self.db) == Some(FileKind::Interface);
        match holder.kind() {
            Kind::Source | Kind::Error if in_interface => {
                self.keywords(&[Position::InterfaceTop, Position::TypeDeclaration])
            }
            Kind::Source | Kind::Error => {
                self.keywords(&[Position::ContractTop, Position::TypeDeclaration])
            }
            Kind::Interface => self.keywords(&[Position::Signatures, Position::TypeDeclaration]),
            Kind::Effect | Kind::Protocol => self.keywords(&[Position::Signatures]),
            Kind::Task if !is_open => self.keywords(&[Position::Header]),
            Kind::Task => {
                self.keywords(&[Position::Member]);
                let single = [Kind::Goal, Kind::Effects, Kind::Extras, Kind::Provides];
                let present = holder.all::<Node<'_>>().filter(|it| single.contains(&it.kind()));
                for member in present.filter_map(|it| it.first::<Token<'_>>()) {
                    self.items.retain(|item| item.label != member.text());
                }
            }
            Kind::Needs => self.keywords(&[Position::Needs]),
            Kind::Forbids => {
                self.keywords(&[Position::Forbids]);
                self.forbiddable(|name| format!("func \"{name}\""));
            }
            Kind::Import | Kind::Entry => {
                let prefix =
                    if holder.kind() == Kind::Import && holder.token(Kind::SkillKw).is_none() {
                        "skill "
                    } else {
                        ""
                    };
                self.names_in_quotes(holder);
                for item in &mut self.items {
                    item.snippet = format!("{prefix}\"{}\"", item.snippet);
                    item.label.insert_str(0, prefix);
                }
            }
            Kind::Mock => self.mocks("fn "),
            Kind::Record => self.members(self.context_with(": 0")),
            Kind::Pattern => self.pattern_values(false),
            _ => {}
        }
    }

    /// What the string of an import or of a `forbids` entry may hold.
    fn names_in_quotes(&mut self, node: Node<'_>) {
        match node.children().next().map(Element::kind) {
            Some(Kind::ImportKw) => self.skills_to_import(),
            Some(Kind::SkillKw) => self.skills_to_forbid(),
            Some(Kind::FuncKw) => self.forbiddable(str::to_owned),
            _ => {}
        }
    }

    fn string(&mut self) {
        match self.path.parent().kind() {
            Kind::Import | Kind::Entry => self.names_in_quotes(self.path.parent()),
            Kind::PatternArg => self.pattern_values(true),
            _ => {
                if let Some(Context::Value { expected, .. }) = self.draft.context(self.db) {
                    self.listed_values(&expected, true);
                }
            }
        }
    }

    /// Where a name alone does not parse, what the checker says once it is followed by `suffix`.
    fn context_with(&self, suffix: &str) -> Option<Context> {
        draft_at(self.db, self.file, self.offset, suffix).0.context(self.db)
    }

    fn keywords(&mut self, positions: &[Position]) {
        for &position in positions {
            let keywords = KEYWORDS.iter().filter(|keyword| keyword.position == position);
            self.items.extend(keywords.map(|it| {
                Completion::new(CompletionKind::Keyword, it.label)
                    .snippet(it.snippet)
                    .documentation(it.documentation)
            }));
        }
    }

    /// Whether the line goes on with this, so that an item need not add it.
    fn is_followed_by(&self, marks: &[char]) -> bool {
        self.rest.trim_start_matches([' ', '\t']).starts_with(marks)
    }
}
