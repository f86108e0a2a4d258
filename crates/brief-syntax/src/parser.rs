//! The cursor that the grammar drives.
//!
//! After an error the parser is muted until a rule finds a fresh start on a new line. That is what
//! keeps one typo to one diagnostic.

use std::cell::Cell;

use rowan::{TextRange, TextSize};

use crate::builder::{Builder, Mark};
use crate::lexer::{Flaw, Lexeme, lex};
use crate::{Kind, MAX_DEPTH, Parse, SyntaxError};

pub(crate) struct Parser<'a> {
    text: &'a str,
    lexemes: Vec<Lexeme>,
    builder: Builder,
    errors: Vec<SyntaxError>,
    stumbles: Vec<TextSize>,
    state: State,
}

#[derive(Clone, Copy, Default)]
struct State {
    /// The next lexeme that is not trivia.
    current: usize,
    /// The next lexeme to go into the tree; only trivia lies between it and `current`.
    unwritten: usize,
    /// Where the last token that is not trivia ends.
    previous_end: u32,
    depth: u32,
    muted: bool,
    gave_up: bool,
}

thread_local! {
    static BUFFERS: Cell<Option<(Builder, Vec<Lexeme>)>> = const { Cell::new(None) };
}

impl<'a> Parser<'a> {
    pub(crate) fn run(text: &'a str, rule: impl FnOnce(&mut Parser<'a>)) -> Parse {
        let (builder, mut lexemes) = BUFFERS.take().unwrap_or_default();
        lexemes.reserve(text.len() / 3);
        lex(text, &mut lexemes);
        let mark = builder.mark();
        let mut parser = Parser {
            text,
            lexemes,
            builder,
            errors: Vec::new(),
            stumbles: Vec::new(),
            state: State::default(),
        };
        parser.skip_trivia();
        rule(&mut parser);
        parser.write_trivia();
        let green = parser.builder.take(mark, Kind::Source);
        parser.builder.shrink();
        parser.lexemes.clear();
        parser.lexemes.shrink_to(4096);
        BUFFERS.set(Some((parser.builder, parser.lexemes)));
        parser.stumbles.sort_unstable();
        Parse { green, errors: parser.errors, stumbles: parser.stumbles }
    }

    pub(crate) fn current(&self) -> Kind {
        self.lexemes[self.state.current].kind
    }

    pub(crate) fn at(&self, kind: Kind) -> bool {
        self.current() == kind
    }

    pub(crate) fn starts_line(&self) -> bool {
        self.lexemes[self.state.current].starts_line
    }

    /// Whether no trivia stands before the current token.
    pub(crate) fn touches_previous(&self) -> bool {
        self.lexemes[self.state.current].start == self.state.previous_end
    }

    /// The token `n` places on, not counting trivia.
    pub(crate) fn ahead(&self, n: usize) -> Lexeme {
        let rest = self.lexemes[self.state.current..].iter();
        *rest
            .filter(|lexeme| !lexeme.kind.is_trivia())
            .nth(n)
            .unwrap_or(&self.lexemes[self.lexemes.len() - 1])
    }

    pub(crate) fn nth(&self, n: usize) -> Kind {
        self.ahead(n).kind
    }

    pub(crate) fn range(&self) -> TextRange {
        self.range_of(self.state.current)
    }

    pub(crate) fn text(&self) -> &'a str {
        &self.text[self.range()]
    }

    /// Changes with every token that is taken, to tell whether a rule made progress.
    pub(crate) fn position(&self) -> usize {
        self.state.current
    }

    fn range_of(&self, index: usize) -> TextRange {
        let start = self.lexemes[index].start;
        let end = self.lexemes.get(index + 1).map_or(start, |next| next.start);
        TextRange::new(start.into(), end.into())
    }

    pub(crate) fn bump(&mut self) {
        self.bump_as(self.current());
    }

    pub(crate) fn bump_as(&mut self, kind: Kind) {
        let Lexeme { kind: lexed, flaw, .. } = self.lexemes[self.state.current];
        if lexed == Kind::End {
            return;
        }
        self.write_trivia();
        let range = self.range();
        if kind as u8 > Kind::End as u8 && kind == lexed && flaw.is_none() {
            self.builder.fixed_token(kind);
        } else {
            if let Some(flaw) = flaw {
                self.report_flaw(flaw, range);
            }
            self.builder.token(kind, &self.text[range]);
        }
        self.state.previous_end = range.end().into();
        self.state.current += 1;
        self.state.unwritten = self.state.current;
        self.skip_trivia();
    }

    pub(crate) fn eat(&mut self, kind: Kind) -> bool {
        let found = self.at(kind);
        if found {
            self.bump();
        }
        found
    }

    fn skip_trivia(&mut self) {
        while self.current().is_trivia() {
            if let Some(flaw) = self.lexemes[self.state.current].flaw {
                self.report_flaw(flaw, self.range());
            }
            self.state.current += 1;
        }
    }

    #[inline]
    fn write_trivia(&mut self) {
        while self.state.unwritten < self.state.current {
            let index = self.state.unwritten;
            let range = std::ops::Range::<usize>::from(self.range_of(index));
            match self.text.as_bytes()[range.clone()] {
                [b' '] => self.builder.space(),
                _ => self.builder.token(self.lexemes[index].kind, &self.text[range]),
            }
            self.state.unwritten += 1;
        }
    }

    /// Starts a node at the current token. Trivia before it stays outside.
    pub(crate) fn start(&mut self) -> Mark {
        self.write_trivia();
        self.builder.mark()
    }

    pub(crate) fn finish(&mut self, mark: Mark, kind: Kind) {
        self.builder.node(mark, kind);
    }

    /// Counts one more level of the tree. Past the limit, gives up on the rest of the text.
    pub(crate) fn descend(&mut self) -> bool {
        if self.state.depth >= MAX_DEPTH {
            self.state.muted = self.state.gave_up;
            self.error(format!("this is nested more than {MAX_DEPTH} deep"), |error| {
                error.fix = Some("name some of its parts with `let`".into());
            });
            self.state.gave_up = true;
            self.skip_while(|_| true);
            return false;
        }
        self.state.depth += 1;
        true
    }

    /// Runs `rule`, and then forgets the levels that it descended.
    #[inline]
    pub(crate) fn nested(&mut self, rule: impl FnOnce(&mut Self)) {
        let depth = self.state.depth;
        if self.descend() {
            rule(self);
        }
        self.state.depth = depth;
    }

    /// Keeps what `rule` parsed only if it returns true and met no error.
    pub(crate) fn attempt(&mut self, rule: impl FnOnce(&mut Self) -> bool) -> bool {
        let mark = self.start();
        let (state, error_count, stumble_count) =
            (self.state, self.errors.len(), self.stumbles.len());
        self.state.muted = false;
        if (rule(self) && self.errors.len() == error_count) || self.state.gave_up {
            return true;
        }
        self.builder.discard(mark);
        self.errors.truncate(error_count);
        self.stumbles.truncate(stumble_count);
        self.state = state;
        false
    }

    /// Puts tokens in an error node for as long as `more` holds.
    pub(crate) fn skip_while(&mut self, mut more: impl FnMut(&Self) -> bool) {
        if !self.at(Kind::End) && more(self) {
            let mark = self.start();
            self.bump();
            while !self.at(Kind::End) && more(self) {
                self.bump();
            }
            self.finish(mark, Kind::Error);
        }
    }

    /// Takes a misspelt keyword for the one that was meant.
    pub(crate) fn respell(&mut self, keyword: Kind) {
        let word = keyword.text();
        self.error(format!("expected `{word}`, found `{}`", self.text()), |error| {
            error.fix = Some(format!("change it to `{word}`"));
            error.replacement = Some(word);
        });
        // The flaw, which goes unreported now, keeps the token's own spelling in the tree.
        let lexeme = &mut self.lexemes[self.state.current];
        (lexeme.kind, lexeme.flaw) = (keyword, Some(Flaw::Stray));
    }

    /// Lets errors through again, if the current token starts a line.
    pub(crate) fn fresh_start(&mut self) {
        if self.starts_line() && !self.state.gave_up {
            self.state.muted = false;
        }
    }

    /// Reports the current token, unless `detail` names another range.
    #[cold]
    pub(crate) fn error(&mut self, message: String, detail: impl FnOnce(&mut SyntaxError)) {
        let range = self.range();
        let mut error = SyntaxError {
            lexical: false,
            range,
            message,
            fix: None,
            replacement: None,
            opener: None,
        };
        detail(&mut error);
        self.stumbles.push(error.range.end());
        if !std::mem::replace(&mut self.state.muted, true) {
            self.errors.push(error);
        }
    }

    #[cold]
    fn report_flaw(&mut self, flaw: Flaw, range: TextRange) {
        let (message, fix) = flaw.describe(&self.text[range]);
        self.error(message, |error| {
            (error.lexical, error.range, error.fix) = (true, range, fix.map(String::from));
        });
    }

    /// Reports that the current token is not `what` should stand here.
    #[cold]
    pub(crate) fn unexpected(&mut self, what: &str) {
        self.error(self.expected(what), |_| {});
    }

    fn expected(&self, what: &str) -> String {
        match self.current() {
            Kind::String => format!("expected {what}, found a string"),
            _ => format!("expected {what}, found `{:.40}`", self.text()),
        }
    }

    /// Reports that `what` is missing. Where the line just ends, that is the place to show.
    #[cold]
    pub(crate) fn missing(&mut self, what: &str, detail: impl FnOnce(&mut SyntaxError)) {
        let previous_end = TextSize::new(self.state.previous_end);
        // The token that is found instead may lie outside the node that lacks something.
        self.stumbles.push(previous_end);
        if !self.starts_line() {
            return self.error(self.expected(what), detail);
        }
        self.error(format!("expected {what}"), |error| {
            error.range = TextRange::empty(previous_end);
            detail(error);
        });
    }

    pub(crate) fn expect(&mut self, kind: Kind) -> bool {
        self.eat(kind) || {
            let text = kind.text();
            // Another mark in its place is more likely a slip for it than a sign that it is absent.
            let is_slip = !self.starts_line()
                && matches!(
                    (kind, self.current()),
                    (Kind::Equals, Kind::Colon)
                        | (Kind::Dot, Kind::ColonColon)
                        | (Kind::FatArrow, Kind::Arrow)
                );
            let is_absent =
                self.starts_line() || self.current().is_word() || self.current().is_literal();
            self.missing(&format!("`{text}`"), |error| {
                error.fix = (is_slip || is_absent)
                    .then(|| format!("{} `{text}`", if is_slip { "change it to" } else { "add" }));
                error.replacement = is_slip.then_some(text);
            });
            false
        }
    }
}
