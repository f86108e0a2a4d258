//! Generated contracts. They keep to the syntax that the peer accepts too.

use std::fmt::Write;
use std::path::Path;

pub(crate) const MAIL: &str = r#"effects [network]
interface Mail {
    fn send(to: @nonEmpty String, body: String) -> Result<Receipt>
    fn list(box: @enum("in", "out") String, max: @range(1, 50) Int) -> Page
    fn tag(id: @matches("^[0-9]+$") String) -> Unit
    fn purge() -> Unit
}
"#;

const NOTES: &str = "interface Notes {
    /// Read the weekly notes
    fn read(name: String) -> Result<Note>
    /// Save a summary
    fn save(name: String, text: String) -> Result<Unit>
}
";

pub(crate) fn write_skills(root: &Path) {
    for (name, text) in [("Mail", MAIL), ("Notes", NOTES)] {
        let folder = root.join(".claude/skills").join(name);
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::write(folder.join(format!("{name}.briefskill")), text).unwrap();
    }
}

pub(crate) type Shape = fn(usize) -> String;

/// Repeats `unit` between `head` and `tail` until there are `lines` lines.
fn fill(lines: usize, head: &str, tail: &str, unit: impl Fn(usize) -> String) -> String {
    let units = lines / unit(0).lines().count();
    format!("{head}{}{tail}", (0..units).map(unit).collect::<String>())
}

fn header(name: usize) -> String {
    format!(
        "task T{name} : TaskBrief uses [Mail] {{\n    goal = \"Send digest {name}\"\n    effects [network]\n"
    )
}

fn calls(n: usize) -> String {
    let list = format!("        let page{n} = perform Mail.list(\"in\", {})?;\n", 1 + n % 50);
    format!("{list}        perform Mail.send(\"u{n}@corp.example\", page{n})?;\n")
}

fn steps(count: usize) -> String {
    (0..count).fold(String::new(), |mut text, n| {
        write!(text, "    step S{n} {{\n{}    }}\n", calls(n)).unwrap();
        text
    })
}

const IMPORT: &str = "import skill \"Mail\"\n";

pub(crate) fn many_tasks(lines: usize) -> String {
    fill(lines, IMPORT, "", |n| format!("\n{}{}}}\n", header(n), steps(3)))
}

pub(crate) fn long_tasks(lines: usize) -> String {
    fill(lines, IMPORT, "", |n| format!("\n{}{}}}\n", header(n), steps(24)))
}

pub(crate) fn one_step(lines: usize) -> String {
    fill(lines, &format!("{IMPORT}{}    step S {{\n", header(0)), "    }\n}\n", calls)
}

pub(crate) fn policies(lines: usize) -> String {
    let rules = "    needs { env \"SMTP_URL\" }\n    forbids { func \"Mail.purge\" }\n    allow {\n        Mail.list,\n        Mail.send(to=\"*@corp.example\", body=*)\n    }\n    deny { Mail.send(to=\"boss@*\") }\n";
    fill(lines, IMPORT, "", |n| format!("\n// 每周摘要 {n}\n{}{rules}{}}}\n", header(n), steps(2)))
}

pub(crate) fn described(lines: usize) -> String {
    fill(lines, "import skill \"Notes\"\n", "", |n| {
        format!(
            "\nstruct Row{n} {{\n    id: @nonEmpty String\n    size: Int\n}}\n\n\
             task T{n} : TaskBrief uses [Notes] {{\n    goal = \"Read the weekly notes and save a summary\"\n    \
             extras {{ row: Row{n} }}\n    step Go {{\n        let note = perform Notes.read(row.id)?;\n        \
             perform Notes.save(\"week-{n}\", note)?;\n    }}\n}}\n"
        )
    })
}

/// One of a project's contracts. All use `Mail`, and each shares a skill with nineteen others.
pub(crate) fn project_contract(n: usize) -> String {
    let skill = format!("Store{}", n % 50);
    format!(
        "import skill \"Mail\"\nimport skill \"{skill}\"\n\ntask Job{n} : TaskBrief uses [Mail, {skill}] {{\n    \
         goal = \"Send digest {n}\"\n    effects [network]\n    extras {{ id: String }}\n    \
         forbids {{ func \"Mail.purge\" }}\n    step Load {{\n        let row = perform {skill}.load(id)?;\n        \
         perform Mail.tag(row.id);\n    }}\n{}}}\n",
        steps(5)
    )
}

pub(crate) const STORE: &str = "interface Store {
    struct Row { id: String, size: Int }
    /// Load a row
    fn load(id: @nonEmpty String) -> Result<Row>
}
";

pub(crate) fn all_warnings(lines: usize) -> String {
    let unused = |n| format!("        let page{n} = perform Mail.list(\"in\", 1)?;\n");
    fill(lines, &format!("{IMPORT}{}    step S {{\n", header(0)), "    }\n}\n", unused)
}
