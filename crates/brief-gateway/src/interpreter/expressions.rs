//! Evaluates expressions.

use brief_analysis::runtime::{constraint_of, is_once};
use brief_analysis::semantic::{Scope, literal};
use brief_policy::Value;
use brief_syntax::ast::{self, Argument, Expr};
use brief_syntax::{Kind, Node, TextRange, Token};
use futures_util::future::LocalBoxFuture;

use super::held::{Held, Way, Wrap};
use super::{Cause, Frame, Halt, Machine, Place};

pub(super) type Evaluation = Result<Held, Halt>;

/// The variant that a name, or `Type.Name`, stands for when no binding hides it.
pub(super) fn variant_name<'a>(scope: &Scope, expr: Expr<'a>) -> Option<&'a str> {
    let name = match expr {
        Expr::Name(name) => name.text(),
        Expr::FieldAccess(access) => {
            let Expr::Name(base) = access.expr()? else { return None };
            scope.named_type(base.text())?;
            access.name()?.text()
        }
        _ => return None,
    };
    let is_builtin = matches!(name, "Ok" | "Err" | "Some" | "None" | "Unit");
    (is_builtin || scope.types_with_variant(name).next().is_some()).then_some(name)
}

pub(super) fn holds(node: Node<'_>, kind: Kind) -> bool {
    node.kind() == kind || node.all::<Node<'_>>().any(|child| holds(child, kind))
}

impl<'a> Machine<'a> {
    pub(super) fn eval<'r>(
        &'r self,
        frame: &'r mut Frame<'_>,
        expr: Expr<'a>,
    ) -> LocalBoxFuture<'r, Evaluation> {
        Box::pin(async move {
            let root =
                if let Expr::FieldAccess(access) = expr { access.expr() } else { Some(expr) };
            let is_bound =
                matches!(root, Some(Expr::Name(name)) if frame.get(name.text()).is_some());
            if let Some(name) = variant_name(self.scope, expr).filter(|_| !is_bound) {
                return self.variant(name, Vec::new(), expr.range());
            }
            match expr {
                Expr::Literal(token) => Ok(literal(token).into()),
                Expr::Name(name) => frame.get(name.text()).cloned().map_or_else(
                    || self.unknown(frame, name.range(), format!("`{}` has no value", name.text())),
                    Ok,
                ),
                Expr::Perform(call) => self.perform(frame, call, false).await,
                Expr::Await(node) => self.inner(frame, *node).await,
                Expr::Paren(node) => self.inner(frame, *node).await,
                Expr::Try(node) => self.open(self.inner(frame, *node).await?, node.range()),
                Expr::Annotated(node) => self.annotated(frame, node).await,
                Expr::FieldAccess(access) => {
                    let base = self.inner(frame, *access).await?;
                    self.field(frame, base, access)
                }
                Expr::Call(call) => self.call(frame, call).await,
                Expr::Match(node) => self.match_(frame, node).await,
                Expr::List(node) => {
                    let items = self.values(frame, *node).await?;
                    Ok(Value::List(items.into_iter().map(|(_, value)| value).collect()).into())
                }
                Expr::Record(node) => {
                    let fields = self.values(frame, *node).await?.into_iter();
                    let named = fields.filter_map(|(name, value)| Some((name?.value(), value)));
                    let record = Held::from(Value::Record(named.collect()));
                    Ok(match node.name().and_then(|name| self.scope.named_type(name.text())) {
                        Some(ty) => record.conform(self.scope, &ty, Way::In),
                        None => record,
                    })
                }
                Expr::Not(node) => {
                    let truth = self.truth(frame, node.expr()).await?;
                    Ok(truth.map_or(Value::Unknown, |it| Value::Bool(!it)).into())
                }
                Expr::Binary(node) => {
                    Ok(self.binary(frame, node).await?.map_or(Value::Unknown, Value::Bool).into())
                }
            }
        })
    }

    pub(super) async fn inner(&self, frame: &mut Frame<'_>, node: Node<'a>) -> Evaluation {
        match node.expr() {
            Some(expr) => self.eval(frame, expr).await,
            None => Ok(Held::UNKNOWN),
        }
    }

    /// Only a mock or a condition can do without a value.
    fn unknown(&self, frame: &Frame<'_>, range: TextRange, message: String) -> Evaluation {
        match self.is_live && frame.place != Place::Condition {
            true => Err(Halt::fault(
                range,
                message,
                "bind it in a step that has run, or give it as an input",
            )),
            false => Ok(Held::UNKNOWN),
        }
    }

    /// A failure is never handed on as if it were data.
    pub(super) fn unwrap(&self, held: Held, range: TextRange) -> Evaluation {
        let refusal = self.heed(&held).filter(|halt| halt.cause == Cause::Refusal);
        match held.wrap {
            Wrap::Err => Err(refusal.unwrap_or_else(|| self.failure(&held, range))),
            _ => Ok(held.wrapped(Wrap::Plain)),
        }
    }

    /// `?`
    fn open(&self, held: Held, range: TextRange) -> Evaluation {
        match (held.wrap, &held.value) {
            (Wrap::Plain, Value::Null) => {
                Err(Halt::new(Cause::Failure, range, "this has no value".into()))
            }
            _ => self.unwrap(held, range),
        }
    }

    /// The elements of a list, or the fields of a record.
    async fn values(
        &self,
        frame: &mut Frame<'_>,
        node: Node<'a>,
    ) -> Result<Vec<(Option<Token<'a>>, Value<'static>)>, Halt> {
        let mut values = Vec::new();
        for Argument { name, value: expr } in node.all() {
            values.push((name, self.unwrap(self.eval(frame, expr).await?, expr.range())?.value));
        }
        Ok(values)
    }

    async fn annotated(&self, frame: &mut Frame<'_>, node: ast::Annotated<'a>) -> Evaluation {
        let was_once = frame.is_once;
        frame.is_once |= is_once(*node);
        let held = self.inner(frame, *node).await;
        frame.is_once = was_once;
        self.heed_annotations(held?, *node)
    }

    fn heed_annotations(&self, held: Held, node: Node<'a>) -> Evaluation {
        let is_broken = |it: &brief_policy::Constraint| {
            !it.admits(&held.value) && !it.admits(&held.clone().settled().value)
        };
        match node.annotations().filter_map(constraint_of).find(is_broken) {
            Some(broken) if held.wrap != Wrap::Err => Err(Halt::new(
                Cause::Precondition,
                node.range(),
                format!("{} breaks `{broken}`", self.quote(&held.value)),
            )),
            _ => Ok(held),
        }
    }

    fn field(&self, frame: &Frame<'_>, base: Held, access: ast::FieldAccess<'a>) -> Evaluation {
        let name = access.name_text();
        let base = self.unwrap(base, access.range())?;
        let settled = base.clone().settled();
        let length = |length: usize| Ok(Value::Int(length as i64).into());
        match (&settled.value, &base.value, name) {
            (record, ..) if let Some(field) = record.field(name) => Ok(field.clone().into()),
            (Value::List(items), _, "length") => length(items.len()),
            (_, Value::Text(text), "length") => length(text.chars().count()),
            // A mock gives only what matters to its test.
            (Value::Unknown, ..) => Ok(Held::UNKNOWN),
            _ if !self.is_live => Ok(Held::UNKNOWN),
            // `items.nonEmpty` is prose. But a server's answer that lacks a field is no reason to go on.
            (
                Value::Bool(_) | Value::Int(_) | Value::Float(_) | Value::Text(_) | Value::List(_),
                ..,
            ) if frame.place == Place::Condition && !base.is_loose => Ok(Held::UNKNOWN),
            (value, ..) => {
                let message = format!("there is no field `{name}` in {}", self.quote(value));
                Err(Halt::fault(
                    access.range(),
                    message,
                    "read a field that the value has, or declare this one optional",
                ))
            }
        }
    }

    async fn call(&self, frame: &mut Frame<'_>, call: ast::Call<'a>) -> Evaluation {
        let mut arguments = Vec::new();
        for argument in
            call.first::<ast::ArgList<'a>>().into_iter().flat_map(|list| list.all::<Argument<'a>>())
        {
            arguments.push(self.eval(frame, argument.value).await?);
        }
        match call.expr().and_then(|callee| variant_name(self.scope, callee)) {
            Some(name) => self.variant(name, arguments, call.range()),
            None => self.unknown(frame, call.range(), "only an agent can work this out".into()),
        }
    }

    fn variant(&self, name: &str, arguments: Vec<Held>, range: TextRange) -> Evaluation {
        let mut values: Vec<Held> =
            arguments.into_iter().map(|it| self.unwrap(it, range)).collect::<Result<_, _>>()?;
        let is_bare = values.is_empty();
        let payload = match values.len() {
            0 => Value::Record(Vec::new()).into(),
            1 => values.remove(0),
            _ => Value::List(values.into_iter().map(|it| it.value).collect()).into(),
        };
        Ok(match name {
            "Ok" => payload.wrapped(Wrap::Ok),
            "Err" => payload.wrapped(Wrap::Err),
            "Some" | "Unit" => payload,
            "None" => Value::Null.into(),
            _ if is_bare => Value::Text(name.into()).into(),
            _ => Value::Record(vec![(name.into(), payload.value)]).into(),
        })
    }

    async fn match_(&self, frame: &mut Frame<'_>, node: ast::Match<'a>) -> Evaluation {
        let arms = || {
            node.all::<ast::Arm<'a>>()
                .filter_map(|arm| Some((arm.first::<ast::ArmPattern<'a>>()?, arm)))
        };
        let catches = arms().any(|(pattern, _)| {
            pattern.variant().is_some_and(|it| matches!(it.text(), "Ok" | "Err"))
        });
        let subject = match node.expr() {
            Some(Expr::Perform(call)) => self.perform(frame, call, catches).await?,
            _ => self.inner(frame, *node).await?,
        };
        self.heed(&subject);
        let range = node.expr().map_or(node.range(), Expr::range);
        for (pattern, arm) in arms() {
            let payload = match matches(pattern, &subject) {
                Match::No => continue,
                Match::Yes(payload) => payload,
                Match::Unknown if !arms().any(|(_, arm)| holds(*arm, Kind::Perform)) => {
                    return Ok(Held::UNKNOWN);
                }
                Match::Unknown => {
                    let message =
                        "this value is unknown, so it is unknown which calls are made".into();
                    return Err(Halt::fault(
                        range,
                        message,
                        "give it with a `mock`, or with a `let` before `run`",
                    ));
                }
            };
            let names: Vec<&str> = pattern
                .bindings()
                .into_iter()
                .flat_map(|list| list.names())
                .map(Token::text)
                .collect();
            let part = |index: usize| match &payload.value {
                Value::List(parts) if names.len() > 1 => {
                    parts.get(index).cloned().map_or(Held::UNKNOWN, Held::from)
                }
                _ => payload.clone(),
            };
            let hidden: Vec<_> = (names.iter().enumerate())
                .map(|(at, name)| frame.own.insert(name.to_string(), part(at)))
                .collect();
            let value = self.inner(frame, *arm).await;
            for (name, hidden) in names.iter().zip(hidden).rev() {
                frame.own.remove(*name);
                frame.own.extend(hidden.map(|held| (name.to_string(), held)));
            }
            return value;
        }
        let subject = self.unwrap(subject, range)?;
        Err(Halt::fault(
            range,
            format!("no arm matches {}", self.quote(&subject.value)),
            "add an arm for it, or `_`",
        ))
    }

    /// `None` if it cannot be known.
    pub(super) async fn truth(
        &self,
        frame: &mut Frame<'_>,
        expr: Option<Expr<'a>>,
    ) -> Result<Option<bool>, Halt> {
        let Some(expr) = expr else { return Ok(None) };
        let held = self.unwrap(self.eval(frame, expr).await?, expr.range())?.settled();
        match held.value {
            Value::Bool(truth) => Ok(Some(truth)),
            Value::Unknown => Ok(None),
            // As a condition, a bare record asks to be there, and a string in quotes is prose.
            Value::Null if frame.place == Place::Condition => Ok(Some(false)),
            Value::Record(_) if frame.place == Place::Condition => Ok(Some(true)),
            Value::Text(_)
                if matches!(expr, Expr::Literal(_)) && frame.place == Place::Condition =>
            {
                Ok(None)
            }
            other => Err(Halt::fault(
                expr.range(),
                format!("{} is neither true nor false", self.quote(&other)),
                "compare it with something",
            )),
        }
    }

    async fn binary(
        &self,
        frame: &mut Frame<'_>,
        node: ast::Binary<'a>,
    ) -> Result<Option<bool>, Halt> {
        let mut operands = node.all::<Expr<'a>>();
        let (Some(left), Some(right), Some(operator)) =
            (operands.next(), operands.next(), node.operator())
        else {
            return Ok(None);
        };
        if let Kind::AndAnd | Kind::PipePipe = operator.kind() {
            let decisive = Some(operator.kind() == Kind::PipePipe);
            let first = self.truth(frame, Some(left)).await?;
            let second =
                if first == decisive { first } else { self.truth(frame, Some(right)).await? };
            return Ok(if second == decisive { second } else { first.and(second) });
        }
        let (left, right) = (self.eval(frame, left).await?, self.eval(frame, right).await?);
        if let Kind::EqualsEquals | Kind::BangEquals = operator.kind() {
            [&left, &right].into_iter().for_each(|it| drop(self.heed(it)));
            return Ok(left
                .equals(right)
                .map(|same| same == (operator.kind() == Kind::EqualsEquals)));
        }
        let (left, right) = (
            self.unwrap(left, node.range())?.settled().value,
            self.unwrap(right, node.range())?.settled().value,
        );
        let order = match (&left, &right) {
            (Value::Unknown, _) | (_, Value::Unknown) => return Ok(None),
            (Value::Text(left), Value::Text(right)) => left.cmp(right),
            _ => left.compare(&right).ok_or_else(|| {
                let message =
                    format!("{} and {} have no order", self.quote(&left), self.quote(&right));
                Halt::fault(node.range(), message, "compare two numbers")
            })?,
        };
        Ok(Some(match operator.kind() {
            Kind::Less => order.is_lt(),
            Kind::LessEquals => order.is_le(),
            Kind::Greater => order.is_gt(),
            _ => order.is_ge(),
        }))
    }
}

enum Match {
    /// With what the variant holds.
    Yes(Held),
    No,
    Unknown,
}

fn matches(pattern: ast::ArmPattern<'_>, subject: &Held) -> Match {
    let decide = |is_match: bool, payload: Held| {
        if is_match { Match::Yes(payload.wrapped(Wrap::Plain)) } else { Match::No }
    };
    if let Some(token) = pattern.literal() {
        return subject
            .clone()
            .equals(literal(token).into())
            .map_or(Match::Unknown, |it| decide(it, Held::UNKNOWN));
    }
    match (pattern.variant().map_or("_", Token::text), subject.wrap) {
        ("_", _) => Match::Yes(Held::UNKNOWN),
        _ if subject.is_wholly_unknown() => Match::Unknown,
        ("Ok", wrap) => decide(wrap != Wrap::Err, subject.clone()),
        ("Err", wrap) => decide(wrap == Wrap::Err, subject.clone()),
        (_, Wrap::Err) => Match::No,
        _ if subject.value == Value::Unknown => Match::Unknown,
        (name @ ("Some" | "None"), _) => {
            decide((subject.value == Value::Null) == (name == "None"), subject.clone())
        }
        (name, _) => match subject.clone().settled().value {
            Value::Text(text) => decide(text.eq_ignore_ascii_case(name), Held::UNKNOWN),
            Value::Record(mut fields) if fields.len() == 1 => {
                let (key, payload) = fields.remove(0);
                decide(key.eq_ignore_ascii_case(name), payload.into())
            }
            _ => Match::No,
        },
    }
}
