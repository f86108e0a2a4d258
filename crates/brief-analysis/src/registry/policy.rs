//! 4xx and 5xx: what a task permits, what it does with results, and whether that fits its goal.

super::rules! {
    /// A `deny` pattern or a `forbids` entry blocks every call that this `allow` pattern permits.
    SHADOWED_ALLOW: Warning "W408", "`allow` covered by `deny`", "narrow the rule that blocks it, or remove this one";

    /// An `allow` pattern leaves free a parameter called `path`, `file`, `filename`, `ref`,
    /// `branch`, `sha`, `content`, `body`, `command`, `query`, `url` or `key`. Write `name = *` if
    /// any value is meant.
    UNCONSTRAINED_ARGUMENT: Warning "W409", "Sensitive argument left free", "constrain it, or write `name = *`";

    /// The result of a call is given a name that nothing reads, in this step or a later one, and
    /// that `provides` does not list. A name that starts with `_` is exempt.
    ///
    /// A result that its interface marks `@once` gets this warning when it is given no name at all.
    UNUSED_RESULT: Warning "W410", "Unused result", "use it, or bind it to `_`";

    /// The call returns a `Result`, and nothing looks at whether it failed. `?` ends the step on
    /// failure; `match` handles it.
    UNHANDLED_RESULT: Warning "W411", "Failure ignored", "add `?`";

    /// A `forbids` entry names no skill or function that exists, so it forbids nothing. A skill
    /// counts if it is imported or has an interface. `func "Skill.*"` means all of its functions.
    FORBIDS_NOTHING: Warning "W412", "`forbids` entry names nothing", "correct the name, or remove the entry";

    /// Globs have no `{a,b}`. The braces match only themselves, so a `deny` with them blocks neither
    /// `a` nor `b`.
    LITERAL_BRACES: Warning "W413", "Braces in a pattern", "write a pattern for each choice";

    /// A skill that `forbids` names is also in `uses`, or a step calls it.
    FORBIDDEN_SKILL: Error "E420", "Forbidden skill", "stop using the skill, or remove it from `forbids`";

    /// A step calls a function that `forbids` names.
    FORBIDDEN_FUNCTION: Error "E421", "Forbidden function", "remove the call, or the entry in `forbids`";

    /// A pattern names a skill that is not in `uses`, or a function that the skill lacks. It can
    /// never match, so a `deny` would protect nothing.
    UNKNOWN_PATTERN_TARGET: Error "E423", "Pattern names nothing", "correct the name";

    /// With an `allow` block, only what it lists may be called. An empty one permits nothing.
    EMPTY_ALLOW: Error "E424", "Empty `allow`", "list what the agent may call, or remove the block";

    /// A pattern tests a parameter or a field that the function does not have.
    UNKNOWN_PATTERN_PARAMETER: Error "E425", "Pattern names an unknown parameter", "correct the name";

    /// A string with `*`, `?` or `[` is a glob. `**` must be a whole path segment, and each `[`
    /// needs its `]`. Write `[*]`, `[?]` or `[[]` for the character itself.
    INVALID_GLOB: Error "E426", "Invalid glob", "correct the glob";

    /// The task's own `allow` or `deny` would refuse this call. An argument whose value is not
    /// known while checking never causes this.
    BLOCKED_STEP: Error "E427", "Step blocked by the task's policy", "change the call or the pattern";

    /// A pattern compares a parameter with a value of another type, or with one that the
    /// parameter's constraints rule out, or with two values at once. No valid call can match it.
    IMPOSSIBLE_PATTERN: Error "E428", "Pattern can never match", "use a value that the parameter can have";

    /// A clause of the goal asks for an action, such as "delete" or "deploy", that no function of
    /// the task's skills offers, going by their names and `///` descriptions.
    ///
    /// Only the English verb that starts a clause is judged, with its synonyms. A negated clause
    /// is not, nor is work that the agent does by itself, such as "summarise", or by editing a file,
    /// such as "remove dead code". The rule is silent
    /// if any skill in `uses` has no descriptions, or can run arbitrary commands.
    UNCOVERED_GOAL: Error "E501", "Goal needs a function that the task lacks", "add a skill that can do it, or reword the goal";

    /// A clause of the goal asks for an action, and `forbids`, `deny` or `allow` shuts out every
    /// function that offers it. A pattern that only limits arguments shuts out none. Goals are
    /// read as for E501.
    CONTRADICTED_GOAL: Error "E503", "Goal contradicts the policy", "permit the function, or reword the goal";

    /// A clause of the goal asks for an action that a skill offers, but no step calls that
    /// function. Without an `allow` block, a task with steps permits only what they call.
    UNPERFORMED_GOAL: Warning "W504", "No step does what the goal asks", "call the function in a step, or list it in `allow`";
}
