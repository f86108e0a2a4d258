//! 6xx: `PROJECT_SPEC.md`.

super::rules! {
    /// No work can start without Project Goal, Allowed Scope, Protected Scope, Development Plan and
    /// Acceptance Criteria. Each is a heading, in English or Chinese, with or without a number.
    /// Naming one in a sentence, or in a subheading of another section, does not count.
    MISSING_SECTION: Error "E601", "Missing section", "add the missing headings and fill them in";

    /// A full spec also has Project Mode, User Requirements, Non-Goals, Stop Conditions and
    /// Submission Requirements. Without them an agent has to guess what to leave alone and when to
    /// ask. They are reported once the sections of E601 are all there.
    MISSING_EXPECTED_SECTION: Warning "W602", "Missing expected section", "add the missing headings and fill them in";

    /// Two headings name the same section. Both are read, but a person who finds one will take it
    /// for the whole.
    REPEATED_SECTION: Warning "W603", "Repeated section", "merge the two sections";

    /// A section that work depends on holds nothing, or only comments or a word such as `TBD`.
    /// Where there is truly nothing to protect, write `None` under Protected Scope.
    EMPTY_SECTION: Error "E604", "Empty section", "fill it in";

    /// One of the sections of W602 holds nothing, or only comments or a word such as `TBD`.
    EMPTY_EXPECTED_SECTION: Warning "W605", "Empty expected section", "fill it in, or write `None`";

    /// Project Mode names neither `supervised_project_development`, which is right for nearly every
    /// project, nor `specpilot_self_development`.
    UNKNOWN_PROJECT_MODE: Warning "W606", "Unknown project mode", "write `supervised_project_development`";

    /// Project Mode names both modes and selects neither, as a template does. A line `Mode: …` or a
    /// ticked box selects one, and the other may then stay.
    AMBIGUOUS_PROJECT_MODE: Warning "W607", "Ambiguous project mode", "keep the one that applies";

    /// `NEEDS_USER_CONFIRMATION` stands where an answer belongs, so the spec is not ready. A sentence
    /// that only speaks of the word, a quote and a code block do not count.
    OPEN_PLACEHOLDER: Error "E608", "Unanswered question", "replace it with the answer";

    /// A heading or a label is nearly one that a spec may leave out: Active Mission Snapshot,
    /// Validation, GitHub Sync Policy, its `Mode:`, or a task's `Check:` or `Contract:`. What it
    /// says has no effect.
    MISSPELT_NAME: Warning "W609", "Misspelt heading or label", "correct the spelling";

    /// The plan has no task, so there is nothing to work on. A task is a list item with a checkbox,
    /// an id and a title. One in a code block, a quote or a comment is only a sample.
    ///
    /// ```markdown
    /// - [ ] TASK-001: Parse a statement
    /// ```
    NO_TASKS: Error "E610", "No tasks", "add a task, such as `- [ ] TASK-001: Its title`";

    /// Two tasks have the same number, so a report could mean either. Leading zeros make no
    /// difference.
    DUPLICATE_TASK: Error "E611", "Duplicate task", "give it a number of its own";

    /// A line looks like a task and is not read as one, so the plan could be finished without it; or
    /// a task has no title.
    ///
    /// A task starts with any bullet or number, then `[ ]` or `[x]`, then `TASK-` and digits. A
    /// checkbox nested in a task is a step of that task, and needs no id.
    MALFORMED_TASK: Warning "W612", "Malformed task", "write it as `- [ ] TASK-001: Its title`";

    /// A task's `Check:`, a bullet under Validation or that whole section has no command in backticks
    /// or in a code block. Prose cannot be run, so it can never show that the work is done. Or it expects
    /// an output, though only the exit status counts; or it is one line of a script, such as a `cd`.
    CHECK_WITHOUT_COMMAND: Warning "W613", "Check without a command", "put the command in backticks, or leave the check out";

    /// A task's `Contract:` names no task in a `.brief` file of the project. The path starts at the
    /// project's root. `#Task` may be left out when the file has only one.
    ///
    /// ```markdown
    /// - [ ] TASK-004: Close stale issues
    ///   - Contract: `contracts/triage.brief#CloseStale`
    /// ```
    BROKEN_CONTRACT: Error "E614", "Broken contract link", "name a contract as `path/file.brief#Task`";

    /// The snapshot's task range names a task that the plan lacks, runs backwards, or leaves out the
    /// current task, which is the first one not ticked. An agent reads the snapshot first, and would
    /// start on the wrong task.
    STALE_SNAPSHOT: Warning "W620", "Snapshot contradicts the plan", "bring the snapshot up to date";

    /// One path is in both Allowed Scope and Protected Scope. It counts as protected. A narrower
    /// entry inside a wider one is no conflict: the more specific entry holds.
    SCOPE_CONFLICT: Warning "W630", "Conflicting scopes", "remove one of the two entries";

    /// A program can hold an agent to a path or a glob from the project's root, and to nothing else.
    /// This entry is prose, lies outside the project, is no valid glob, or has a condition such as
    /// "only when asked". An entry with a condition counts as if it had none. A path in the
    /// middle of a remark or a sentence is not read, and needs a bullet of its own.
    UNENFORCEABLE_SCOPE: Warning "W631", "Scope cannot be enforced", "start each bullet with a path or a glob in backticks";

    /// A policy with `Mode: github-sync` must state GitHub account, Auth method, Credentials,
    /// Repository, Repository creation policy, Visibility, Marker nodes and Allowed automatic
    /// operations. A policy with no `Mode` is local-only, whatever else it lists.
    INCOMPLETE_GITHUB_POLICY: Warning "W640", "Incomplete GitHub policy", "state what is missing, or use `Mode: local-only`";

    /// A value in the GitHub policy is unknown, or contradicts another.
    ///
    /// | Key | Values |
    /// |-|-|
    /// | Mode | `local-only`, `github-sync` |
    /// | Credentials | `available`, `unavailable` |
    /// | Repository | `owner/name` |
    /// | Repository creation policy | `existing`, `new` |
    /// | Visibility | `public`, `private` |
    /// | Allowed automatic operations | `commit`, `push`, `tag`, `release`, `pull request`, `issue` |
    INVALID_GITHUB_POLICY: Warning "W641", "Invalid GitHub policy", "correct the value";

    /// The spec seems to hold a private key, a token or a password. A spec is committed and shown to
    /// models, so code blocks and comments are searched too. Say where the secret is kept instead,
    /// as in `Token: read from the CI environment`.
    SECRET: Error "E650", "Secret in the spec", "remove it, and revoke it if it is real";
}
