//! Byte ranges and paths to the protocol's positions and URIs, and back.

use std::path::PathBuf;

use brief_analysis::registry::{files, names, policy};
use brief_analysis::{Diagnostic, Edit, Rule};
use brief_db::{ColumnUnit, Db, File, Lines, lines_of};
use text_size::{TextRange, TextSize};
use tower_lsp_server::ls_types::{self as lsp, Uri};

pub(crate) fn path_of(uri: &Uri) -> Option<PathBuf> {
    let is_file = uri.scheme().as_str().eq_ignore_ascii_case("file");
    uri.to_file_path().filter(|_| is_file).map(|path| path.into_owned())
}

#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub(crate) text: &'a str,
    pub(crate) lines: &'a Lines,
    pub(crate) unit: ColumnUnit,
}

/// Editors fade the text of these.
static UNNECESSARY: [&Rule; 4] =
    [&names::UNUSED_OPAQUE_TYPE, &names::UNUSED_SKILL, &names::REDUNDANT, &policy::SHADOWED_ALLOW];

impl<'a> Source<'a> {
    pub(crate) fn of(db: &'a dyn Db, file: File, unit: ColumnUnit) -> Source<'a> {
        Source { text: file.text(db), lines: lines_of(db, file), unit }
    }

    pub(crate) fn position(self, offset: TextSize) -> lsp::Position {
        let position = self.lines.position(self.text, offset, self.unit);
        lsp::Position::new(position.line, position.column)
    }

    pub(crate) fn range(self, range: TextRange) -> lsp::Range {
        lsp::Range::new(self.position(range.start()), self.position(range.end()))
    }

    pub(crate) fn offset(self, position: lsp::Position) -> TextSize {
        self.lines.offset(
            self.text,
            brief_db::Position { line: position.line, column: position.character },
            self.unit,
        )
    }

    pub(crate) fn text_range(self, range: lsp::Range) -> TextRange {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        TextRange::new(start.min(end), start.max(end))
    }

    pub(crate) fn edit(self, edit: &Edit) -> lsp::TextEdit {
        lsp::TextEdit::new(self.range(edit.range), edit.text.clone())
    }

    pub(crate) fn diagnostic(self, uri: &Uri, diagnostic: &Diagnostic) -> lsp::Diagnostic {
        let related = |range, message: String| lsp::DiagnosticRelatedInformation {
            location: lsp::Location::new(uri.clone(), self.range(range)),
            message,
        };
        let labels =
            diagnostic.labels.iter().map(|label| related(label.range, label.message.to_string()));
        // "Correct the syntax" would only be noise beside the message.
        let fix = (diagnostic.fix != files::SYNTAX.fix)
            .then(|| related(diagnostic.range, format!("fix: {}", diagnostic.fix)));
        lsp::Diagnostic {
            range: self.range(diagnostic.range),
            severity: Some(if diagnostic.is_error() {
                lsp::DiagnosticSeverity::ERROR
            } else {
                lsp::DiagnosticSeverity::WARNING
            }),
            code: Some(lsp::NumberOrString::String(diagnostic.rule.code.into())),
            source: Some("brief".into()),
            message: diagnostic.message.clone(),
            related_information: Some(labels.chain(fix).collect()),
            tags: UNNECESSARY
                .contains(&diagnostic.rule)
                .then(|| vec![lsp::DiagnosticTag::UNNECESSARY]),
            ..lsp::Diagnostic::default()
        }
    }
}
