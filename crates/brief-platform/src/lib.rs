//! What differs between operating systems. Other crates ask here, and have no `cfg` for it.
//!
//! `unix` and `windows` offer the same items. The first describes them, the second only its gaps.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

pub const IS_WINDOWS: bool = cfg!(windows);
pub const IS_LINUX_X86_64: bool = cfg!(all(target_os = "linux", target_arch = "x86_64"));
/// Whether two spellings of a file's name may lead to one file.
pub const NAMES_MAY_IGNORE_CASE: bool = !cfg!(target_os = "linux");

#[cfg(feature = "tokio")]
pub type Reader = Box<dyn tokio::io::AsyncRead + Unpin>;
#[cfg(feature = "tokio")]
pub type Writer = Box<dyn tokio::io::AsyncWrite + Unpin>;
