//! The value of a field. Every line under a label ends up in one of its items.

use super::{Tag, claims};
use crate::outline::{Line, Role};
use crate::slice::COLONS;
use crate::{Outline, Slice, means_nothing};

/// An outermost bullet with all that is nested in it, or a run of prose.
#[derive(Debug)]
pub struct Item<'t> {
    pub source: Slice<'t>,
    /// Without the bullet. A wrapped bullet is on one line.
    pub text: String,
    pub is_bullet: bool,
    pub tag: Option<Tag<'t>>,
    indent: u32,
}

impl Item<'_> {
    pub fn is_empty(&self) -> bool {
        means_nothing(&self.text)
    }

    /// Whether `line` goes on with this item.
    fn takes(&self, line: &Line<'_>, is_tagged: bool, after_blank: bool) -> bool {
        // One space more is untidiness, and no nesting.
        let is_nested = self.is_bullet && line.indent > self.indent + 1;
        let is_lead_in = !self.is_bullet && self.text.ends_with(COLONS);
        if is_tagged {
            // Each tag is a claim of its own, wherever it stands.
            self.tag.is_none() && (is_nested || is_lead_in)
        } else if line.is_bullet {
            is_nested || is_lead_in
        } else {
            is_nested || !self.is_bullet || !after_blank || !line.is_prose()
        }
    }
}

/// `inline` is what follows the label on its own line.
pub(super) fn read<'t>(
    outline: &Outline<'t>,
    inline: Slice<'t>,
    below: &[Line<'t>],
    is_proof: bool,
) -> Vec<Item<'t>> {
    let first =
        Line { whole: inline, content: inline, indent: 0, is_bullet: false, role: Role::Text };
    let mut items: Vec<Item<'t>> = Vec::new();
    let mut after_blank = false;
    for line in [first].iter().chain(below) {
        if line.role == Role::Blank || line.content.is_empty() {
            after_blank = true;
            continue;
        }
        let text = match line.role {
            Role::Quote => line.content.skip_while(|char| char == '>').trim(),
            _ => line.content,
        };
        let has_claims = is_proof && line.role != Role::Code;
        let claims = if has_claims { claims::read(outline, text) } else { vec![(text, None)] };
        for (source, tag) in claims.into_iter().filter(|(source, _)| !source.is_empty()) {
            let leads = tag.is_some_and(|tag| tag.source.range().start() == source.range().start());
            // A tag at the end of a wrapped line may be the first that its item has.
            let goes_on = |item: &&mut Item<'t>| {
                item.takes(line, leads || (tag.is_some() && item.tag.is_some()), after_blank)
            };
            match items.last_mut().filter(goes_on) {
                Some(item) => {
                    let is_wrapped = item.is_bullet && line.is_prose() && !line.is_bullet;
                    item.text.push(if is_wrapped { ' ' } else { '\n' });
                    item.text.push_str(source.text);
                    item.source = outline.cover(item.source, source);
                    item.tag = item.tag.or(tag);
                    if line.is_bullet && !item.is_bullet {
                        (item.is_bullet, item.indent) = (true, line.indent);
                    }
                }
                None => {
                    let Line { is_bullet, indent, .. } = *line;
                    items.push(Item { source, text: source.text.into(), is_bullet, tag, indent });
                }
            }
        }
        after_blank = false;
    }
    items
}
