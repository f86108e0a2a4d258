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

pub(crate) fn write(root: &Path, name: &str, text: &str) {
    std::fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
    std::fs::write(root.join(name), text).unwrap();
}

fn write_skill(root: &Path, name: &str, text: &str) {
    write(root, &format!(".claude/skills/{name}/{name}.briefskill"), text);
}

pub(crate) fn write_skills(root: &Path) {
    write_skill(root, "Mail", MAIL);
    write_skill(root, "Notes", NOTES);
}

pub(crate) fn write_stores(root: &Path, count: usize) {
    (0..count).for_each(|n| write_skill(root, &format!("Store{n}"), STORE));
}

pub(crate) fn write_contracts(root: &Path, count: usize) {
    write(root, "brief.toml", "");
    write_stores(root, 50);
    for n in 0..count {
        write(root, &format!("contracts/{}/job{n}.brief", n / 100), &project_contract(n));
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

/// Half of the signatures are in a fence and half in bullets, each on one line as the peer needs.
pub(crate) fn readme(lines: usize) -> String {
    let signature = |name: String| {
        format!("fn {name}(id: @nonEmpty String, max: @range(1, 50) Int) -> Result<Row>")
    };
    let fenced =
        (0..lines / 4).map(|n| format!("/// Load row {n}\n{}\n", signature(format!("load{n}"))));
    let listed =
        (0..lines / 2).map(|n| format!("- `{}` - Find row {n}\n", signature(format!("find{n}"))));
    format!(
        "# Store\n\n## Interface\n\n```\n{}```\n\n{}",
        fenced.collect::<String>(),
        listed.collect::<String>()
    )
}

pub(crate) fn chinese(lines: usize) -> String {
    fill(lines, IMPORT, "", |n| {
        format!(
            "\n// 每周一把第{n}组的摘要发给负责人，不要删除任何邮件。\ntask T{n} : TaskBrief uses [Mail] {{\n    \
             goal = \"发送第{n}期周报，并附上本周的会议记录\"\n    effects [network]\n    step Go {{\n        \
             perform Mail.send(\"u{n}@corp.example\", \"今週の議事録をお送りします。이번 주 요약입니다 📎\")?;\n    }}\n}}\n"
        )
    })
}

pub(crate) fn many_patterns(lines: usize) -> String {
    let head = format!("{IMPORT}{}    allow {{\n", header(0));
    fill(lines, &head, "    }\n}\n", |n| {
        format!("        Mail.send(to=\"*@d{n}.example\", body=*),\n")
    })
}

/// A task of eight lines for each skill.
pub(crate) fn many_skills(lines: usize) -> String {
    let imports: String = (0..lines / 8).map(|n| format!("import skill \"Store{n}\"\n")).collect();
    fill(lines / 8 * 7, &imports, "", |n| {
        format!(
            "\ntask T{n} : TaskBrief uses [Store{n}] {{\n    goal = \"Load row {n}\"\n    step Go {{\n        \
             perform Store{n}.load(\"{n}\")?;\n    }}\n}}\n"
        )
    })
}

pub(crate) fn tested_tasks(lines: usize) -> String {
    fill(lines, "import skill \"Notes\"\n", "", |n| {
        format!(
            "\ntask T{n} : TaskBrief uses [Notes] {{\n    goal = \"Read note {n}\"\n    step Go {{\n        \
             perform Notes.read(\"{n}\")?;\n    }}\n}}\n\ntest \"t{n}\" {{\n    run T{n}\n    \
             assert performed Notes.read\n}}\n"
        )
    })
}
