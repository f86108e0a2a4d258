//! The interface before it is formatted, and the way from it back to its source.

use std::fmt::Write;

use brief_analysis::Diagnostic;
use brief_analysis::registry::files::SYNTAX;
use brief_markdown::Slice;
use brief_syntax::{TextRange, TextSize, comment};

use super::listing::{Declaration, Sort};

pub(super) struct Draft<'t> {
    pub(super) text: String,
    /// Where the code of each declaration stands in `text`, and how the source has it.
    origins: Vec<(TextRange, &'t str)>,
}

impl<'t> Draft<'t> {
    pub(super) fn new(
        name: &str,
        source_line: &str,
        declarations: &[Declaration<'t>],
    ) -> Draft<'t> {
        let text = format!(
            "// Written by `brief skillgen`. Change the source, not this file.\n{source_line}"
        );
        let mut draft = Draft { text, origins: Vec::new() };
        let of = |sort| declarations.iter().filter(move |it| it.sort == sort);
        let needs_version =
            |it: &Declaration<'_>| it.code.starts_with("opaque") || it.code.starts_with("sealed");
        match of(Sort::Version).next() {
            Some(version) => draft.add("", version),
            None if of(Sort::Type).any(needs_version) => draft.text += "// abi_version: \"1.0\"\n",
            None => {}
        }
        // The formatter need not check its work on a text that it leaves as it is.
        for effects in of(Sort::Effects) {
            draft.text.push('\n');
            draft.add("", effects);
        }
        let _ = writeln!(draft.text, "\ninterface {name} {{");
        let is_spaced = declarations.iter().any(|it| !it.description.is_empty());
        let mut gap = None;
        for declaration in of(Sort::Type).chain(of(Sort::Function)) {
            draft.text.extend(gap);
            draft.add("    ", declaration);
            gap = (is_spaced || declaration.sort == Sort::Type).then_some('\n');
        }
        draft.text += "}\n";
        draft
    }

    fn add(&mut self, indent: &str, declaration: &Declaration<'t>) {
        for line in comment("///", &declaration.description).split_inclusive('\n') {
            self.text.extend([indent, line]);
        }
        self.text += indent;
        let range = TextRange::at(TextSize::of(&self.text), TextSize::of(&*declaration.code));
        self.origins.push((range, declaration.source));
        self.text.extend([&*declaration.code, "\n"]);
    }

    /// The same diagnostic, about the text that the declarations were read from.
    pub(super) fn in_source(&self, mut diagnostic: Diagnostic, source: &'t str) -> Diagnostic {
        let locate = |range: TextRange| {
            let next = self.origins.partition_point(|(code, _)| code.start() <= range.start());
            let (code, origin) = self.origins[next.saturating_sub(1)];
            // The code may have gained a `fn`, but its end is as it was written.
            let gained = usize::from(code.len()).saturating_sub(origin.len()).min("fn ".len());
            let gained = if origin.starts_with("fn") { 0 } else { gained };
            let within = |offset: TextSize| {
                origin.floor_char_boundary(
                    usize::from(offset).saturating_sub(usize::from(code.start()) + gained),
                )
            };
            Slice::whole(source).part(&origin[within(range.start())..within(range.end())]).range()
        };
        diagnostic.range = locate(diagnostic.range);
        diagnostic.labels.iter_mut().for_each(|label| label.range = locate(label.range));
        diagnostic.edits.clear();
        // The source has no block in which the next function would be due.
        diagnostic.message =
            diagnostic.message.replace("expected `fn`", "expected the end of the signature");
        if diagnostic.fix == SYNTAX.fix && diagnostic.labels.is_empty() {
            diagnostic.fix =
                "write a signature as `fn name(a: Type) -> Type`, with ` - ` before any prose"
                    .into();
        }
        diagnostic
    }
}
