//! `match`: its patterns, and whether they cover every case.

use brief_syntax::Token;
use brief_syntax::ast::{self, Expr};
use rustc_hash::FxHashSet;

use super::bindings::Duty;
use super::expressions::{cases_of, common_type};
use super::variants::{Variants, wrong_payload};
use super::{Checker, Known};
use crate::Diagnostic;
use crate::language::scope::Shape;
use crate::language::symbols::Context;
use crate::language::types::Type;
use crate::registry::names::REDUNDANT;
use crate::registry::types::{INCOMPLETE_MATCH, UNKNOWN_VARIANT};
use crate::wording::{clip, list};

impl<'a> Checker<'a, '_> {
    pub(super) fn match_(&mut self, node: ast::Match<'a>, expected: &Type) -> Known<'a> {
        let subject = node.expr().map_or(Known::UNKNOWN, |expr| self.infer(expr, &Type::Unknown));
        let variants = Variants::of(self.scope, &subject.ty);
        let checkpoint = self.bindings.checkpoint();
        let (mut covered, mut results, mut spent) = (FxHashSet::default(), Vec::new(), Vec::new());
        let mut patterns_are_sound = true;
        for arm in node.all::<ast::Arm<'a>>() {
            let (Some(pattern), Some(value)) = (arm.first::<ast::ArmPattern<'a>>(), arm.expr())
            else {
                continue;
            };
            let case = pattern.literal().or(pattern.variant()).map_or("_", Token::text);
            if covered.contains("_") || !covered.insert(case) {
                self.push(Diagnostic::new(
                    &REDUNDANT,
                    pattern.range(),
                    "an earlier arm already matches this",
                ));
            }
            // One wrong subject would make every arm wrong.
            let problem = self.arm_pattern(pattern, &subject, variants.as_ref());
            if let Some(problem) = problem.filter(|_| patterns_are_sound || variants.is_some()) {
                patterns_are_sound = false;
                self.push_unless_condition(problem);
            }
            results.push(self.check(value, expected));
            self.bindings.rewind(&checkpoint, &mut spent);
        }
        self.bindings.redo(spent);
        if patterns_are_sound && !covered.contains("_") {
            self.report_missing_arms(node, &subject.ty, variants.as_ref(), &covered);
        }
        let slot = results.iter().find_map(|result| result.slot);
        let ty = common_type(results.iter().map(|result| &result.ty));
        Known { slot, cases: cases_of(results.into_iter()), ..Known::of(ty) }
    }

    /// Binds the pattern's names, and returns what is wrong with it.
    fn arm_pattern(
        &mut self,
        pattern: ast::ArmPattern<'a>,
        subject: &Known<'a>,
        variants: Option<&Variants<'_>>,
    ) -> Option<Diagnostic> {
        if let Some(literal) = pattern.literal() {
            self.check(Expr::Literal(literal), subject.ty.plain());
            return None;
        }
        let variant = pattern.variant().filter(|variant| variant.text() != "_")?;
        self.note_member(&subject.ty, variant, Context::Arm);
        let payload = variants.and_then(|variants| variants.payload(variant.text()));
        let names: Vec<Token<'a>> =
            pattern.bindings().into_iter().flat_map(|list| list.names()).collect();
        for (index, name) in names.iter().enumerate() {
            let ty = payload
                .as_ref()
                .and_then(|payload| payload.get(index))
                .cloned()
                .unwrap_or(Type::Unknown);
            let is_the_value = names.len() == 1 && variant.text() != "Err";
            let slot = subject
                .slot
                .filter(|_| is_the_value)
                .or_else(|| ty.linearity().map(|_| self.bindings.new_slot(name.range())));
            self.bind(name.text(), *name, Known { slot, ..Known::of(ty) }, Duty::default());
        }
        let foreign_qualifier = pattern.qualifier().filter(|qualifier| match variants {
            Some(Variants::Sealed(named, _)) => named.name != qualifier.text(),
            _ => false,
        });
        match (variants, payload) {
            _ if foreign_qualifier.is_some() => {
                let message =
                    format!("the value is `{}`, not `{}`", subject.ty, foreign_qualifier?.text());
                Some(Diagnostic::new(&UNKNOWN_VARIANT, foreign_qualifier?.range(), message))
            }
            (Some(variants), None) => Some(variants.unknown(&subject.ty, variant)),
            (_, Some(payload)) if pattern.bindings().is_some() && payload.len() != names.len() => {
                Some(wrong_payload(variant, payload.len(), names.len()))
            }
            (None, _) if !matches!(self.scope.shape(&subject.ty), Shape::Unknown) => {
                let message = format!(
                    "the value is `{}`, which has no variant `{}`",
                    clip(&subject.ty.to_string()),
                    variant.text()
                );
                let fix = match variant.text() {
                    "Ok" | "Err" => "match on a `Result`; after `?`, only its success is left",
                    _ => "match it with literals and `_`",
                };
                Some(Diagnostic::new(&UNKNOWN_VARIANT, variant.range(), message).fix(fix))
            }
            _ => None,
        }
    }

    fn report_missing_arms(
        &mut self,
        node: ast::Match<'a>,
        ty: &Type,
        variants: Option<&Variants<'_>>,
        covered: &FxHashSet<&str>,
    ) {
        let cases: Vec<&str> = match (variants, self.scope.shape(ty)) {
            (Some(variants), _) => variants.names().collect(),
            (_, Shape::Builtin(Type::Bool)) => vec!["true", "false"],
            (_, Shape::Unknown) if covered.contains("Ok") => vec!["Ok", "Err"],
            (_, Shape::Unknown) => return,
            _ => vec!["_"],
        };
        let missing: Vec<&str> = cases.into_iter().filter(|case| !covered.contains(case)).collect();
        if missing.is_empty() {
            return;
        }
        let range = node
            .expr()
            .map_or(node.keyword_range(), |subject| node.keyword_range().cover(subject.range()));
        let mut diagnostic = Diagnostic::new(
            &INCOMPLETE_MATCH,
            range,
            format!("this `match` has no arm for {}", list(&missing, "or")),
        );
        // The new arms are laid out like the last one, and are left with a name to fill in.
        if let Some(last) = node.all::<ast::Arm<'a>>().last() {
            let before = node
                .all::<Token<'a>>()
                .filter(|token| token.range().end() == last.range().start())
                .last();
            let gap = before
                .map(Token::text)
                .filter(|gap| gap.contains('\n'))
                .map_or(", ", |gap| &gap[gap.rfind('\n').unwrap_or(0)..]);
            let arms = missing.iter().map(|case| {
                let held = variants
                    .and_then(|variants| variants.payload(case))
                    .map_or(0, |payload| payload.len());
                let bindings = if held == 0 {
                    String::new()
                } else {
                    format!("({})", vec!["_"; held].join(", "))
                };
                format!("{gap}{case}{bindings} => todo")
            });
            diagnostic = diagnostic
                .fix("add the missing arms")
                .insert(last.range().end(), arms.collect::<String>());
        }
        self.push(diagnostic);
    }
}
