//! Tells an editor what names refer to, and what fits at its cursor. A check takes no notes.

use brief_syntax::Token;
use text_size::TextRange;

use super::bindings::Duty;
use super::{Checker, Known};
use crate::language::symbols::{Context, Occurrence, Symbol, SymbolKind, name_range};
use crate::language::types::Type;

impl<'a> Checker<'a, '_> {
    /// `name` is the token's text, or what its string means.
    pub(super) fn bind(
        &mut self,
        name: &'a str,
        token: Token<'a>,
        known: Known<'a>,
        duty: Duty<'a>,
    ) {
        if let Some(notes) = self.report.notes.as_mut().filter(|_| name != "_") {
            notes.binding_types.push((name_range(token), known.ty.clone().bounded()));
            self.note_binding(name, token, token.range());
        }
        self.bindings.bind(name, token.range(), known, duty);
    }

    #[inline]
    pub(super) fn read(&mut self, name: Token<'a>) -> Option<(TextRange, Known<'a>)> {
        let found = self.bindings.read(name.text());
        if let (Some((origin, _)), Some(_)) = (&found, &self.report.notes) {
            self.note_binding(name.text(), name, *origin);
        }
        found
    }

    /// An unbound name has an empty `origin`.
    pub(super) fn note_binding(&mut self, name: &str, token: Token<'a>, origin: TextRange) {
        let Some(notes) = &mut self.report.notes else { return };
        let symbol = Symbol {
            origin: origin.start(),
            ..Symbol::new(SymbolKind::Binding, self.scope.file, &notes.container, name)
        };
        let extent = (origin == token.range()).then_some(origin);
        notes.occurrences.push(Occurrence { range: name_range(token), symbol, extent });
    }

    /// A field or a variant of `ty`.
    pub(super) fn note_member(&mut self, ty: &Type, name: Token<'a>, context: fn(Type) -> Context) {
        if self.report.notes.is_some() {
            self.note(name, Symbol::member(self.scope, ty, &name.value()));
            self.note_cursor(name, |_| context(ty.clone()));
        }
    }

    pub(super) fn note_type_name(&mut self, name: Token<'a>) {
        if self.report.notes.is_some() {
            self.note(name, Symbol::of_type(self.scope, name.text()));
        }
    }

    fn note(&mut self, name: Token<'a>, symbol: Option<Symbol>) {
        if let (Some(notes), Some(symbol)) = (&mut self.report.notes, symbol) {
            notes.occurrences.push(Occurrence { range: name_range(name), symbol, extent: None });
        }
    }

    /// The first context that is found for the cursor's token holds.
    #[inline]
    pub(super) fn note_cursor(&mut self, token: Token<'a>, context: impl FnOnce(&Self) -> Context) {
        let Some(notes) = &self.report.notes else { return };
        if notes.context.is_none()
            && notes.cursor.is_some_and(|cursor| token.range().contains(cursor))
        {
            let context = context(self);
            self.report.notes.get_or_insert_default().context = Some(context);
        }
    }
}
