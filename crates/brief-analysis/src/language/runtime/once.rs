//! How often a task may call a function that is marked `@once`.

use std::collections::BTreeMap;

use brief_syntax::{Kind, Node, ast};
use smol_str::SmolStr;
use text_size::TextRange;

use crate::language::annotations::linearity;

use crate::language::types::Linearity;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    /// One for each call in the steps. A server cannot tell them apart, so those without `@once`
    /// count too.
    pub calls: usize,
    /// The first call that is marked. `None` if only the interface marks the function.
    pub range: Option<TextRange>,
}

pub(super) type Budgets = BTreeMap<(SmolStr, SmolStr), Budget>;

/// Whether a statement or an expression carries `@once`.
pub fn is_once(node: Node<'_>) -> bool {
    node.annotations().any(|annotation| linearity(annotation) == Some(Linearity::Once))
}

/// The calls in the steps, by skill and function, whether or not they have a limit.
pub(super) fn budgets(task: ast::Task<'_>) -> Budgets {
    let mut budgets = Budgets::new();
    task.all::<ast::Step<'_>>().for_each(|step| count(*step, false, &mut budgets));
    budgets
}

fn count(node: Node<'_>, is_marked: bool, budgets: &mut Budgets) {
    let mut is_marked = is_marked || is_once(node);
    if node.kind() == Kind::Perform
        && let Some((skill, function, _)) = ast::Perform(node).parts()
    {
        let range = is_marked.then(|| skill.range().cover(function.range()));
        let key = (skill.text().into(), function.text().into());
        merge(budgets, key, Budget { calls: 1, range }, usize::saturating_add);
        // The mark is about this call, and not those that give it its arguments.
        is_marked = false;
    }
    let mut heaviest_arm = Budgets::new();
    for child in node.all::<Node<'_>>() {
        if child.kind() != Kind::Arm {
            count(child, is_marked, budgets);
        } else {
            let mut arm = Budgets::new();
            count(child, is_marked, &mut arm);
            arm.into_iter().for_each(|(key, it)| merge(&mut heaviest_arm, key, it, usize::max));
        }
    }
    heaviest_arm.into_iter().for_each(|(key, it)| merge(budgets, key, it, usize::saturating_add));
}

fn merge(
    budgets: &mut Budgets,
    key: (SmolStr, SmolStr),
    more: Budget,
    combine: fn(usize, usize) -> usize,
) {
    let budget = budgets.entry(key).or_insert(Budget { calls: 0, range: None });
    *budget =
        Budget { calls: combine(budget.calls, more.calls), range: budget.range.or(more.range) };
}
