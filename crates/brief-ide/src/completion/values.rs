//! Expressions: bindings, literals, fields and variants.

use brief_analysis::semantic::{
    Context, Shape, SymbolKind, Type, Variants, element_type, source_of,
};
use brief_policy::{Constraint, Value};
use brief_syntax::{Kind, ast};

use super::{Completer, Completion, CompletionKind};
use crate::keywords::Position;

impl Completer<'_> {
    pub(super) fn expression(&mut self) {
        let parent = self.path.parent();
        if self.path.kind_above(1) == Some(Kind::Annotation) {
            return;
        }
        let is_statement = parent.kind() == Kind::ExprStatement;
        if is_statement {
            let place = if self.path.kind_above(1) == Some(Kind::Test) {
                Position::Test
            } else {
                Position::Step
            };
            self.keywords(&[Position::Expression, Position::Statement, place]);
            return self.whole_calls("perform ");
        }
        if parent.kind() == Kind::Assert {
            self.keywords(&[Position::Assertion]);
        }
        let Some(Context::Value { expected, bindings }) = self.draft.context(self.db) else {
            return;
        };
        self.listed_values(&expected, false);
        self.variants(&expected, "");
        // Those that fit come first, but one that does not may have a field that does.
        let (fitting, others): (Vec<_>, Vec<_>) = bindings
            .iter()
            .filter(|(name, _)| brief_syntax::is_name(name))
            .partition(|(_, ty)| self.scope.fits(ty, &expected));
        let item = |(name, ty): &(_, Type)| {
            Completion::symbol(SymbolKind::Binding, format!("{name}")).detail(ty.to_string())
        };
        self.items.extend(fitting.into_iter().map(item));
        if parent.kind() == Kind::ArgList {
            self.named_arguments(": ");
        }
        self.items.extend(others.into_iter().map(item));
        self.keywords(&[Position::Expression]);
        if matches!(parent.kind(), Kind::Let | Kind::Arm) {
            self.whole_calls("perform ");
        }
    }

    /// The values of an `@enum`, or of `Bool`.
    pub(super) fn listed_values(&mut self, ty: &Type, in_string: bool) {
        let element = element_type(self.scope, ty);
        let listed = ty.constraints().iter().chain(element.constraints()).find_map(|constraint| {
            match constraint {
                Constraint::OneOf(values) => Some(&values[..]),
                _ => None,
            }
        });
        let booleans = [Value::Bool(true), Value::Bool(false)];
        let is_bool = matches!(self.scope.shape(element), Shape::Builtin(Type::Bool));
        for source in
            listed.or(is_bool.then_some(&booleans)).unwrap_or_default().iter().map(source_of)
        {
            let inside = source.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
            let text = if in_string { inside } else { Some(source.as_str()) };
            self.items.extend(text.map(|text| Completion::new(CompletionKind::Value, text)));
        }
    }

    /// Each followed by `suffix`.
    fn variants(&mut self, ty: &Type, suffix: &str) {
        let ty = if suffix.is_empty() { element_type(self.scope, ty) } else { ty };
        let Some(variants) = Variants::of(self.scope, ty) else { return };
        for name in variants.names() {
            let payload = variants.payload(name).unwrap_or_default();
            let word = if name == "Err" { "error" } else { "value" };
            let names = (1..=payload.len()).map(|n| {
                if n == 1 { format!("${{1:{word}}}") } else { format!("${{{n}:{word}{n}}}") }
            });
            let held = if payload.is_empty() || self.is_followed_by(&['(']) {
                String::new()
            } else {
                format!("({})", names.collect::<Vec<_>>().join(", "))
            };
            let types: Vec<String> = payload.iter().map(Type::to_string).collect();
            let detail = if types.is_empty() {
                ty.to_string()
            } else {
                format!("{ty}, holding {}", types.join(", "))
            };
            let suffix = if self.is_followed_by(&['=', '(']) { "" } else { suffix };
            self.items.push(
                Completion::symbol(SymbolKind::Variant, name)
                    .snippet(format!("{name}{held}{suffix}"))
                    .detail(detail),
            );
        }
    }

    pub(super) fn members(&mut self, context: Option<Context>) {
        match context {
            Some(Context::Variant(ty)) => self.variants(&ty, ""),
            Some(Context::Field(ty)) => self.fields(&ty, ""),
            Some(Context::Key(ty)) => {
                self.fields(
                    element_type(self.scope, &ty),
                    if self.is_followed_by(&[':', '=']) { "" } else { ": " },
                );
                let given = self
                    .path
                    .nearest(Kind::Record)
                    .into_iter()
                    .flat_map(|record| record.all::<ast::NamedArg<'_>>());
                for name in given.filter_map(|field| field.name()) {
                    self.items.retain(|item| item.label != name.text());
                }
            }
            Some(Context::Arm(ty)) => {
                self.variants(&ty, " => $0");
                let arrow = if self.is_followed_by(&['=']) { "" } else { " => $0" };
                let is_bool = matches!(self.scope.shape(&ty), Shape::Builtin(Type::Bool));
                for case in if is_bool { &["true", "false", "_"][..] } else { &["_"] } {
                    self.items.push(
                        Completion::new(CompletionKind::Value, *case)
                            .snippet(format!("{case}{arrow}")),
                    );
                }
                let arms = self
                    .path
                    .nearest(Kind::Match)
                    .into_iter()
                    .flat_map(|node| node.all::<ast::Arm<'_>>());
                for pattern in arms.filter_map(|arm| arm.first::<ast::ArmPattern<'_>>()) {
                    self.items.retain(|item| {
                        pattern
                            .literal()
                            .or(pattern.variant())
                            .is_none_or(|case| case.text() != item.label)
                    });
                }
            }
            _ => {}
        }
    }

    fn fields(&mut self, ty: &Type, suffix: &str) {
        for name in
            self.scope.field_names(ty).into_iter().filter(|name| brief_syntax::is_name(name))
        {
            let detail =
                self.scope.field_type(ty, name).map(|ty| ty.annotated()).unwrap_or_default();
            self.items.push(
                Completion::symbol(SymbolKind::Field, name)
                    .snippet(format!("{name}{suffix}"))
                    .detail(detail),
            );
        }
        if suffix.is_empty()
            && matches!(self.scope.shape(ty), Shape::Builtin(Type::String | Type::List(_)))
        {
            self.items.push(Completion::symbol(SymbolKind::Field, "length").detail("Int"));
        }
    }
}
