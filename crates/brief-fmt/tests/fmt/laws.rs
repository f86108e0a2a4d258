//! What formatting may never change. None of this shares code with the formatter's own guards.

use std::path::Path;

use brief_analysis::markdown::{FieldValue, Wanted, validate};
use brief_db::Database;
use brief_fmt::{Language, format};
use brief_markdown::block::Blocks;
use brief_markdown::{Document, Outline};
use brief_syntax::{Dialect, Element, Kind, Node, parse};

pub(crate) fn hold_with_every_line_end(text: &str, language: Language) {
    let text = text.replace("\r\n", "\n");
    let formatted = hold(&text, language);
    for end in ["\r\n", "\r"].into_iter().filter(|_| text.contains('\n')) {
        let expected = formatted.as_ref().map(|it| it.replace('\n', end));
        assert_eq!(hold(&text.replace('\n', end), language), expected);
    }
}

/// Returns the formatted text.
pub(crate) fn hold(text: &str, language: Language) -> Option<String> {
    let formatted = format(text, language);
    let dialect = match language {
        Language::Contract => Some(Dialect::Contract),
        Language::Interface => Some(Dialect::Interface),
        Language::Markdown => None,
    };
    match (dialect, &formatted) {
        (Some(dialect), _) => {
            assert_eq!(formatted.as_ref().and_then(|it| tree(it, dialect)), tree(text, dialect));
            assert_eq!(formatted.is_some(), parse(text, dialect).errors.is_empty());
        }
        (None, Some(formatted)) => {
            assert_eq!(outside_blocks(formatted), outside_blocks(text));
            assert_eq!(letters(formatted), letters(text));
            assert_eq!(verdict(formatted), verdict(text), "{text}\nbecame\n{formatted}");
        }
        (None, None) => assert!(Document::parse(text).too_deep().is_some()),
    }
    let formatted = formatted?;
    assert_eq!(format(&formatted, language).unwrap(), formatted, "a second pass changed\n{text}");
    Some(formatted)
}

/// The shape of the tree; and its tokens and comments in order. Neither has separators.
fn tree(text: &str, dialect: Dialect) -> Option<(String, Vec<String>)> {
    fn walk(node: Node<'_>, shape: &mut String, tokens: &mut Vec<String>) {
        for child in node.children() {
            match (child, child.kind()) {
                (_, Kind::Whitespace | Kind::Comma | Kind::Semicolon) => {}
                (Element::Token(token), Kind::Comment) => {
                    tokens.push(token.text().trim_end().into())
                }
                (Element::Token(token), kind) => {
                    *shape += &format!("{kind:?} ");
                    tokens.push(token.text().into());
                }
                (Element::Node(prose), Kind::Prose) => tokens.push(prose.to_string()),
                (Element::Node(node), kind) => {
                    *shape += &format!("{kind:?}(");
                    walk(node, shape, tokens);
                    shape.push(')');
                }
            }
        }
    }
    let parsed = parse(text, dialect);
    let mut tree = (String::new(), Vec::new());
    walk(parsed.root(), &mut tree.0, &mut tree.1);
    parsed.errors.is_empty().then_some(tree)
}

fn outside_blocks(text: &str) -> Vec<&str> {
    let body = text.trim_start_matches('\u{feff}');
    let outline = Outline::new(&Document::parse(body), body);
    let (mut pieces, mut start) = (vec![&text[..text.len() - body.len()]], 0);
    for block in Blocks::read(&outline).blocks {
        if let Some(closer) = block.closer {
            pieces.push(&body[start..block.opener.range().start().into()]);
            start = closer.range().end().into();
        }
    }
    pieces.push(&body[start..]);
    pieces
}

/// All but case, spacing and markup.
fn letters(text: &str) -> String {
    let is_markup = |char: char| char.is_whitespace() || "*_`\\#-+•:：.。".contains(char);
    text.replace(is_markup, "").to_lowercase()
}

/// What `brief validate` reads and finds. A proof is compared exactly only after its last tag.
fn verdict(text: &str) -> impl PartialEq + std::fmt::Debug + use<> {
    let mut db = Database::new(Path::new(env!("CARGO_MANIFEST_DIR")));
    let file = db.set_buffer(Path::new("reply.md"), text.trim_start_matches('\u{feff}').to_owned());
    let validation = validate(&db, file, Wanted::Auto(None));
    let item = |name: &str, item: &str| {
        let pieces = item.split_inclusive(']').map(|piece| {
            if piece.ends_with(']') {
                letters(piece)
            } else {
                piece.trim_start_matches(['*', '_', '`']).into()
            }
        });
        if name.ends_with("roof") { pieces.collect() } else { item.to_owned() }
    };
    let data = validation.data.iter().map(|(name, value)| match value {
        FieldValue::Text(text) => format!("{name}: {:?}", item(name, text)),
        FieldValue::List(items) => {
            format!("{name}: {:?}", items.iter().map(|it| item(name, it)).collect::<Vec<_>>())
        }
    });
    let mut codes: Vec<_> = validation.diagnostics.iter().map(|it| it.rule.code).collect();
    codes.sort_unstable();
    (validation.kind, data.collect::<Vec<_>>(), codes)
}
