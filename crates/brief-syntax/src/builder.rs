//! Builds green nodes bottom up.
//!
//! Rowan's own builder interns every small node, which costs more than the rest of parsing. This
//! one shares tokens only, through a small table that each thread keeps between parses.

use std::hash::Hasher;

use rowan::{GreenNode, GreenToken, NodeOrToken};

use crate::Kind;

const SLOTS: usize = 1024;

/// Longer tokens are seldom repeated.
const MAX_SHARED_BYTES: usize = 32;

pub(crate) struct Builder {
    children: Vec<NodeOrToken<GreenNode, GreenToken>>,
    /// A slot for each kind of keyword and mark, then the slots that other tokens hash to.
    tokens: Vec<Option<GreenToken>>,
}

/// Where a node's first child is.
#[derive(Clone, Copy)]
pub(crate) struct Mark(usize);

impl Default for Builder {
    fn default() -> Builder {
        Builder { children: Vec::new(), tokens: vec![None; Kind::Source as usize + SLOTS] }
    }
}

impl Builder {
    pub(crate) fn mark(&self) -> Mark {
        Mark(self.children.len())
    }

    /// Pushes a keyword or a mark that is spelt as its kind says.
    #[inline]
    pub(crate) fn fixed_token(&mut self, kind: Kind) {
        let slot = &mut self.tokens[kind as usize];
        let token = slot.get_or_insert_with(|| GreenToken::new(kind.into(), kind.text()));
        self.children.push(token.clone().into());
    }

    /// Most whitespace is one space.
    #[inline]
    pub(crate) fn space(&mut self) {
        let slot = &mut self.tokens[Kind::Whitespace as usize];
        let token = slot.get_or_insert_with(|| GreenToken::new(Kind::Whitespace.into(), " "));
        self.children.push(token.clone().into());
    }

    #[inline]
    pub(crate) fn token(&mut self, kind: Kind, text: &str) {
        if text.len() > MAX_SHARED_BYTES {
            return self.children.push(GreenToken::new(kind.into(), text).into());
        }
        let mut hasher = rustc_hash::FxHasher::with_seed(kind as usize);
        hasher.write(text.as_bytes());
        let slot = &mut self.tokens[Kind::Source as usize + hasher.finish() as usize % SLOTS];
        let token = match slot {
            Some(token) if token.kind() == kind.into() && token.text() == text => token,
            _ => slot.insert(GreenToken::new(kind.into(), text)),
        };
        self.children.push(token.clone().into());
    }

    /// Wraps all that was pushed since `mark`, which stays valid for wrapping the result again.
    pub(crate) fn node(&mut self, mark: Mark, kind: Kind) {
        let node = self.take(mark, kind);
        self.children.push(node.into());
    }

    pub(crate) fn take(&mut self, mark: Mark, kind: Kind) -> GreenNode {
        GreenNode::new(kind.into(), self.children.drain(mark.0..))
    }

    /// Gives back what a very large text took.
    pub(crate) fn shrink(&mut self) {
        self.children.shrink_to(4096);
    }

    pub(crate) fn discard(&mut self, mark: Mark) {
        self.children.truncate(mark.0);
    }
}
