//! Puts new text in place of a file's, and keeps all else about the file.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use crate::{Content, read_stream};

/// What reading takes away from a file: its byte-order mark, and with that its encoding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Encoding(Option<&'static encoding_rs::Encoding>);

impl Encoding {
    /// Like `read_stream`, for text that will be written out again.
    pub fn read(mut stream: impl Read) -> io::Result<(Content, Encoding)> {
        let mut head = Vec::new();
        stream.by_ref().take(3).read_to_end(&mut head)?;
        let marked = encoding_rs::Encoding::for_bom(&head).map(|(encoding, _)| encoding);
        Ok((read_stream(head.chain(stream)), Encoding(marked)))
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        // `encoding_rs` reads UTF-16 but does not write it.
        let units = || "\u{feff}".encode_utf16().chain(text.encode_utf16());
        match self.0 {
            None => text.into(),
            Some(it) if it == encoding_rs::UTF_16LE => units().flat_map(u16::to_le_bytes).collect(),
            Some(it) if it == encoding_rs::UTF_16BE => units().flat_map(u16::to_be_bytes).collect(),
            Some(_) => ["\u{feff}", text].concat().into(),
        }
    }
}

/// Who may use a new file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Usual,
    Private,
    Program,
}

/// Replaces `old`, which the file must still hold, with `new`. A reader sees one or the other, and
/// a failure leaves the file as it was.
pub fn rewrite(path: &Path, old: &str, new: &str) -> io::Result<()> {
    let (content, encoding) = Encoding::read(File::open(path)?)?;
    if !matches!(content, Content::Text(text) | Content::Garbled(text) if *text == old) {
        return Err(changed_meanwhile());
    }
    replace(path, &encoding.encode(new))
}

/// Like `rewrite`, for any bytes.
pub fn rewrite_bytes(path: &Path, old: &[u8], new: &[u8]) -> io::Result<()> {
    if fs::read(path)? == old { replace(path, new) } else { Err(changed_meanwhile()) }
}

/// Removes a file that still holds `old`.
pub fn remove_file(path: &Path, old: &[u8]) -> io::Result<()> {
    if fs::read(path)? == old { fs::remove_file(path) } else { Err(changed_meanwhile()) }
}

fn changed_meanwhile() -> io::Error {
    io::Error::other("it has changed since it was read")
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let target = dunce::canonicalize(path)?;
    let metadata = fs::metadata(&target)?;
    if metadata.permissions().readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    let temporary = temporary_beside(&target, bytes, Access::Private)?;
    brief_platform::copy_owner(&metadata, temporary.as_file());
    temporary.as_file().set_permissions(metadata.permissions())?;
    temporary.persist(target)?;
    Ok(())
}

/// Makes a file whole or not at all. Its folder must exist, and it must not.
pub fn create_file(path: &Path, bytes: &[u8], access: Access) -> io::Result<()> {
    temporary_beside(path, bytes, access)?.persist_noclobber(path)?;
    Ok(())
}

fn temporary_beside(path: &Path, bytes: &[u8], access: Access) -> io::Result<NamedTempFile> {
    let mut options = brief_platform::file_options(match access {
        Access::Usual => 0o666,
        Access::Private => 0o600,
        Access::Program => 0o777,
    });
    options.write(true).create_new(true);
    let folder = path.parent().unwrap_or(path);
    let temporary = tempfile::Builder::new().make_in(folder, |path| options.open(path))?;
    temporary.as_file().write_all(bytes)?;
    temporary.as_file().sync_all()?;
    Ok(temporary)
}

/// Like `rewrite`, for a file that need not exist. `old` is what was found there.
pub fn write_file(path: &Path, old: &Content, new: &str) -> io::Result<()> {
    match old {
        Content::Text(old) | Content::Garbled(old) => rewrite(path, old, new),
        _ => {
            fs::create_dir_all(path.parent().unwrap_or(path))?;
            create_file(path, new.as_bytes(), Access::Usual)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_made_meanwhile_is_not_overwritten() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.brief");
        fs::write(&path, "edited").unwrap();
        let refusal = rewrite(&path, "old", "new").unwrap_err();
        assert_eq!(refusal.to_string(), "it has changed since it was read");
        assert_eq!(fs::read_to_string(&path).unwrap(), "edited");
    }
}
