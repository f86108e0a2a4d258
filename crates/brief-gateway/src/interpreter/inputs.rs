//! What a task is given, and whether that is enough to start.

use brief_analysis::registry::names::UNBOUND_NAME;
use brief_analysis::registry::runtime::{FAILED_STEP, MISSING_INPUT};
use brief_analysis::runtime::{Gate, type_of};
use brief_analysis::semantic::Scope;
use brief_analysis::{Diagnostic, check_file, clip, list};
use brief_db::{Db, File};
use brief_policy::Value;
use brief_syntax::{Kind, Node, TextRange, Token, ast};

use super::expressions::variant_name;
use super::held::{Held, Way};
use super::{Names, task_named};

#[derive(Default)]
pub struct Inputs(pub(super) Names);

/// Each name that a task reads and does not bind, and where.
fn wanted<'db>(db: &'db dyn Db, file: File, task: ast::Task<'db>) -> Vec<(&'db str, TextRange)> {
    let steps: Vec<TextRange> = task.all::<ast::Step<'_>>().map(|step| step.range()).collect();
    let is_in_step = |range: TextRange| steps.iter().any(|step| step.contains_range(range));
    let unbound =
        check_file(db, file).iter().filter(|it| it.rule == &UNBOUND_NAME && is_in_step(it.range));
    let declared = task
        .all::<ast::Extras<'_>>()
        .flat_map(|block| block.all::<ast::Field<'_>>())
        .filter_map(|field| field.name())
        .map(Token::range);
    declared.chain(unbound.map(|it| it.range)).map(|range| (&file.text(db)[range], range)).collect()
}

/// Those that declare its inputs.
pub(super) fn blocks(task: ast::Task<'_>) -> Vec<Node<'_>> {
    task.all::<Node<'_>>()
        .filter(|it| matches!(it.kind(), Kind::Extras | Kind::TextExtras))
        .collect()
}

/// Gives what was left out its default, and reads the rest as its type asks.
pub(super) fn complete(
    scope: &Scope,
    blocks: &[Node<'_>],
    names: &mut Names,
) -> Result<(), String> {
    for entry in blocks.iter().flat_map(|block| block.all::<ast::Entry<'_>>()) {
        if let [name, default] = entry.tokens(Kind::String).collect::<Vec<_>>()[..] {
            names
                .entry(name.value().into())
                .or_insert_with(|| Value::Text(default.value()).into())
                .is_loose = false;
        }
    }
    for field in blocks.iter().flat_map(|block| block.all::<ast::Field<'_>>()) {
        let (name, ty) = (field.name_text(), type_of(scope, *field));
        if let Some(held) =
            names.remove(name).or_else(|| ty.is_optional().then(|| Value::Null.into()))
        {
            let held = held.conform(scope, &ty, Way::In);
            scope.admit(name, &held.value, &ty, &mut Vec::new())?;
            names.insert(name.into(), held);
        }
    }
    Ok(())
}

/// Each of `words` is `name=value`, or a JSON object of several.
pub fn read_inputs(
    db: &dyn Db,
    file: File,
    gate: &Gate,
    words: &[String],
) -> Result<Inputs, String> {
    let Some(task) = task_named(db, file, &gate.task) else { return Ok(Inputs::default()) };
    let mut names = Names::default();
    for word in words {
        match word.split_once('=').filter(|_| !word.trim_start().starts_with('{')) {
            Some((name, text)) => drop(names.insert(name.into(), Held::loose(text.into()))),
            None => match serde_json::from_str(word) {
                Ok(Value::Record(fields)) => {
                    names.extend(fields.into_iter().map(|(name, it)| (name.into(), it.into())))
                }
                Err(error) if word.trim_start().starts_with('{') => {
                    return Err(format!("an input is not JSON: {error}"));
                }
                _ => return Err("an input is `name=value`, or a JSON object".into()),
            },
        }
    }
    let blocks = blocks(task);
    let mut known = Names::default();
    complete(&gate.scope, &blocks, &mut known)?;
    let mut known: Vec<&str> = wanted(db, file, task)
        .into_iter()
        .map(|it| it.0)
        .chain(known.keys().map(String::as_str))
        .collect();
    known.sort_unstable();
    known.dedup();
    // A name that only a condition reads is not asked for, but may be given.
    let mut read = rustc_hash::FxHashSet::default();
    task.all::<ast::Step<'_>>()
        .flat_map(|step| step.all::<Node<'_>>())
        .filter(|it| matches!(it.kind(), Kind::Pre | Kind::Post))
        .for_each(|it| brief_analysis::runtime::add_reads(it, &mut read));
    if let Some(stray) =
        names.keys().find(|name| !known.contains(&name.as_str()) && !read.contains(name.as_str()))
    {
        let takes = if known.is_empty() { "none".into() } else { list(&known, "and") };
        return Err(format!("`{}` has no input `{}`; it takes {takes}", gate.task, clip(stray)));
    }
    complete(&gate.scope, &blocks, &mut names).map_err(|problem| format!("the input {problem}"))?;
    Ok(Inputs(names))
}

/// What would stop the task half-way, and can be known before it starts.
pub fn missing_inputs(db: &dyn Db, file: File, gate: &Gate, inputs: &Inputs) -> Vec<Diagnostic> {
    let task = task_named(db, file, &gate.task);
    task.map(|task| missing(db, file, &gate.scope, task, &inputs.0)).unwrap_or_default()
}

pub(super) fn missing(
    db: &dyn Db,
    file: File,
    scope: &Scope,
    task: ast::Task<'_>,
    names: &Names,
) -> Vec<Diagnostic> {
    let mut problems = Vec::new();
    task.all::<ast::Step<'_>>().for_each(|step| find_agents_work(scope, *step, &mut problems));
    for (name, range) in wanted(db, file, task) {
        if !names.contains_key(name) && !problems.iter().any(|it| it.range.start() == range.start())
        {
            let diagnostic =
                Diagnostic::new(&MISSING_INPUT, range, format!("`{name}` has no value"));
            problems.push(diagnostic.fix(format!("give it with `--input {name}=…`")));
        }
    }
    problems
}

fn find_agents_work(scope: &Scope, node: Node<'_>, problems: &mut Vec<Diagnostic>) {
    if node.kind() == Kind::Call
        && node.expr().and_then(|callee| variant_name(scope, callee)).is_none()
    {
        let diagnostic =
            Diagnostic::new(&FAILED_STEP, node.range(), "only an agent can work this out");
        return problems.push(diagnostic.fix("put an input in its place, or use `brief serve`"));
    }
    let children =
        node.all::<Node<'_>>().filter(|child| !matches!(child.kind(), Kind::Pre | Kind::Post));
    children.for_each(|child| find_agents_work(scope, child, problems));
}
