//! `perform`: its arguments, the gate, and the answer of a server or a mock.

use brief_analysis::runtime::Refused;
use brief_analysis::semantic::{Function, Linearity, Shape, Type};
use brief_mcp::{Failure, Object, parsed};
use brief_policy::{Fields, Value};
use brief_syntax::TextRange;
use brief_syntax::ast::{self, Argument, Expr};
use serde::Deserialize;

use super::expressions::Evaluation;
use super::held::{Held, Way, Wrap};
use super::{Cause, Frame, Halt, Machine, Place};
use crate::Enforcer;
use crate::relay::{Caller, InputRequired, Outcome, Request, Round, is_error};
use crate::verifiers::Depth;

/// No one is there to answer a server's questions.
struct Unattended;

impl Caller for Unattended {
    fn progress(&self, _: Object) {}

    async fn ask(&self, _: Object, wanted: InputRequired) -> Option<Round> {
        wanted
            .input_requests
            .is_empty()
            .then(|| Round { request_state: wanted.request_state, ..Round::default() })
    }
}

struct Site<'a> {
    skill: &'a str,
    name: &'a str,
    function: &'a Function,
    range: TextRange,
}

impl<'a> Machine<'a> {
    /// A failure is a value if the function returns a `Result`, or if something `catches` it.
    pub(super) async fn perform(
        &self,
        frame: &mut Frame<'_>,
        call: ast::Perform<'a>,
        catches: bool,
    ) -> Evaluation {
        let site = call.parts().filter(|_| frame.place != Place::Mock).and_then(
            |(skill, name, arguments)| {
                let function = self.scope.skills.get(skill.text())?.function(name.text())?;
                Some((
                    Site {
                        skill: skill.text(),
                        name: name.text(),
                        function,
                        range: skill.range().cover(name.range()),
                    },
                    arguments,
                ))
            },
        );
        let Some((site, arguments)) = site else {
            return Err(Halt::fault(
                call.range(),
                "a mock cannot make a call".into(),
                "give the value itself",
            ));
        };
        let is_once = std::mem::take(&mut frame.is_once);
        let arguments = self.arguments(frame, &site, arguments).await;
        frame.is_once = is_once;
        let (arguments, target) = (arguments?, format!("{}.{}", site.skill, site.name));
        let line = |outcome: &dyn Fn() -> String| {
            let shown = arguments
                .iter()
                .map(|(name, it)| format!("{name}: {}", self.quote_argument(name, it)));
            self.show(|| {
                format!("  {target}({}) {}", shown.collect::<Vec<_>>().join(", "), outcome())
            });
        };
        let answer = match self.dispatch(frame, &site, &arguments).await? {
            Ok(answer) => answer,
            Err(why) => {
                line(&|| "is refused".into());
                let halt = Halt::refusal(site.range, &target, &why);
                return match frame.place {
                    Place::Test => Ok(self.conclude(Held::failure(why.to_string()), Some(halt))),
                    _ => Err(halt),
                };
            }
        };
        let halt = (answer.wrap == Wrap::Err).then(|| self.failure(&answer, site.range));
        let verb = if halt.is_some() { "fails:" } else { "→" };
        line(&|| format!("{verb} {}", self.quote(&answer.clone().settled().value)));
        self.performed.borrow_mut().push((site.skill, site.name, arguments));
        let answer = self.conclude(answer, halt);
        let is_value =
            catches || frame.place == Place::Test || self.scope.is_result(&site.function.result);
        if answer.wrap == Wrap::Err && !is_value {
            self.unwrap(answer, site.range)
        } else {
            Ok(answer)
        }
    }

    /// An integer past 64 bits was rounded when it was read, and an id must not be sent so.
    pub(super) fn require_exact(&self, value: &Value<'_>, range: TextRange) -> Result<(), Halt> {
        match value {
            Value::Float(number) if number.abs() >= i64::MAX as f64 => Err(Halt::fault(
                range,
                "this holds a number too large to hand on exactly".into(),
                "have it given as text",
            )),
            Value::List(items) => items.iter().try_for_each(|it| self.require_exact(it, range)),
            Value::Record(fields) => {
                fields.iter().try_for_each(|it| self.require_exact(&it.1, range))
            }
            _ => Ok(()),
        }
    }

    fn quote_argument(&self, name: &str, value: &Value<'_>) -> String {
        if brief_analysis::secrets::is_label(name) { "…".into() } else { self.quote(value) }
    }

    async fn arguments(
        &self,
        frame: &mut Frame<'_>,
        site: &Site<'a>,
        list: ast::ArgList<'a>,
    ) -> Result<Fields<'static>, Halt> {
        let (parameters, mut given) = (&site.function.parameters, Vec::new());
        for (index, Argument { name, value: expr }) in list.all().enumerate() {
            let parameter = name
                .map_or(parameters.get_index(index), |name| parameters.get_key_value(name.text()));
            let held = self.unwrap(self.eval(frame, expr).await?, expr.range())?;
            if self.is_live && !held.value.is_known() {
                return Err(Halt::fault(
                    expr.range(),
                    "this has no value".into(),
                    "bind it, or give it as an input",
                ));
            }
            // An input that was left out must not clear a field, as a plain `None` may.
            let is_said = held.value != Value::Null
                || matches!(expr, Expr::Name(name) if name.text() == "None");
            if let Some((name, ty)) = parameter.filter(|(_, ty)| is_said || !ty.is_optional()) {
                let value = held.conform(self.scope, ty, Way::Out).value;
                self.require_exact(&value, expr.range())?;
                given.push((name.to_string().into(), value));
            }
        }
        Ok(given)
    }

    async fn dispatch(
        &self,
        frame: &Frame<'_>,
        site: &Site<'a>,
        given: &Fields<'static>,
    ) -> Result<Result<Held, Refused>, Halt> {
        let &Site { skill, name, function, range } = site;
        let arguments = Value::Record(given.clone());
        // A test outside any task may make what some task may make.
        let mut gates = frame
            .gates
            .iter()
            .filter(|it| frame.gates.len() > 1 && it.gate.exposes(skill, name).is_ok());
        let willing = gates.clone().find(|it| it.judge_offline(skill, name, &arguments).is_ok());
        let enforcer = willing.or_else(|| gates.next()).unwrap_or(&frame.gates[0]);
        if self.begun.borrow_mut().insert(enforcer.gate.task.clone()) {
            enforcer.start_afresh();
        }
        let entry = enforcer.attempt(skill, name, &arguments);
        let is_once = frame.is_once || function.result.linearity() == Some(Linearity::Once);
        if is_once && !self.spent.borrow_mut().insert(range) {
            let refused = enforcer.gate.refuse(
                "once",
                Some(range),
                "this `@once` call has been made already",
            );
            entry.refused(&refused, &enforcer.servers.secrets);
            return Ok(Err(refused));
        }
        if !self.is_live {
            let verdict = async {
                enforcer
                    .confirm(&enforcer.judge_offline(skill, name, &arguments)?, Depth::Mock)
                    .await?;
                enforcer.spend(skill, name)
            };
            return match verdict.await {
                Ok(()) => self.mocked(frame, site, &arguments).await.map(Ok),
                Err(refused) => Ok(Err(refused)),
            };
        }
        let request = Request { skill, function: name, arguments: &arguments, text: None };
        Ok(match enforcer.relay(entry, &request, Round::default(), &Unattended).await {
            Outcome::Refused(refused) => Err(refused),
            Outcome::Failed(sentence) => Ok(Held::failure(sentence)),
            Outcome::Error(error) => {
                Ok(Held::failure(enforcer.servers.blame(skill, &Failure::Error(error).to_string())))
            }
            Outcome::Result(result) => Ok(self.read_result(&result, &function.result, enforcer)),
        })
    }

    /// A function without a mock succeeds with an unknown value.
    async fn mocked(
        &self,
        frame: &Frame<'_>,
        site: &Site<'a>,
        arguments: &Value<'static>,
    ) -> Evaluation {
        let mock = self.mocks.borrow().get(&(site.skill, site.name)).copied();
        let Some(mock) = mock else { return Ok(self.typed(Held::UNKNOWN, &site.function.result)) };
        let mut inner = Frame::new(frame.outer, frame.gates, Place::Mock);
        let parameters = &site.function.parameters;
        for (name, in_place) in mock.params().zip(parameters.keys()) {
            let parameter =
                if parameters.contains_key(name.text()) { name.text() } else { in_place };
            inner.own.insert(
                name.text().into(),
                arguments.field(parameter).cloned().unwrap_or(Value::Null).into(),
            );
        }
        let reply = self.inner(&mut inner, *mock).await?;
        Ok(if reply.wrap == Wrap::Err { reply } else { self.typed(reply, &site.function.result) })
    }

    /// What a call that returns `ty` gives when it succeeds.
    fn success_type(&self, ty: &Type) -> Type {
        self.scope.opened(ty).filter(|_| self.scope.is_result(ty)).unwrap_or_else(|| ty.clone())
    }

    fn typed(&self, success: Held, ty: &Type) -> Held {
        let is_optional = matches!(self.scope.shape(ty), Shape::Builtin(Type::Optional(_)));
        success.conform(self.scope, &self.success_type(ty), Way::In).wrapped(if is_optional {
            Wrap::Plain
        } else {
            Wrap::Ok
        })
    }

    fn read_result(&self, result: &Object, ty: &Type, enforcer: &Enforcer) -> Held {
        let (is_error, result) = (is_error(result), parsed(result));
        let Some(fields) = result.as_object() else {
            return Held::failure("the result cannot be read".into());
        };
        let items = result["content"].as_array().into_iter().flatten();
        let texts: Vec<&str> = items
            .filter_map(|item| item["text"].as_str().or(item["resource"]["text"].as_str()))
            .collect();
        if is_error {
            return Held::failure(enforcer.servers.secrets.mask(&texts.join("\n")));
        }
        let success = self.success_type(ty);
        let wants_text = matches!(self.scope.present_shape(&success), Shape::Builtin(Type::String));
        let data = |key: &str| Some(Held::from(Value::deserialize(fields.get(key)?).ok()?));
        let held = match (
            texts.is_empty(),
            data("structuredContent").filter(|it| it.value != Value::Null),
        ) {
            (true, Some(structured)) => structured,
            (false, Some(structured)) if !wants_text => structured,
            (false, _) => Held::loose(texts.join("\n")),
            (true, None) if success.is_optional() => Value::Null.into(),
            (true, None) => {
                data("content").filter(|_| !wants_text).unwrap_or(Held::loose(String::new()))
            }
        };
        self.typed(held, ty)
    }

    pub(super) fn failure(&self, held: &Held, range: TextRange) -> Halt {
        let reason = match &held.value {
            Value::Text(text) => self.enforcers[0].servers.printable(text),
            other => self.quote(other),
        };
        Halt::new(Cause::Failure, range, format!("this failed: {reason}"))
    }
}
