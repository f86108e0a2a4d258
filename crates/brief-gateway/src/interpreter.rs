//! Runs steps and tests. Each call passes the same `Enforcer` as an agent's.

mod calls;
mod expressions;
mod held;
mod inputs;
mod program;
mod steps;
mod tests;

use std::cell::RefCell;

use brief_analysis::Diagnostic;
use brief_analysis::registry::runtime::{FAILED_STEP, REFUSED_CALL};
use brief_analysis::runtime::{Refused, task_named};
use brief_analysis::semantic::Scope;
use brief_db::{Db, File};
use brief_policy::{Fields, Value};
use brief_syntax::{TextRange, ast};
use rustc_hash::{FxHashMap, FxHashSet};

use smol_str::SmolStr;

use self::held::Held;
pub use self::inputs::{Inputs, missing_inputs, read_inputs};
pub use self::program::Program;
pub use self::tests::{Test, tests_of};
use crate::Enforcer;

type Names = FxHashMap<String, Held>;

/// What one run, or one test, keeps track of.
struct Machine<'a> {
    scope: &'a Scope,
    /// One for each task.
    enforcers: &'a [Enforcer],
    is_live: bool,
    /// Is given a line for each step and each call.
    show: Option<&'a dyn Fn(&str)>,
    mocks: RefCell<FxHashMap<(&'a str, &'a str), ast::MockFunction<'a>>>,
    /// The calls that passed the gate.
    performed: RefCell<Vec<(&'a str, &'a str, Fields<'static>)>>,
    /// How the last call ended.
    result: RefCell<Option<Held>>,
    /// The `@once` calls that have been made, by where they are written.
    spent: RefCell<FxHashSet<TextRange>>,
    /// The tasks that have made a call in this run.
    begun: RefCell<FxHashSet<SmolStr>>,
    /// Each failure that became a value, until something looks at it.
    unheeded: RefCell<Vec<Option<Halt>>>,
}

/// The names and the rules under which an expression is evaluated.
struct Frame<'f> {
    outer: &'f Names,
    own: Names,
    /// A call must pass one of these.
    gates: &'f [Enforcer],
    place: Place,
    /// Whether a call here is marked `@once`.
    is_once: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Step,
    /// What cannot be worked out is unknown, since a condition may only be meant for the agent.
    Condition,
    /// A call's failure or refusal is a value, for an assertion to look at.
    Test,
    Mock,
}

impl<'f> Frame<'f> {
    fn new(outer: &'f Names, gates: &'f [Enforcer], place: Place) -> Frame<'f> {
        Frame { outer, own: Names::default(), gates, place, is_once: false }
    }

    fn get(&self, name: &str) -> Option<&Held> {
        self.own.get(name).or_else(|| self.outer.get(name))
    }
}

/// Why a step or a test cannot go on.
#[derive(Clone)]
struct Halt {
    cause: Cause,
    diagnostic: Box<Diagnostic>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Cause {
    /// A call failed. As after a `post` that did not hold, another try may go better.
    Failure,
    Postcondition,
    Precondition,
    Refusal,
    /// The contract asks for something that cannot be done.
    Fault,
}

impl Halt {
    fn new(cause: Cause, range: TextRange, message: String) -> Halt {
        Halt { cause, diagnostic: Box::new(Diagnostic::new(&FAILED_STEP, range, message)) }
    }

    fn fault(range: TextRange, message: String, fix: &'static str) -> Halt {
        Halt {
            cause: Cause::Fault,
            diagnostic: Box::new(Diagnostic::new(&FAILED_STEP, range, message).fix(fix)),
        }
    }

    fn refusal(range: TextRange, target: &str, why: &Refused) -> Halt {
        let diagnostic = Diagnostic::new(
            &REFUSED_CALL,
            range,
            format!("the contract refuses `{target}`: {why}"),
        );
        let rule = why.range.filter(|&rule| rule != range);
        let diagnostic =
            rule.into_iter().fold(diagnostic, |it, rule| it.label(rule, "because of this"));
        Halt { cause: Cause::Refusal, diagnostic: Box::new(diagnostic) }
    }
}

impl<'a> Machine<'a> {
    fn new(
        enforcers: &'a [Enforcer],
        is_live: bool,
        show: Option<&'a dyn Fn(&str)>,
    ) -> Machine<'a> {
        let (mocks, performed, result, spent, begun, unheeded) = Default::default();
        Machine {
            scope: &enforcers[0].gate.scope,
            enforcers,
            is_live,
            show,
            mocks,
            performed,
            result,
            spent,
            begun,
            unheeded,
        }
    }

    fn show(&self, line: impl FnOnce() -> String) {
        if let Some(show) = self.show {
            show(&line());
        }
    }

    /// Notes how a call or a run ended, if it failed with `halt`.
    fn conclude(&self, mut result: Held, halt: Option<Halt>) -> Held {
        if halt.is_some() {
            result.origin = Some(self.unheeded.borrow().len());
            self.unheeded.borrow_mut().push(halt);
        }
        self.result.replace(Some(result.clone()));
        result
    }

    fn heed(&self, held: &Held) -> Option<Halt> {
        self.unheeded.borrow_mut()[held.origin?].take()
    }

    /// A value for a message: on one line, short, and without secrets.
    fn quote(&self, value: &Value<'_>) -> String {
        let mut json = serde_json::json!(value);
        self.enforcers[0].servers.secrets.mask_value(&mut json);
        let text = json.to_string().replace("\"…\"", "…");
        let end = text.floor_char_boundary(120);
        if end < text.len() { format!("{}…", &text[..end]) } else { text }
    }
}

pub struct Completion {
    /// What the task `provides`, as a record; without that, the result of its last call.
    pub output: Option<Value<'static>>,
    pub calls: usize,
    /// How many calls failed with nothing looking at them.
    pub ignored_failures: usize,
}

/// Runs the enforcer's task against its real servers.
pub async fn run(
    db: &dyn Db,
    file: File,
    enforcer: &Enforcer,
    inputs: Inputs,
    show: &dyn Fn(&str),
) -> Result<Completion, Box<Diagnostic>> {
    let program = Program::new(db, file, std::slice::from_ref(enforcer));
    let machine = Machine::new(program.enforcers, true, Some(show));
    let (mut names, task) = (inputs.0, program.task(&enforcer.gate.task));
    if let Some(task) = task {
        machine.run_task(task, None, &mut names).await.map_err(|halt| halt.diagnostic)?;
    }
    let output = match task.and_then(|task| task.node.first::<ast::Provides<'_>>()) {
        Some(block) => Some(machine.provided(block, &names).map_err(|halt| halt.diagnostic)?),
        None => machine.result.take().and_then(Held::success).map(|held| held.value),
    };
    let (calls, ignored_failures) =
        (machine.performed.borrow().len(), machine.unheeded.borrow().iter().flatten().count());
    Ok(Completion { output, calls, ignored_failures })
}
