//! 74x: the blocks in which an agent asks for a change to the spec, or for a lease.

super::rules! {
    /// A request stands between its marker and `<!-- /brief -->`. A change holds only patches, each a
    /// heading `Replace:` or `Append:` with Markdown below it. A lease holds a bullet for each file,
    /// and a line that says why. A reply makes one request at most.
    ///
    /// ```markdown
    /// <!-- brief:spec-change:v1 -->
    /// ### Append: Development Plan
    /// - [ ] TASK-004: Export invoices
    /// <!-- /brief -->
    /// ```
    MALFORMED_REQUEST: Error "E740", "Malformed request", "start each patch with `### Replace: HEADING` or `### Append: HEADING`";

    /// A patch names a heading that the spec lacks or has twice, covers the same text as another
    /// patch, or holds a heading that would end its section. A usual section that is missing, such as
    /// Validation, is created.
    MISPLACED_PATCH: Error "E741", "Patch has no place", "name one heading of the spec";

    /// With the patches applied, the spec would have an error, such as a secret or an unanswered
    /// question; or what they add would have no effect, as a task without an id has none.
    BREAKING_PATCH: Error "E742", "Patched spec does not check", "correct the patch";

    /// A task is ticked on evidence, and never by a patch.
    TICKING_PATCH: Error "E743", "Patch ticks a task", "leave it as `[ ]`, run its check and report";

    /// A lease is for files that are named one by one. It is never for the spec, brief's state, or a
    /// file that usually holds secrets, such as `.env` or a key.
    FORBIDDEN_LEASE: Error "E744", "File cannot be leased", "ask the user to make this change";
}
