//! Runs a task's steps in order, as `retry`, `fallback` and `parallel` arrange them.

use std::time::Duration;

use brief_analysis::runtime::{is_once, type_of};
use brief_policy::Value;
use brief_syntax::ast::{self, Statement};
use brief_syntax::{Element, Node, Token, on_one_line};
use futures_util::future::join_all;

use super::held::{Way, Wrap};
use super::program::Task;
use super::{Cause, Frame, Halt, Machine, Names, Place};
use crate::Enforcer;
use crate::binding::json_type;

const FIRST_PAUSE: Duration = Duration::from_millis(100);

impl<'a> Machine<'a> {
    /// Runs all steps, or `only` one. `names` gains the bindings of each that succeeds.
    pub(super) async fn run_task(
        &self,
        task: &Task<'a>,
        only: Option<&str>,
        names: &mut Names,
    ) -> Result<(), Halt> {
        let gates = std::slice::from_ref(task.enforcer);
        if let Some(step) = only {
            let bound = self.take_turn(task.step(step).as_slice(), names, gates).await?;
            names.extend(bound);
            return Ok(());
        }
        for stage in task.stages() {
            let turns = stage.iter().map(|turn| self.take_turn(&turn.alternatives, names, gates));
            // A call that is under way is never abandoned because another has failed.
            for bound in join_all(turns).await {
                names.extend(bound?);
            }
        }
        Ok(())
    }

    async fn take_turn(
        &self,
        alternatives: &[(ast::Step<'a>, u64)],
        names: &Names,
        gates: &[Enforcer],
    ) -> Result<Names, Halt> {
        let mut outcome = Ok(Names::default());
        for (index, &(step, retries)) in alternatives.iter().enumerate() {
            for attempt in 0..=retries {
                let remark = match (attempt, index) {
                    (0, 0) => String::new(),
                    (0, _) => ", as a fallback".into(),
                    _ => format!(", retry {attempt} of {retries}"),
                };
                if attempt > 0 && self.is_live {
                    tokio::time::sleep(FIRST_PAUSE * (1 << (attempt - 1).min(5))).await;
                }
                // A long run of mocks must not keep a signal from being seen.
                tokio::task::coop::consume_budget().await;
                self.show(|| format!("step {}{remark}", step.name_text()));
                outcome = self.step(step, Frame::new(names, gates, Place::Step)).await;
                match outcome.as_ref().map_err(|halt| halt.cause) {
                    Ok(_) | Err(Cause::Fault) => return outcome,
                    // Another try could only be refused, which would hide why this one failed.
                    _ if self
                        .spent
                        .borrow()
                        .iter()
                        .any(|&call| step.range().contains_range(call)) =>
                    {
                        break;
                    }
                    Err(Cause::Failure | Cause::Postcondition) => {}
                    Err(Cause::Precondition | Cause::Refusal) => break,
                }
            }
        }
        outcome
    }

    /// Wherever they are written, `pre` comes before the statements and `post` after them.
    async fn step(&self, step: ast::Step<'a>, mut frame: Frame<'_>) -> Result<Names, Halt> {
        for block in step.all::<ast::Pre<'a>>() {
            self.conditions(&mut frame, *block, Cause::Precondition).await?;
        }
        for statement in
            step.all().filter(|it| !matches!(it, Statement::Pre(_) | Statement::Post(_)))
        {
            self.statement(&mut frame, statement).await?;
        }
        for block in step.all::<ast::Post<'a>>() {
            self.conditions(&mut frame, *block, Cause::Postcondition).await?;
        }
        Ok(frame.own)
    }

    async fn conditions(
        &self,
        frame: &mut Frame<'_>,
        block: Node<'a>,
        cause: Cause,
    ) -> Result<(), Halt> {
        frame.place = Place::Condition;
        for child in block.children() {
            let expr = ast::View::cast(child);
            let text = match child {
                Element::Node(node) => on_one_line(&node.to_string()),
                Element::Token(token) if expr.is_some() => on_one_line(token.text()),
                Element::Token(_) => continue,
            };
            match self.truth(frame, expr).await? {
                Some(true) => {}
                Some(false) => {
                    return Err(Halt::new(
                        cause,
                        child.range(),
                        "this condition does not hold".into(),
                    ));
                }
                None => self.show(|| format!("  not evaluated: {text}")),
            }
        }
        frame.place = Place::Step;
        Ok(())
    }

    /// A `let`, or an expression by itself.
    pub(super) async fn statement(
        &self,
        frame: &mut Frame<'_>,
        statement: Statement<'a>,
    ) -> Result<(), Halt> {
        frame.is_once = is_once(*statement);
        let mut held = self.inner(frame, *statement).await?;
        frame.is_once = false;
        if statement.ty().is_some() && held.wrap != Wrap::Err {
            held = held.conform(self.scope, &type_of(self.scope, *statement), Way::In);
        }
        let name = statement.name().map(Token::text).filter(|name| *name != "_");
        frame.own.extend(name.map(|name| (name.into(), held)));
        Ok(())
    }

    /// An output that no step binds is null: it is the agent's to produce.
    pub(super) fn provided(
        &self,
        block: ast::Provides<'a>,
        names: &Names,
    ) -> Result<Value<'static>, Halt> {
        let output = |field: ast::Field<'a>| {
            let held = names.get(field.name_text()).cloned().unwrap_or(Value::Null.into());
            let (ty, range) = (type_of(self.scope, *field), field.range());
            let held = self.unwrap(held, range)?.conform(self.scope, &ty, Way::Out);
            self.require_exact(&held.value, range)?;
            let (kind, wanted) = (held.value.kind(), json_type(self.scope, &ty));
            if wanted.is_some_and(|it| {
                ![it, "null"].contains(&kind) && (it, kind) != ("number", "integer")
            }) {
                let message = format!("{} is not `{ty}`", self.quote(&held.value));
                return Err(Halt::fault(range, message, "provide it as the type that it has"));
            }
            Ok((field.name_text().to_owned().into(), held.value))
        };
        block.all().map(output).collect::<Result<_, _>>().map(Value::Record)
    }
}
