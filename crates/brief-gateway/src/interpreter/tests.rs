//! `test` blocks: mocks, runs and assertions.

use brief_analysis::Diagnostic;
use brief_analysis::registry::runtime::FAILED_ASSERTION;
use brief_analysis::runtime::{arguments_of, pattern_of};
use brief_analysis::semantic::trees_of;
use brief_db::{Db, File};
use brief_policy::{Call, Test as Demand};
use brief_syntax::ast::{self, Expr, Item, Statement};
use brief_syntax::{Kind, Node, TextRange, Token};

use super::expressions::holds;
use super::held::{Held, Wrap};
use super::{Cause, Frame, Halt, Machine, Names, Place, Program, inputs};

pub struct Test<'db> {
    pub title: String,
    node: ast::Test<'db>,
    /// The task that it stands in.
    task: Option<ast::Task<'db>>,
}

/// In the order of the text.
pub fn tests_of(db: &dyn Db, file: File) -> Vec<Test<'_>> {
    let mut found = Vec::new();
    for item in trees_of(db, file).flat_map(|root| root.all::<Item<'_>>()) {
        match item {
            Item::Test(node) => found.push((node, None)),
            Item::Task(task) => found.extend(task.all().map(|node| (node, Some(task)))),
            _ => {}
        }
    }
    let title =
        |node: ast::Test<'_>| node.string().map(|title| title.value().into()).unwrap_or_default();
    found.into_iter().map(|(node, task)| Test { title: title(node), node, task }).collect()
}

fn unmet(range: TextRange, message: impl Into<String>) -> Halt {
    Halt {
        cause: Cause::Fault,
        diagnostic: Box::new(Diagnostic::new(&FAILED_ASSERTION, range, message)),
    }
}

fn unknowable(range: TextRange) -> Halt {
    let diagnostic =
        Diagnostic::new(&FAILED_ASSERTION, range, "this rests on a value that is not known");
    Halt {
        cause: Cause::Fault,
        diagnostic: Box::new(diagnostic.fix("give the value with a `mock` or a `let`")),
    }
}

impl<'db> Test<'db> {
    /// Whether it may make calls as that task.
    pub fn may_use(&self, task: &str) -> bool {
        let is_it = |node: Node<'_>| node.name_text() == task;
        let calls_itself =
            holds(*self.node, Kind::Perform) && self.task.is_none_or(|it| is_it(*it));
        calls_itself || self.node.all::<ast::Run<'_>>().any(|run| is_it(*run))
    }

    /// With `is_live`, mocks are passed over.
    pub async fn run(
        &self,
        program: &Program<'db>,
        is_live: bool,
        show: Option<&'db dyn Fn(&str)>,
    ) -> Result<(), Box<Diagnostic>> {
        let machine = Machine::new(program.enforcers, is_live, show);
        let outcome = machine.test(program, self).await;
        // A failure that a mock was told to give is the test's own doing.
        let is_news = |halt: &Halt| is_live || halt.cause != Cause::Failure;
        let ignored = machine.unheeded.take().into_iter().flatten().find(is_news);
        // It comes first, since it is why a later assertion failed.
        ignored.or(outcome.err()).map_or(Ok(()), |halt| Err(halt.diagnostic))
    }
}

impl<'a> Machine<'a> {
    async fn test(&self, program: &Program<'a>, test: &Test<'a>) -> Result<(), Halt> {
        let own = test.task.and_then(|task| program.task(task.name_text()));
        let gates = own.map_or(self.enforcers, |task| std::slice::from_ref(task.enforcer));
        let mut names = Names::default();
        for statement in test.node.all::<Statement<'a>>() {
            // Each statement is a run of its own, so that a `@once` call can be tried at both ends
            // of a range.
            self.begun.borrow_mut().clear();
            self.spent.take();
            let mut frame = Frame::new(&names, gates, Place::Test);
            match statement {
                Statement::Mock(mock) => {
                    let skill = mock.name_text();
                    let functions = mock.all::<ast::MockFunction<'a>>();
                    self.mocks
                        .borrow_mut()
                        .extend(functions.filter_map(|it| Some(((skill, it.name()?.text()), it))));
                }
                Statement::Run(run) => self.run_statement(program, run, &mut names).await?,
                Statement::AssertPerformed(assertion) => self.assert_performed(assertion)?,
                Statement::AssertResult(assertion) => self.assert_result(assertion)?,
                Statement::Assert(assertion) => self.assert(&mut frame, assertion).await?,
                _ => match equated(statement) {
                    Some((left, right)) => self.assert_equal(&mut frame, left, right).await?,
                    None => {
                        self.statement(&mut frame, statement).await?;
                        let bound = frame.own;
                        names.extend(bound);
                    }
                },
            }
        }
        Ok(())
    }

    async fn run_statement(
        &self,
        program: &Program<'a>,
        run: ast::Run<'a>,
        names: &mut Names,
    ) -> Result<(), Halt> {
        let mut named = run.names().map(Token::text);
        let Some(task) = named.next().and_then(|name| program.task(name)) else {
            return Ok(());
        };
        inputs::complete(self.scope, &task.extras, names).map_err(|problem| {
            Halt::fault(
                run.range(),
                format!("the input {problem}"),
                "bind it to a value of its type",
            )
        })?;
        let step = named.next();
        // Real calls must not be made by a run that cannot be finished.
        if self.is_live
            && step.is_none()
            && let Some(problem) =
                inputs::missing(program.db, program.file, self.scope, task.node, names).pop()
        {
            let diagnostic = Box::new(problem.fix("bind it with `let` before `run`"));
            return Err(Halt { cause: Cause::Fault, diagnostic });
        }
        match self.run_task(task, step, names).await {
            Err(halt) if halt.cause != Cause::Fault => {
                self.conclude(Held::failure(halt.diagnostic.message.clone()), Some(halt));
                Ok(())
            }
            outcome => outcome,
        }
    }

    fn assert_result(&self, assertion: ast::AssertResult<'a>) -> Result<(), Halt> {
        let expects_failure = assertion.names().last().is_some_and(|name| name.text() == "Err");
        let range = assertion.range();
        match self.result.borrow().as_ref() {
            None => Err(unmet(range, "no call has been made, so there is no result")),
            Some(result) if (result.wrap == Wrap::Err) != expects_failure => {
                let verb = if expects_failure { "succeeded" } else { "failed" };
                Err(unmet(
                    range,
                    format!("the last call {verb} with {}", self.quote(&result.value)),
                ))
            }
            Some(result) => {
                self.heed(result);
                Ok(())
            }
        }
    }

    fn assert_performed(&self, assertion: ast::AssertPerformed<'a>) -> Result<(), Halt> {
        let Some(node) = assertion.first::<ast::Pattern<'a>>() else { return Ok(()) };
        let (pattern, range) = (pattern_of(self.scope, node), node.range());
        let is_denial = assertion.token(Kind::NotKw).is_some();
        let (mut found, mut is_unsure) = (false, false);
        for (skill, function, given) in self.performed.borrow().iter() {
            let arguments = arguments_of(given);
            let call = Call { skill, function, arguments: &arguments, disk: None };
            let is_tested = |name: &str| {
                pattern.conditions.iter().any(|it| it.parameter == name && it.test != Demand::Any)
            };
            let is_known = given.iter().all(|(name, value)| value.is_known() || !is_tested(name));
            // `not performed` reads its pattern as `deny` would, and `performed` as `allow`.
            found |= if is_denial {
                pattern.may_describe(&call)
            } else {
                is_known && pattern.describes(&call)
            };
            is_unsure |= !is_known && pattern.describes(&call);
        }
        match (is_denial, found, is_unsure) {
            (true, true, _) => Err(unmet(range, "this call was made")),
            (_, false, true) => Err(unknowable(range)),
            (false, false, _) => Err(unmet(range, "no such call was made")),
            _ => Ok(()),
        }
    }

    async fn assert(&self, frame: &mut Frame<'_>, assertion: ast::Assert<'a>) -> Result<(), Halt> {
        let range = assertion.expr().map_or(assertion.range(), Expr::range);
        if let Some(Expr::Binary(binary)) = assertion.expr()
            && binary.token(Kind::EqualsEquals).is_some()
            && let [left, right] = binary.all().collect::<Vec<_>>()[..]
        {
            return self.assert_equal(frame, left, right).await;
        }
        match self.truth(frame, assertion.expr()).await? {
            Some(true) => Ok(()),
            Some(false) => Err(unmet(range, "this is false")),
            None => Err(unknowable(range)),
        }
    }

    async fn assert_equal(
        &self,
        frame: &mut Frame<'_>,
        left: Expr<'a>,
        right: Expr<'a>,
    ) -> Result<(), Halt> {
        let range = left.range().cover(right.range());
        let (left, right) = (self.eval(frame, left).await?, self.eval(frame, right).await?);
        [&left, &right].into_iter().for_each(|it| drop(self.heed(it)));
        let message = format!("{} is not {}", self.quote(&left.value), self.quote(&right.value));
        match left.equals(right) {
            Some(true) => Ok(()),
            Some(false) => Err(unmet(range, message)),
            None => Err(unknowable(range)),
        }
    }
}

/// The two sides of an `assert_eq`.
fn equated(statement: Statement<'_>) -> Option<(Expr<'_>, Expr<'_>)> {
    let Expr::Call(call) = statement.expr()? else { return None };
    let mut arguments = call.first::<ast::ArgList<'_>>()?.all::<ast::Argument<'_>>();
    let is_assertion = matches!(call.expr()?, Expr::Name(name) if name.text() == "assert_eq");
    is_assertion.then_some((arguments.next()?.value, arguments.next()?.value))
}
