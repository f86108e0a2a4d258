//! The names in scope, what must be done with each, and which linear values are spent.

use brief_policy::Value;
use brief_syntax::ast;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;
use text_size::TextRange;

use super::{Known, unhandled_result};
use crate::Diagnostic;
use crate::language::types::{Linearity, Type};
use crate::registry::names::{LINEAR_REUSED, LINEAR_UNUSED};
use crate::registry::policy::UNUSED_RESULT;

#[derive(Default)]
pub(super) struct Bindings<'a> {
    all: Vec<Binding<'a>>,
    visible: FxHashMap<&'a str, u32>,
    linear: Vec<LinearValue>,
    /// The linear values from here on were made in the current step.
    first_of_step: usize,
    /// In order, so that the arm of a `match` can be undone.
    spent: Vec<Slot>,
}

struct Binding<'a> {
    name: &'a str,
    range: TextRange,
    known: Known<'a>,
    duty: Duty<'a>,
    shadows: Option<u32>,
}

/// What is still owed for the result of a call.
#[derive(Clone, Copy, Default)]
pub(super) struct Duty<'a> {
    pub(super) should_use: bool,
    pub(super) must_consume: bool,
    /// A call that can fail, whose result nothing has examined.
    pub(super) unhandled: Option<ast::Perform<'a>>,
}

/// One linear value. Every name for it, and the payload that a `match` takes from it, shares this.
#[derive(Clone, Copy)]
pub(super) struct Slot(u32);

struct LinearValue {
    origin: TextRange,
    /// What its interface says, if that is why it is linear.
    declared: Option<Linearity>,
    spent_at: Option<TextRange>,
}

/// Where the names and the spent values stood before an arm.
pub(super) struct Checkpoint {
    bindings: usize,
    spent: usize,
}

impl<'a> Bindings<'a> {
    pub(super) fn bind(
        &mut self,
        name: &'a str,
        range: TextRange,
        mut known: Known<'a>,
        mut duty: Duty<'a>,
    ) {
        if matches!(known.value, Value::List(_) | Value::Record(_)) {
            known.value = Value::Unknown;
        }
        known.ty = known.ty.bounded();
        if name.starts_with('_') {
            (duty.should_use, duty.must_consume) = (false, false);
        }
        let shadows = self.visible.insert(name, self.all.len() as u32);
        self.all.push(Binding { name, range, known, duty, shadows });
    }

    /// Counts as a use, and as looking at whether the value is a failure.
    pub(super) fn read(&mut self, name: &str) -> Option<(TextRange, Known<'a>)> {
        let binding = &mut self.all[*self.visible.get(name)? as usize];
        binding.duty = Duty::default();
        Some((binding.range, binding.known.clone()))
    }

    pub(super) fn contains(&self, name: &str) -> bool {
        self.visible.contains_key(name)
    }

    /// The latest first.
    pub(super) fn recent_names(&self) -> impl Iterator<Item = &'a str> {
        self.all.iter().rev().take(24).map(|binding| binding.name)
    }

    /// Each visible name with its type, the latest first.
    pub(super) fn in_scope(&self) -> Vec<(SmolStr, Type)> {
        let latest = self
            .all
            .iter()
            .enumerate()
            .rev()
            .filter(|&(index, it)| self.visible.get(it.name) == Some(&(index as u32)));
        latest.map(|(_, binding)| (binding.name.into(), binding.known.ty.clone())).collect()
    }

    pub(super) fn start_step(&mut self) {
        self.first_of_step = self.linear.len();
    }

    pub(super) fn new_slot(&mut self, origin: TextRange) -> Slot {
        self.declared_slot(origin, None)
    }

    pub(super) fn declared_slot(&mut self, origin: TextRange, declared: Option<Linearity>) -> Slot {
        self.linear.push(LinearValue { origin, declared, spent_at: None });
        Slot(self.linear.len() as u32 - 1)
    }

    pub(super) fn declared_linearity(&self, slot: Slot) -> Option<Linearity> {
        self.linear[slot.0 as usize].declared
    }

    /// Passes a linear value on at `range`, in a step that `retry` may run again.
    pub(super) fn spend(
        &mut self,
        slot: Slot,
        range: TextRange,
        retry: Option<TextRange>,
    ) -> Option<Diagnostic> {
        let value = &mut self.linear[slot.0 as usize];
        let diagnostic = match (value.spent_at, retry) {
            (Some(first), _) => {
                let diagnostic = Diagnostic::new(
                    &LINEAR_REUSED,
                    range,
                    "this linear value has already been passed on",
                );
                return Some(
                    diagnostic
                        .label(first, "first passed here")
                        .label(value.origin, "linear from here"),
                );
            }
            (None, Some(retry)) if (slot.0 as usize) < self.first_of_step => Some(
                Diagnostic::new(
                    &LINEAR_REUSED,
                    range,
                    "a retry would pass this linear value again",
                )
                .label(retry, "this may run the step again")
                .fix("get the value in the same step, or do not retry the step"),
            ),
            _ => None,
        };
        value.spent_at = Some(range);
        self.spent.push(slot);
        diagnostic
    }

    pub(super) fn checkpoint(&self) -> Checkpoint {
        Checkpoint { bindings: self.all.len(), spent: self.spent.len() }
    }

    /// Drops the names bound since the checkpoint, and moves what was spent since to `undone`.
    pub(super) fn rewind(&mut self, checkpoint: &Checkpoint, undone: &mut Vec<(Slot, TextRange)>) {
        for binding in self.all.drain(checkpoint.bindings..).rev() {
            match binding.shadows {
                Some(index) => self.visible.insert(binding.name, index),
                None => self.visible.remove(binding.name),
            };
        }
        for slot in self.spent.drain(checkpoint.spent..) {
            undone.extend(self.linear[slot.0 as usize].spent_at.take().map(|range| (slot, range)));
        }
    }

    /// After a `match`, whatever any arm spent is spent.
    pub(super) fn redo(&mut self, undone: Vec<(Slot, TextRange)>) {
        for (slot, range) in undone {
            self.spend(slot, range, None);
        }
    }

    pub(super) fn report_unmet_duties(&self, diagnostics: &mut Vec<Diagnostic>) {
        for &Binding { name, range, duty, .. } in &self.all {
            if duty.must_consume {
                diagnostics.push(Diagnostic::new(
                    &LINEAR_UNUSED,
                    range,
                    format!("`{name}` is a `@once` result, and is never used"),
                ));
            } else if duty.should_use {
                diagnostics.push(
                    Diagnostic::new(&UNUSED_RESULT, range, format!("`{name}` is never used"))
                        .replace(range, "_"),
                );
            }
            diagnostics.extend(duty.unhandled.map(unhandled_result));
        }
    }
}
