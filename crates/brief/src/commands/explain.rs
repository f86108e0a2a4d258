//! `brief explain`. With `--all`, it prints `docs/diagnostics.md`.

use std::io::{self, Write};

use brief_analysis::{Rule, registry};

use crate::render::print;

pub(super) fn explain(code: Option<&str>, all: bool) -> io::Result<bool> {
    let Some(code) = code else {
        return print(|out| if all { page(out) } else { list(out) }).map(|()| true);
    };
    let rule = registry::find(code).ok_or_else(|| {
        io::Error::other(format!("there is no code `{code}`; `brief explain` lists them"))
    })?;
    print(|out| describe(out, "", rule)).map(|()| true)
}

fn describe(out: &mut impl Write, heading: &str, rule: &Rule) -> io::Result<()> {
    writeln!(out, "{heading}{}: {} ({})\n", rule.code, rule.title, rule.severity)?;
    writeln!(out, "{}\nFix: {}.", rule.explanation(), rule.fix)
}

fn list(out: &mut impl Write) -> io::Result<()> {
    for (title, rules) in registry::groups() {
        writeln!(out, "{title}")?;
        rules.iter().try_for_each(|rule| writeln!(out, "  {}  {}", rule.code, rule.title))?;
    }
    Ok(())
}

fn page(out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "# Diagnostics\n")?;
    writeln!(
        out,
        "An error fails a check; a warning does not. `brief explain CODE` prints one entry, and"
    )?;
    writeln!(out, "`brief explain --all` writes this page.")?;
    for (title, rules) in registry::groups() {
        writeln!(out, "\n## {title}")?;
        rules.iter().try_for_each(|rule| describe(out, "\n### ", rule))?;
    }
    Ok(())
}
