//! 0xx: files that cannot be read, lexed or parsed, and the manifest.

super::rules! {
    /// The file holds something that is no part of the language: a stray character, a string that
    /// is never closed, a block comment, a number that does not fit in 64 bits, or bytes that are
    /// not text.
    ///
    /// Files are read as UTF-8, or as UTF-16 when they start with its byte-order mark. Outside
    /// strings and comments, only ASCII is allowed.
    BAD_TEXT: Error "E000", "Unreadable text", "remove it, or put it in a string or a comment";

    /// The text does not follow the grammar, or nests more than 256 deep. An `effect` or an
    /// interface that declares one function twice gets this code too, as does a function without
    /// a result type in a strict interface.
    ///
    /// A task or test with a syntax error gets no other diagnostic until it parses. The rest of
    /// the file is still checked, unless the error is in an import or a declaration, on which all
    /// of it may depend.
    SYNTAX: Error "E001", "Syntax error", "correct the syntax";

    /// The file does not exist, may not be read, or is larger than 32 MiB.
    UNREADABLE_FILE: Error "E002", "Unreadable file", "check the path and its permissions";

    /// `brief.toml` is not TOML, or a key holds the wrong kind of value. Until it is mended, the
    /// skills and verifiers that it might name are not reported as missing.
    INVALID_MANIFEST: Error "E003", "Invalid manifest", "correct the TOML";

    /// `brief.toml` has a key that means nothing to this version, so it has no effect.
    UNKNOWN_MANIFEST_KEY: Warning "W004", "Unknown manifest key", "correct the key or remove it";

    /// A contract holds nothing but comments, or an interface declares no function.
    EMPTY_FILE: Warning "W005", "Empty file", "write its contents, or delete it";

    /// An entry of `[ci] examples` in `brief.toml` matches no file that can be checked. A CI run that
    /// checks nothing must not pass.
    EMPTY_CI_ENTRY: Error "E006", "`[ci]` entry matches nothing", "correct the entry, or remove it";

    /// A key of `[checkpoint]`, `[outcome]` or `[state]` holds a value that it cannot take. That one key
    /// keeps the value that it would have without this line, and all other settings stay in force.
    BAD_SETTING: Warning "W007", "Setting has no effect", "correct the value";

    /// `brief.toml` and `.project_wiki/PROJECT_SPEC.md` are looked for by those names. Where the file
    /// system tells letter case apart, a file with another case is never found: its settings have no
    /// effect, or the project is not supervised.
    MISCASED_NAME: Warning "W008", "File name in another letter case", "rename the file";

    /// The checker itself failed on this file. The file counts as failing, and the others are
    /// still checked.
    CHECKER_FAILED: Error "E009", "Internal error", "report this, with the file, as a bug in brief";
}
