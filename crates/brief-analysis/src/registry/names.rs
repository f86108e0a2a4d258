//! 1xx: the shape of a task, the names in it, and linear values.

super::rules! {
    /// Every task states a `goal`: the sentence that tells the agent, and a reviewer, what the
    /// task is for.
    MISSING_GOAL: Error "E101", "Task without a goal", "add `goal = \"…\"`";

    /// A skill is named in `uses`, or called in a test, but the file has no `import skill` for it.
    /// A skill that an inline `effect` describes must be imported too.
    NOT_IMPORTED: Error "E102", "Skill not imported", "import the skill";

    /// `brief skillgen` wrote this interface from the README or `SKILL.md` beside it, and that file
    /// no longer has the hash in the `// Source:` line. Line ends and a byte-order mark do not count.
    ///
    /// To keep an interface by hand from now on, remove that line.
    STALE_INTERFACE: Warning "W102", "Interface older than its README", "run `brief skillgen --force` in its folder";

    /// A step calls a skill that its task does not list in `uses`. That list is the outer bound of
    /// what the agent may touch.
    NOT_IN_USES: Error "E103", "Skill not in `uses`", "add the skill to `uses`";

    /// A linear value may be passed on once. A value is linear when its `let` is marked `@once` or
    /// `@affine`, or when the interface marks the result so.
    ///
    /// Reading a field or matching on the value does not spend it. Each arm of a `match` may pass
    /// it once. A step under `retry` may not pass a value from an earlier step, since it may run
    /// again.
    LINEAR_REUSED: Error "E104", "Linear value passed twice", "pass it only once, or pass one of its fields";

    /// The interface marks this result `@once`, as it does for a handle that must be committed or
    /// released, and the name that holds it is never used. An `@affine` result may be dropped.
    LINEAR_UNUSED: Error "E105", "Linear value never used", "pass it to the function that finishes with it";

    /// A group such as `type Core = [Auth, Session]` lists a name that is neither an imported skill
    /// nor another group.
    UNKNOWN_GROUP_MEMBER: Error "E106", "Unknown group member", "import the skill, or remove it from the group";

    /// An imported skill has no interface, or an empty one, so its calls cannot be checked. For a
    /// skill `N`, the first of these files that exists is used:
    ///
    /// 1. `N.briefskill` in the folder that `[skills.N] path` names in `brief.toml`;
    /// 2. `.claude/skills/N/N.briefskill` in the contract's folder, then in each folder above it up
    ///    to the project's root, if there is one, then in the working folder;
    /// 3. `N.briefskill` beside the contract.
    ///
    /// An inline `effect N { … }` stands in for the file. `brief check --allow-missing-skills`
    /// leaves this error out.
    MISSING_INTERFACE: Error "E107", "Missing interface", "write the interface, or give its folder in `brief.toml`";

    /// Two tasks, steps, types, variants, fields, parameters or arguments have one name, or a task
    /// has a second `goal`, `effects`, `extras` or `provides`.
    DUPLICATE: Error "E108", "Duplicate", "rename or remove one of them";

    /// `extras = ["name": "value"]` gives its inputs no types. The form `extras { name: Type }`
    /// does, and lets each use of them be checked.
    TEXT_EXTRAS: Warning "W103", "Untyped extras", "write `extras { name: Type }`";

    /// `@BriefBuilder` marks a task that builds something, and `provides` says what.
    BUILDER_WITHOUT_PROVIDES: Warning "W104", "Builder without `provides`", "add `provides { name: Type }`";

    /// No declaration, interface, `extras` or `provides` names this opaque type.
    UNUSED_OPAQUE_TYPE: Warning "W105", "Unused opaque type", "use it or remove it";

    /// The task has steps, yet none calls this skill, and no `allow` pattern names it. A contract
    /// should grant no more than its work needs.
    UNUSED_SKILL: Warning "W106", "Unused skill", "remove it from `uses`";

    /// The name is not an input, an earlier `let` or a variant, so nothing is known of its value.
    /// Each such name is reported once in a task. A condition in `pre` or `post` may use any name
    /// that does not look like a slip for a bound one.
    UNBOUND_NAME: Warning "W107", "Unbound name", "declare it in `extras`, or bind it with `let`";

    /// An import, an entry of a list, a test's title or an arm of a `match` repeats an earlier one,
    /// or can never be reached. It does no harm and has no effect.
    REDUNDANT: Warning "W108", "Redundant entry", "remove it";

    /// The name is accepted, since annotations and types may be called anything, but it is so near
    /// to a built-in one that it is probably a slip. As written, it has none of that meaning.
    LIKELY_MISSPELT: Warning "W109", "Likely misspelling", "correct the name";
}
