//! Each keyword and built-in annotation: where it stands, how it is written, and what it is for.
//! Completion and hover both read this.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Position {
    ContractTop,
    InterfaceTop,
    /// At the top of either kind of file, or in an interface's braces.
    TypeDeclaration,
    Signatures,
    Header,
    Member,
    Needs,
    Forbids,
    Step,
    Test,
    /// In a step or a test.
    Statement,
    Expression,
    Assertion,
    OnType,
    OnStatement,
    OnTask,
}

pub(crate) struct Keyword {
    pub(crate) position: Position,
    pub(crate) label: &'static str,
    pub(crate) snippet: &'static str,
    pub(crate) documentation: &'static str,
}

macro_rules! keywords {
    ($($position:ident { $($label:literal, $snippet:literal, $documentation:literal;)* })*) => {
        &[$($(Keyword { position: Position::$position, label: $label, snippet: $snippet, documentation: $documentation },)*)*]
    };
}

pub(crate) const KEYWORDS: &[Keyword] = keywords! {
    ContractTop {
        "task", "task ${1:Name} : TaskBrief uses [$2] {\n    goal   = \"$3\"\n\n    step ${4:Start} {\n        $0\n    }\n}",
            "One job for an agent: its goal, the skills that it may use, and its steps.";
        "import skill", "import skill \"$1\"", "Brings in a skill's interface, so that tasks may use it.";
        "test", "test \"${1:title}\" {\n    $0\n}", "Calls, mocks and assertions. Together, a file's tests must pass each `@enum` value and both ends of each `@range` of the functions that they call.";
        "effect", "effect ${1:Skill} {\n    $0\n}", "The functions of an imported skill, in place of its interface's.";
        "protocol", "protocol ${1:Name} {\n    $0\n}", "A named set of signatures.";
    }
    InterfaceTop {
        "interface", "interface ${1:Skill} {\n    $0\n}", "The functions of one skill.";
        "effects", "effects [${1:network}]", "Labels that each task which calls this skill must declare too.";
    }
    TypeDeclaration {
        "struct", "struct ${1:Name} {\n    ${2:field}: ${3:String}\n}", "A record with known fields.";
        "sealed type", "sealed type ${1:Name} = ${2:First} | ${3:Second}", "A closed set of variants. A `match` on one must cover them all.";
        "opaque type", "opaque type ${1:Name}", "A value that can only be handed on.";
        "type", "type ${1:Name} = ${2:String}", "Another name for a type and its constraints. With `[A, B]`, a group of skills.";
    }
    Signatures {
        "fn", "fn ${1:name}(${2:parameter}: ${3:String}) -> ${4:Unit}", "A function. `///` lines above it describe it.";
    }
    Header {
        "uses", "uses [$1]", "The skills that the task may touch.";
    }
    Member {
        "goal", "goal   = \"$1\"", "What the task is for, in one sentence. Every task needs one.";
        "step", "step ${1:Name} {\n    $0\n}", "Calls to make. Without an `allow` block, the agent may call only what the steps do.";
        "allow", "allow {\n    $0\n}", "The only calls that the agent may make, as in `Mail.send(to = \"*@corp.example\")`.";
        "deny", "deny {\n    $0\n}", "Calls that the agent may not make, even where `allow` lists them.";
        "forbids", "forbids {\n    $0\n}", "Skills and functions that the task rules out altogether.";
        "needs", "needs {\n    $0\n}", "What must be set before the task starts.";
        "extras", "extras { ${1:name}: ${2:String} }", "The task's inputs.";
        "provides", "provides { ${1:name}: ${2:String} }", "The bindings that are the task's outputs.";
        "effects", "effects [$1]", "The effects of the skills that the task calls, such as `network`.";
        "parallel", "parallel { $1 }", "Steps that may run at the same time.";
        "fallback", "fallback { $1 }", "Steps to try in turn, until one succeeds.";
        "retry", "retry(${1:3}) { $2 }", "A step to try up to this many more times if it fails.";
        "test", "test \"${1:title}\" {\n    $0\n}", "A test that may use the task's skills and inputs.";
    }
    Needs {
        "env", "env \"${1:NAME}\"", "An environment variable that must be set.";
        "feature", "feature \"${1:name}\"", "A feature flag that must be on.";
        "config", "config \"${1:key}\"", "A setting that must exist.";
    }
    Forbids {
        "func", "func \"$1\"", "Forbids one function, or with `Skill.*` all of a skill's.";
        "skill", "skill \"$1\"", "Forbids a skill. It may not be in `uses` either.";
    }
    Step {
        "pre", "pre { $1 }", "Conditions that hold before the step: expressions, or prose.";
        "post", "post { $1 }", "Conditions that hold after the step: expressions, or prose.";
    }
    Test {
        "mock", "mock $1 {\n    $0\n}", "What a skill's functions answer in this test.";
        "run", "run $1", "Names the task, or with `Task.Step` the step, that the test is about.";
        "assert", "assert $1", "Something that must be true.";
    }
    Statement {
        "let", "let ${1:name} = $0", "Names a value for the rest of the task.";
    }
    Expression {
        "perform", "perform $1", "Calls a skill's function. A `?` after the call ends the step if it fails.";
        "match", "match ${1:value} {\n    $0\n}", "Chooses by a value's variant.";
    }
    Assertion {
        "performed", "performed $1", "The call was made.";
        "not performed", "not performed $1", "The call was not made.";
        "result is", "result is ${1|Ok,Err|}", "How the last call ended.";
    }
    OnType {
        "nonEmpty", "nonEmpty", "The text, list or map is not empty.";
        "range", "range(${1:1}, ${2:100})", "The number is between these, both included.";
        "enum", "enum(\"${1:first}\", \"${2:second}\")", "The value is one of these.";
        "matches", "matches(\"${1:^.+\\$}\")", "The regular expression matches somewhere in the text.";
        "url", "url", "The text is a URL.";
        "local-path", "local-path", "The text is a path on this machine.";
        "github-repo", "github-repo", "The text names a repository on GitHub.";
        "shell-command", "shell-command", "The text starts with a program's name.";
        "once", "once", "The result must be used, and may be passed on only once.";
        "affine", "affine", "The result may be passed on at most once.";
    }
    OnStatement {
        "once", "once", "The call is to be made once, and its result may be passed on only once.";
        "affine", "affine", "The value may be passed on at most once.";
    }
    OnTask {
        "BriefBuilder", "BriefBuilder", "The task builds something, which `provides` names.";
    }
};

impl Position {
    pub(crate) fn is_annotation(self) -> bool {
        matches!(self, Position::OnType | Position::OnStatement | Position::OnTask)
    }

    /// Of an annotation, from the kind of node that it is on.
    pub(crate) fn of_annotation(owner: Option<brief_syntax::Kind>) -> Position {
        use brief_syntax::Kind;
        match owner {
            Some(Kind::Let | Kind::ExprStatement) => Position::OnStatement,
            Some(Kind::Type | Kind::Param | Kind::Field | Kind::Annotated) => Position::OnType,
            _ => Position::OnTask,
        }
    }
}
