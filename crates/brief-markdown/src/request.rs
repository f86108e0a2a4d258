//! The blocks in which an agent asks for something: a change to the spec, or a maintenance lease.

use text_size::TextRange;

use crate::keyword::{is_one_of, keywords};
use crate::outline::{Line, Role, Span};
use crate::{Outline, Slice, Written};

pub const CHANGE_MARKER: &str = "brief:spec-change:v1";
pub const LEASE_MARKER: &str = "brief:lease:v1";
pub const CLOSER: &str = "<!-- /brief -->";
/// A marker that starts with one of these was meant to open a request.
pub const PREFIXES: [&str; 2] = ["brief:spec", "brief:lease"];

/// Read as mistakes, lest they pass for subheadings of the patch above.
const OTHER_VERBS: &[&str] = &["Add", "Delete", "Edit", "Insert", "Prepend", "Remove", "Update"];

keywords! {
    pub enum Verb {
        Replace = "Replace" | "替换",
        Append = "Append" | "追加",
    }
}

#[derive(Debug)]
pub struct Request<'t> {
    pub opener: Slice<'t>,
    /// Without one, it runs to the next opener or the end of the text.
    pub closer: Option<Slice<'t>>,
    pub kind: RequestKind<'t>,
}

#[derive(Debug)]
pub enum RequestKind<'t> {
    /// With the first line that belongs to no patch.
    Change(Vec<Patch<'t>>, Option<Slice<'t>>),
    /// Each bullet names a file, and the other lines give the reason.
    Lease { files: Vec<Slice<'t>>, reason: Vec<Slice<'t>> },
    /// With all that the opener says.
    Unknown(Slice<'t>),
}

#[derive(Debug)]
pub struct Patch<'t> {
    pub verb: Written<'t, Verb>,
    pub heading: Slice<'t>,
    /// Whole lines, without the blank ones at either end, or a copy of the heading.
    pub body: Slice<'t>,
    /// The title and the level of each heading in the body.
    pub subheadings: Vec<(Slice<'t>, u8)>,
}

impl<'t> Request<'t> {
    /// The real ones of a text. One in code or in a quote is only a mention.
    pub fn all(outline: &Outline<'t>) -> Vec<Request<'t>> {
        let is_closer = |span: &&Span<'t>| span.inner.text == "/brief";
        let markers = outline.markers().filter(|span| {
            is_closer(span) || PREFIXES.iter().any(|it| span.inner.text.starts_with(it))
        });
        let (mut markers, mut requests) = (markers.peekable(), Vec::new());
        while let Some(opener) = markers.find(|span| !is_closer(span)) {
            let end =
                markers.peek().map_or(outline.source.range().end(), |it| it.whole.range().start());
            let mut lines = outline.lines_in(TextRange::new(opener.whole.range().end(), end));
            lines.retain(|line| !line.whole.trim().is_empty());
            let kind = match opener.inner.text {
                CHANGE_MARKER => read_change(outline, &lines),
                LEASE_MARKER => read_lease(outline, &lines),
                _ => RequestKind::Unknown(opener.inner),
            };
            let closer = markers.next_if(is_closer).map(|span| span.whole);
            requests.push(Request { opener: opener.whole, closer, kind });
        }
        requests
    }
}

fn read_change<'t>(outline: &Outline<'t>, lines: &[Line<'t>]) -> RequestKind<'t> {
    let (mut patches, mut stray) = (Vec::<Patch<'t>>::new(), None);
    for line in lines {
        let level = if let Role::Heading(level) = line.role { Some(level) } else { None };
        let order = line.content.key_value().filter(|_| level.is_some());
        let order = order.map(|(verb, heading)| (Written::<Verb>::read(verb), heading));
        match (order, patches.last_mut()) {
            (Some((verb, heading)), _)
                if verb.known.is_some() || is_one_of(verb.source.text, OTHER_VERBS) =>
            {
                let heading = heading.trim_also(&['#', '`', '*']);
                patches.push(Patch {
                    verb,
                    heading,
                    body: heading.after(heading),
                    subheadings: Vec::new(),
                });
            }
            (_, None) => stray = stray.or(Some(line.content)),
            (_, Some(patch))
                if level.is_some()
                    && patch.body.is_empty()
                    && crate::spec::is_same_title(line.content, patch.heading) => {}
            (_, Some(patch)) => {
                let first = if patch.body.is_empty() { line.whole } else { patch.body };
                patch.body = outline.cover(first, line.whole);
                patch.subheadings.extend(level.map(|level| (line.content, level)));
            }
        }
    }
    RequestKind::Change(patches, stray)
}

fn read_lease<'t>(outline: &Outline<'t>, lines: &[Line<'t>]) -> RequestKind<'t> {
    let (bullets, others): (Vec<&Line<'t>>, Vec<_>) = lines.iter().partition(|line| line.is_bullet);
    let file =
        |line: &&Line<'t>| outline.leading_span(line.content).map_or(line.content, |it| it.inner);
    RequestKind::Lease {
        files: bullets.iter().map(file).collect(),
        reason: others.iter().map(|line| line.content).collect(),
    }
}
