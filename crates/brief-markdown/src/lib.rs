//! Lossless Markdown trees, with typed views of the project spec and of contract blocks.
//!
//! A [`Document`] is the tree. An [`Outline`] lays it out in lines, and the views in [`spec`],
//! [`block`], [`request`] and [`manual`] borrow from that. They record what is written, mistakes included, and judge nothing.
//! Nothing here knows salsa or a file.

pub mod block;
mod keyword;
pub mod manual;
mod outline;
pub mod request;
mod slice;
pub mod spec;
mod tree;
pub mod writing;

pub use keyword::{Keyword, Written, means_nothing};
pub use outline::Outline;
pub use slice::Slice;
pub use tree::{Document, MAX_NESTING, Markdown, SyntaxKind, SyntaxNode};
