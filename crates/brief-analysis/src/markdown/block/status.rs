//! What each status promises about the rest of an Outcome Brief.

use brief_markdown::block::{Basis, Block, FieldName, Finding, Status};
use brief_markdown::{Keyword, Slice};

use crate::Diagnostic;
use crate::registry::block::{
    NO_RECOMMENDATION, STATUS_CONTRADICTED, UNKNOWN_STATUS, UNPROVEN_DONE,
};
use crate::wording::{clip, closest};

const SET_HERE: &str = "the status is set here";

/// The fields that must be filled in, and those that must be empty.
fn demands(status: Status) -> (&'static [FieldName], &'static [FieldName]) {
    use FieldName::{Gaps, HumanAction, Next, Open};
    match status {
        Status::Done => (&[], &[HumanAction, Gaps]),
        Status::Review => (&[HumanAction], &[]),
        Status::Decide => (&[HumanAction, Open], &[]),
        Status::Blocked => (&[HumanAction, Gaps, Next], &[]),
        Status::Failed => (&[Gaps, Next], &[]),
    }
}

pub(super) fn check(block: &Block<'_>, out: &mut Vec<Diagnostic>) {
    let field = block.field(FieldName::Status).filter(|field| !field.is_empty());
    let (Some(field), Some(written)) = (field, block.status()) else { return };
    let Some(status) = written.known else {
        // A status that its marks take back is no slip of the pen.
        let is_slip = !field.is_list() && Status::parse(written.source.text).is_none();
        let meant = closest(written.source.text, Status::names()).filter(|_| is_slip);
        let (range, text) = match meant {
            Some(_) => (written.source.range(), written.source.text.to_owned()),
            None => (field.value_range(), field.text()),
        };
        let message = format!("unknown status `{}`", clip(&text));
        return out.push(Diagnostic::new(&UNKNOWN_STATUS, range, message).respell(meant));
    };
    let (filled, empty) = demands(status);
    for field in &block.fields {
        let (status, name) = (status.name(), field.name.name());
        let breach = |range, message| {
            let problem = Diagnostic::new(&STATUS_CONTRADICTED, range, message);
            problem.label(written.source.range(), SET_HERE)
        };
        let said = field.items.iter().find(|item| !item.is_empty());
        match said {
            None if filled.contains(&field.name) => {
                out.push(breach(
                    field.label.range(),
                    format!("{status} needs something in `{name}`"),
                ));
            }
            Some(item) if empty.contains(&field.name) => {
                let problem =
                    breach(item.source.range(), format!("{status} allows nothing in `{name}`"));
                out.push(problem.fix("change the status, or write `None` if nothing is left"));
            }
            _ => {}
        }
    }
    match status {
        Status::Done => check_done(block, written.source, out),
        Status::Decide => out.extend(without_recommendation(block)),
        _ => {}
    }
}

fn check_done(block: &Block<'_>, status: Slice<'_>, out: &mut Vec<Diagnostic>) {
    let mut evidence = block.evidence().peekable();
    if let Some(failure) = block.evidence().find(|it| super::evidence::fails(it)) {
        let range = failure.tag.map_or(failure.source, |tag| tag.source).range();
        let problem = Diagnostic::new(&UNPROVEN_DONE, range, "DONE cannot rest on a failing proof");
        out.push(problem.label(status.range(), SET_HERE).fix("make it pass, or change the status"));
    } else if evidence.peek().is_some()
        && !evidence.any(|it| (it.basis(), it.finding()) == (Basis::Direct, Finding::Pass))
    {
        let message = "DONE needs a proof tagged `[direct/pass]`";
        out.push(Diagnostic::new(&UNPROVEN_DONE, status.range(), message));
    }
}

fn without_recommendation(block: &Block<'_>) -> Option<Diagnostic> {
    let open = block.field(FieldName::Open).filter(|field| !field.is_empty())?;
    let text = open.text().to_lowercase();
    let mut words = text.split(|char: char| !char.is_ascii_alphabetic());
    let recommends = words.any(|word| word.starts_with("recommend"))
        || ["建议", "推荐"].iter().any(|cue| text.contains(cue));
    let message = "`Open` asks for a decision and recommends nothing";
    (!recommends).then(|| Diagnostic::new(&NO_RECOMMENDATION, open.label.range(), message))
}
