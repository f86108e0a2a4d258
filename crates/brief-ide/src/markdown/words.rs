//! What the fixed words of specs and blocks mean.

use brief_markdown::block::{Basis, FieldName, Finding, Mode, Status};
use brief_markdown::spec::SectionName;

pub(super) trait Explained {
    fn explanation(self) -> &'static str;
}

macro_rules! explain {
    ($($name:ident { $($($variant:ident)|+ => $text:literal,)* })*) => {$(
        impl Explained for $name {
            fn explanation(self) -> &'static str {
                match self { $($($name::$variant)|+ => $text,)* }
            }
        }
    )*};
}

explain! {
    SectionName {
        Snapshot => "Where the work stands now. `Current TASK Range` must hold the first open task.",
        Mode => "`supervised_project_development`, unless the project is the supervisor itself.",
        Goal => "What the project is for.",
        Background => "What a newcomer needs to know first.",
        Requirements => "What its users need it to do.",
        NonGoals => "What it is not to do.",
        AllowedScope => "The paths that the agent may change: paths or globs from the root, in bullets.",
        ProtectedScope => "The paths that the agent must leave alone.",
        Plan => "The tasks, in order: `- [ ] TASK-001: Title`, each perhaps with a `Check:` and a `Contract:`.",
        Validation => "Commands that must all pass when the work is done, one a bullet.",
        Acceptance => "What must be true of the finished project.",
        StopConditions => "When the agent must stop and ask.",
        GitHubPolicy => "What may be done on GitHub. Without `Mode: github-sync`, nothing.",
        Submission => "What the agent hands over at the end.",
    }
    Status {
        Done => "Achieved, and checked first-hand. It needs a `[direct/pass]` proof, and has no human action, gap or failing proof.",
        Review => "Waits for a person to look at it. It needs a human action.",
        Decide => "Waits for a person to choose. It needs a human action and an open question.",
        Blocked => "Something outside stands in the way. It needs a human action, a gap and a next step.",
        Failed => "The goal was missed. It needs a gap and a next step.",
    }
    FieldName {
        Status => "How the work ended: DONE, REVIEW, DECIDE, BLOCKED or FAILED.",
        Outcome => "What is true now that was not before.",
        HumanAction => "What a person has to do, or `None`.",
        Proof | ScreenOnlyProof => "One to five things to look at, each tagged as in `[direct/pass]`.",
        Gaps => "What is unfinished or unproved.",
        Next => "Up to three things to do next.",
        Open => "Up to three questions that are not settled.",
        Headline => "The state of the work, in one sentence.",
        CurrentState => "Where the work stands.",
        Completed => "What is finished.",
        Decisions => "What was decided on the way.",
        MentalModel => "How to think about the change.",
        WhyItMatters => "What depends on it.",
        WhatChanged => "What is different now.",
        Example => "One concrete case.",
        WatchOuts => "What could go wrong.",
        Script => "80 to 240 words to be read aloud, without code or tables.",
    }
    Mode {
        Orient => "A quick look at where the work stands.",
        Teach => "An explanation of what changed and why.",
        Spoken => "A script to be read aloud.",
    }
    Basis {
        Direct => "The writer saw it.",
        Derived => "The writer concluded it from other evidence.",
        Reported => "Someone or something else says so.",
    }
    Finding {
        Pass => "It shows success.",
        Fail => "It shows failure.",
        Info => "It informs, and proves neither.",
    }
}
