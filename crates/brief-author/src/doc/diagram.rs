//! A task's steps as flowcharts, in the order in which the interpreter takes them.

use brief_analysis::count;
use brief_analysis::runtime::{Gate, Turn, is_once, stages};
use brief_analysis::semantic::Linearity;
use brief_markdown::writing::code_block;
use brief_syntax::ast::{self, Expr, Statement, View};
use brief_syntax::{Element, Kind, Node, TextRange, on_one_line};

use super::mermaid::{Chart, Id, Shape, escape};
use super::text::{one_line, visible};

pub(super) fn write(out: &mut String, gate: &Gate, task: ast::Task<'_>) {
    *out += "\n### Steps\n";
    let stages = stages(task);
    if stages.is_empty() {
        *out += "\nNone: the agent finds its own way.\n";
        return;
    }
    let (mut chart, mut ends) = start("start");
    // Whether the chart has no stage yet.
    let mut is_fresh = true;
    let mut rest = &stages[..];
    while let [stage, later @ ..] = rest {
        let mark = chart.mark();
        let next = draw_stage(&mut chart, gate, stage, &ends);
        if chart.fits(next.len()) {
            (ends, is_fresh, rest) = (next, false, later);
            continue;
        }
        if is_fresh {
            *out += &as_text(stage);
            rest = later;
        } else {
            chart.go_back(mark);
            *out += &finish(chart, &ends, "continued below");
        }
        ((chart, ends), is_fresh) = (start("continued"), true);
    }
    if !is_fresh {
        *out += &finish(chart, &ends, "done");
    }
}

fn start(label: &str) -> (Chart, Vec<Id>) {
    let mut chart = Chart::default();
    let start = chart.node(Shape::Pill, label);
    (chart, vec![start])
}

fn finish(mut chart: Chart, ends: &[Id], label: &str) -> String {
    follow(&mut chart, ends, Shape::Pill, label);
    chart.fenced()
}

/// A new node that each of `ends` leads to.
fn follow(chart: &mut Chart, ends: &[Id], shape: Shape, label: &str) -> Id {
    let id = chart.node(shape, label);
    ends.iter().for_each(|&end| chart.edge(end, id, ""));
    id
}

/// For a stage that no chart can hold.
fn as_text(stage: &[Turn<'_>]) -> String {
    let mut lines = Vec::new();
    for (index, (step, retries)) in
        stage.iter().flat_map(|turn| turn.alternatives.iter().enumerate())
    {
        lines.extend((index > 0).then(|| "// If the step above fails:".into()));
        lines.extend((*retries > 0).then(|| format!("// retry({retries})")));
        lines.push(format!("step {} {{", step.name_text()));
        lines.extend(
            step.all::<Statement<'_>>().map(|it| format!("    {}", visible(&one_line(*it)))),
        );
        lines.push("}".into());
    }
    let lead = if stage.len() > 1 {
        "These steps run together, and are too many to draw"
    } else {
        "This is too long to draw"
    };
    format!("\n{lead}:\n\n{}\n", code_block(&lines.join("\n")))
}

/// Returns the nodes that lead on, as the functions below do.
fn draw_stage(chart: &mut Chart, gate: &Gate, stage: &[Turn<'_>], ends: &[Id]) -> Vec<Id> {
    if let [turn] = stage {
        return draw_turn(chart, gate, turn, ends);
    }
    let fork = follow(chart, ends, Shape::Pill, "together");
    let ends: Vec<Id> =
        stage.iter().flat_map(|turn| draw_turn(chart, gate, turn, &[fork])).collect();
    vec![follow(chart, &ends, Shape::Pill, "all done")]
}

fn draw_turn(chart: &mut Chart, gate: &Gate, turn: &Turn<'_>, ends: &[Id]) -> Vec<Id> {
    let mut steps: Vec<Id> = Vec::new();
    for &(step, retries) in &turn.alternatives {
        let id = draw_step(chart, gate, step, retries);
        match steps.last() {
            None => ends.iter().for_each(|&end| chart.edge(end, id, "")),
            Some(&failed) => chart.dotted_edge(failed, id, "if it fails"),
        }
        steps.push(id);
    }
    steps
}

/// A box; or, with a `match`, a frame round its branches.
fn draw_step(chart: &mut Chart, gate: &Gate, step: ast::Step<'_>, retries: u64) -> Id {
    let title = format!("<b>{}</b>", escape(step.name_text()));
    let mut lines = Vec::new();
    if retries > 0 {
        let unless =
            if spends_once(gate, *step) { ", unless it has made its @once call" } else { "" };
        let times = count(usize::try_from(retries).unwrap_or(usize::MAX), "more time");
        lines.push(format!(
            "<i>{}</i>",
            escape(&format!("↻ tried up to {times} if it fails{unless}"))
        ));
    }
    lines.extend(conditions(step, Kind::Pre, "pre"));
    let statements =
        step.all().filter(|it| !matches!(it, Statement::Pre(_) | Statement::Post(_))).map(|it| *it);
    let post = conditions(step, Kind::Post, "post");
    if !statements.clone().any(|it| matches!(it.expr(), Some(Expr::Match(_)))) {
        lines.insert(0, title);
        lines.extend(statements.map(|it| escape(&one_line(it))).chain(post));
        return chart.node(Shape::Box, &lines.join("<br>"));
    }
    chart.frame(&title, |chart| {
        let mut ends = Vec::new();
        for statement in statements {
            let Some(Expr::Match(node)) = statement.expr() else {
                lines.push(escape(&one_line(statement)));
                continue;
            };
            flush(chart, &mut lines, &mut ends);
            let choice = follow(chart, &ends, Shape::Choice, &head(statement, node));
            ends = draw_arms(chart, node, choice);
        }
        lines.extend(post);
        flush(chart, &mut lines, &mut ends);
    })
}

fn flush(chart: &mut Chart, lines: &mut Vec<String>, ends: &mut Vec<Id>) {
    if !lines.is_empty() {
        *ends = vec![follow(chart, ends, Shape::Box, &std::mem::take(lines).join("<br>"))];
    }
}

/// The text of `holder` up to the arms of its `match`.
fn head(holder: Node<'_>, node: ast::Match<'_>) -> String {
    let end = node.token(Kind::LeftBrace).map_or(node.range().end(), |it| it.range().start());
    escape(&on_one_line(&holder.to_string()[TextRange::up_to(end - holder.range().start())]))
}

fn draw_arms(chart: &mut Chart, node: ast::Match<'_>, choice: Id) -> Vec<Id> {
    let mut ends = Vec::new();
    for arm in node.all::<ast::Arm<'_>>() {
        let pattern =
            arm.first::<ast::ArmPattern<'_>>().map(|it| one_line(*it)).unwrap_or_default();
        let pattern = if pattern == "_" { "otherwise".into() } else { escape(&pattern) };
        let Some(value) = arm.children().find(|it| Expr::cast(*it).is_some()) else { continue };
        let inner = ast::Match::cast(value);
        let id = match inner {
            Some(inner) => chart.node(Shape::Choice, &head(*inner, inner)),
            None => chart.node(Shape::Box, &escape(&text_of(value))),
        };
        chart.edge(choice, id, &pattern);
        ends.extend(inner.map_or(vec![id], |inner| draw_arms(chart, inner, id)));
    }
    ends
}

fn text_of(element: Element<'_>) -> String {
    match element {
        Element::Node(node) => one_line(node),
        Element::Token(token) => on_one_line(token.text()),
    }
}

fn conditions(step: ast::Step<'_>, kind: Kind, label: &str) -> Vec<String> {
    let all = step.all::<Node<'_>>().filter(|it| it.kind() == kind).flat_map(Node::children);
    let all = all.filter(|it| it.kind() == Kind::Prose || Expr::cast(*it).is_some());
    all.map(|it| format!("<i>{label}</i> {}", escape(&text_of(it)))).collect()
}

/// Whether `node` holds a call that cannot be made again.
fn spends_once(gate: &Gate, node: Node<'_>) -> bool {
    let call = ast::Perform::cast(Element::Node(node)).and_then(ast::Perform::parts);
    let function = call
        .and_then(|(skill, name, _)| gate.scope.skills.get(skill.text())?.function(name.text()));
    is_once(node)
        || function.is_some_and(|it| it.result.linearity() == Some(Linearity::Once))
        || node.all().any(|child| spends_once(gate, child))
}
