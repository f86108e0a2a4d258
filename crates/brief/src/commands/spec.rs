//! `brief spec`.

mod check;
mod status;

use std::io::{self, Write};

use brief_analysis::markdown::{Plan, SPEC_PATH};
use brief_db::{Database, Db};
use brief_hooks::supervisor::{self, Opened, Request, Steward, Subject};
use jiff::Timestamp;
use serde_json::json;

use super::usage;
use crate::cli::{Language, Spec};
use crate::render::{Findings, json, print, shorten, terminal};

pub(super) fn spec(db: &Database, command: Spec) -> io::Result<bool> {
    let steward = || {
        let missing = || {
            io::Error::other(format!(
                "there is no {SPEC_PATH} at or above this folder; `brief spec init` makes one"
            ))
        };
        Steward::around(db.working_folder())?.ok_or_else(missing)
    };
    match command {
        Spec::Init { language } => {
            init(db, language.map_or_else(supervisor::prefers_chinese, |it| it == Language::Zh))
        }
        Spec::Status { json } => status::status(db, &steward()?, json),
        Spec::Diff { id } => diff(db, &steward()?, id.as_deref()),
        Spec::Approve { id } => answer(&steward()?, id.as_deref(), true),
        Spec::Reject { id } => answer(&steward()?, id.as_deref(), false),
        Spec::Check { tasks, done, yes } => check::check(db, &steward()?, &tasks, done, yes),
        Spec::History { diff, json } => history(&steward()?, diff, json),
    }
}

/// An agent wrote some of what is shown, and must not be able to steer the terminal.
fn show(text: &str) -> io::Result<bool> {
    let text = text
        .replace("\r\n", "\n")
        .replace(|it: char| it.is_control() && it != '\n' && it != '\t', " ");
    print(|out| out.write_all(text.as_bytes())).map(|()| true)
}

fn print_errors(db: &Database, steward: &Steward, plan: &Plan) -> io::Result<()> {
    let name = shorten(db, &steward.spec).display().to_string();
    terminal::print_diagnostics(
        db,
        &[Findings { name, file: db.file(&steward.spec), diagnostics: (&plan.errors).into() }],
    )
}

fn when(time: Timestamp) -> impl std::fmt::Display {
    time.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%Y-%m-%d %H:%M")
}

fn init(db: &Database, in_chinese: bool) -> io::Result<bool> {
    let Opened { steward, written, test_command } =
        supervisor::open(db.working_folder(), in_chinese)?;
    let mut text: String =
        written.iter().map(|it| format!("Wrote {}\n", shorten(db, it).display())).collect();
    if !written.contains(&steward.spec) {
        return show(&format!(
            "{text}{} is there, and stays as it is.\n",
            shorten(db, &steward.spec).display()
        ));
    }
    text.extend(test_command.map(|it| format!("Its Validation suggests `{it}`.\n")));
    show(
        &(text
            + "\nNothing goes to GitHub unless you say so. Next:\n  \
        1. Install the hooks, if you have not: `brief install claude` (or codex, copilot).\n  \
        2. Tell your agent what you want. It asks for the goal, what it may and may not change, how the work\n     \
        is validated and whether to use GitHub, and proposes the spec. Or fill it in yourself.\n  \
        3. Say `yes` to the proposal, then `start work`.\n"),
    )
}

fn waiting(steward: &Steward, id: Option<&str>) -> io::Result<Vec<Request>> {
    let mut all = steward.record()?.requests;
    all.retain(|it| id.is_none_or(|id| it.id == id));
    match id {
        Some(id) if all.is_empty() => {
            Err(io::Error::other(format!("no request `{id}` is waiting; see `brief spec status`")))
        }
        _ => Ok(all),
    }
}

fn describe(request: &Request, spec: &str) -> String {
    let kind =
        if let Subject::Lease(_) = request.subject { "a lease" } else { "a change to the spec" };
    let lapsed =
        if request.has_lapsed(spec, Timestamp::now()) { ", which is out of date" } else { "" };
    let reasons: String = request.reasons.iter().map(|it| format!("  - {it}\n")).collect();
    format!("Request {} of {}, for {kind}{lapsed}:\n{reasons}", request.id, when(request.at))
}

fn diff(db: &Database, steward: &Steward, id: Option<&str>) -> io::Result<bool> {
    let (all, spec) = (waiting(steward, id)?, db.file(&steward.spec).text(db));
    let shown = all.iter().map(|request| {
        let header = if request.diff().is_empty() {
            String::new()
        } else {
            format!("\n--- a/{SPEC_PATH}\n+++ b/{SPEC_PATH}\n")
        };
        format!("{}{header}{}", describe(request, spec), request.diff())
    });
    show(&if all.is_empty() {
        "Nothing is waiting.\n".into()
    } else {
        shown.collect::<Vec<_>>().join("\n")
    })
}

fn answer(steward: &Steward, id: Option<&str>, is_yes: bool) -> io::Result<bool> {
    let (all, now) = (waiting(steward, id)?, Timestamp::now());
    let request = match &all[..] {
        [] => return Err(io::Error::other("nothing is waiting")),
        [request] => request,
        _ => {
            return Err(usage(format!(
                "name one of {}",
                brief_analysis::list(all.iter().map(|it| &it.id), "or")
            )));
        }
    };
    if !is_yes {
        steward.reject(&request.id, now)?;
    } else if !steward.approve(&request.id, now)? {
        let cause = if let Subject::Lease(_) = request.subject {
            "it is too old"
        } else {
            "the spec has changed since it was made"
        };
        return Err(io::Error::other(format!(
            "request {} is dropped: {cause}. Have the agent make it again",
            request.id
        )));
    }
    let verb = if is_yes { "Approved" } else { "Rejected" };
    show(&format!(
        "{verb} {}: {}\nThe agent learns of it at your next prompt.\n",
        request.id,
        request.summary()
    ))
}

fn history(steward: &Steward, with_diffs: bool, as_json: bool) -> io::Result<bool> {
    let all = steward.history()?;
    if as_json {
        return json::print_json(&json!(all)).map(|()| true);
    }
    let lines = all.iter().map(|it| {
        let kind = format!("{:?}", it.kind).to_lowercase();
        format!(
            "{}  {kind:9} {}\n{}",
            when(it.at),
            it.summary,
            if with_diffs { &it.diff } else { "" }
        )
    });
    show(&if all.is_empty() {
        "The Steward has done nothing yet.\n".into()
    } else {
        lines.collect::<String>()
    })
}
