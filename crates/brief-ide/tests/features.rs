//! Runs the suites in `tests/ide/`, and holds every feature to some laws on broken text.

#[path = "../../../tests/support/suite.rs"]
mod suite;

use std::fmt::Write;
use std::path::Path;

use brief_analysis::semantic::index_of;
use brief_analysis::{Edit, check_file};
use brief_db::{Database, File, lines_of};
use brief_ide::{Entry, Place};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use text_size::{TextRange, TextSize};

struct Project {
    db: Database,
    files: Vec<File>,
    cursor: Option<(File, TextSize)>,
    _root: tempfile::TempDir,
}

impl Project {
    /// The files are on disk, since completion lists folders.
    fn new<'a>(sources: impl IntoIterator<Item = (&'a str, &'a str)>) -> Project {
        let root = tempfile::tempdir().unwrap();
        let (mut db, mut files, mut cursor) = (Database::new(root.path()), Vec::new(), None);
        for (name, text) in sources {
            let path = root.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(&path, "").unwrap();
            let file = db.set_buffer(Path::new(name), text.replace('‸', ""));
            cursor = cursor.or(text.find('‸').map(|at| (file, TextSize::new(at as u32))));
            files.extend((!files.contains(&file)).then_some(file));
        }
        Project { db, files, cursor, _root: root }
    }

    fn edit(&mut self, file: File, edits: &[Edit]) {
        let (path, text) =
            (file.path(&self.db).to_owned(), Edit::apply(edits, file.text(&self.db)));
        self.db.set_buffer(&path, text);
    }

    fn codes(&self) -> Vec<&'static str> {
        self.files
            .iter()
            .flat_map(|&file| check_file(&self.db, file))
            .map(|it| it.rule.code)
            .collect()
    }

    /// The place's line, with the place in brackets.
    fn show(&self, Place { file, range }: Place) -> String {
        let (text, lines) = (file.text(&self.db), lines_of(&self.db, file));
        let line = lines.range(text, lines.line_of(range.start()));
        let (before, after) = (
            &text[TextRange::new(line.start(), range.start())],
            &text[TextRange::new(range.end(), line.end())],
        );
        format!(
            "{}: {}«{}»{after}\n",
            file.path(&self.db).file_name().unwrap().display(),
            before.trim_start(),
            &text[range]
        )
    }

    fn answer(&self, feature: &str, title: &str) -> String {
        let (db, (file, offset)) = (&self.db, self.cursor.expect(title));
        let text = file.text(db);
        let whole = TextRange::up_to(TextSize::of(text));
        let lines = |lines: Vec<String>| {
            lines.iter().map(|line| format!("{}\n", line.trim_end())).collect::<String>()
        };
        match feature {
            "completion" => {
                let found = brief_ide::complete(db, file, offset, &self.files);
                let items = found.items.iter().map(|item| {
                    let inserted = if item.plain_text() == item.label {
                        String::new()
                    } else {
                        format!(" → {:?}", item.plain_text())
                    };
                    let edits: String =
                        item.edits.iter().map(|edit| format!(" + {:?}", edit.text)).collect();
                    format!(
                        "{}{inserted}{edits}{}",
                        item.label,
                        if item.is_refused { " (refused)" } else { "" }
                    )
                });
                let replaced = (!found.range.is_empty())
                    .then(|| format!("(replaces {:?})", &text[found.range]));
                lines(replaced.into_iter().chain(items).collect())
            }
            "hover" => lines(
                brief_ide::hover(db, file, offset)
                    .map(|it| format!("«{}»\n{}", &text[it.range], it.markdown))
                    .into_iter()
                    .collect(),
            ),
            "signature" => {
                brief_ide::signature_help(db, file, offset).map_or(String::new(), |help| {
                    let active = help
                        .active
                        .map_or("none", |index| &help.label[help.parameters[index].clone()]);
                    lines(vec![help.label.clone(), format!("active: {active}")])
                })
            }
            "definition" => brief_ide::definition(db, file, offset)
                .map_or(String::new(), |place| self.show(place)),
            "rename" => match brief_ide::rename(
                db,
                file,
                offset,
                title.rsplit(' ').next().unwrap(),
                &self.files,
            ) {
                Ok(places) => places.into_iter().map(|place| self.show(place)).collect(),
                Err(reason) => format!("{reason}\n"),
            },
            "hints" => {
                let hints = brief_ide::inlay_hints(db, file, whole).into_iter();
                Edit::apply(
                    &hints
                        .map(|it| Edit {
                            range: TextRange::empty(it.offset),
                            text: format!("«{}»", it.label),
                        })
                        .collect::<Vec<_>>(),
                    text,
                )
            }
            "highlighting" => lines(
                brief_ide::highlight(db, file, whole)
                    .iter()
                    .map(|it| {
                        format!(
                            "{} {:?}{}",
                            &text[it.range],
                            it.kind,
                            if it.is_definition { " defined" } else { "" }
                        )
                    })
                    .collect(),
            ),
            "structure" => {
                let mut out = String::new();
                write_outline(&brief_ide::outline(db, file), 0, &mut out);
                let selections = brief_ide::selection_ranges(db, file, offset)
                    .into_iter()
                    .map(|range| format!("selects {:.40}", format!("{:?}", &text[range])));
                out + &lines(
                    std::iter::once(format!("{:?}", brief_ide::folds(db, file)))
                        .chain(selections)
                        .collect(),
                )
            }
            other => panic!("there is no feature {other}"),
        }
    }
}

fn write_outline(entries: &[Entry], depth: usize, out: &mut String) {
    for Entry { name, kind, detail, extent, name_range, children } in entries {
        assert!(extent.contains_range(*name_range) && !name.is_empty());
        writeln!(out, "{}", format!("{}{name} {kind:?} {detail}", "  ".repeat(depth)).trim_end())
            .unwrap();
        write_outline(children, depth + 1, out);
    }
}

const FEATURES: [&str; 8] = [
    "completion",
    "hover",
    "signature",
    "definition",
    "rename",
    "hints",
    "highlighting",
    "structure",
];

#[test]
fn suites_give_the_answers_they_show() {
    let mut failures = Vec::new();
    for suite in suite::all("tests/ide") {
        let sources = |case: &'_ suite::Case| -> Vec<(String, String)> {
            case.files.iter().filter(|(name, _)| name != "answer").cloned().collect()
        };
        let written = suite.cases.iter().map(|case| {
            let mut out = case.header.clone();
            sources(case)
                .iter()
                .for_each(|(name, text)| write!(out, "--- {name}\n{text}").unwrap());
            if !case.title().is_empty() {
                let files = [sources(&suite.cases[0]), sources(case)].concat();
                let project =
                    Project::new(files.iter().map(|(name, text)| (name.as_str(), text.as_str())));
                write!(out, "--- answer\n{}", project.answer(suite.name(), case.title())).unwrap();
            }
            out
        });
        failures.extend(suite.compare(&written.collect::<Vec<_>>()));
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

const EXAMPLE: [(&str, &str); 8] = [
    ("brief.toml", include_str!("../../../examples/triage/brief.toml")),
    (
        "skills/Tracker.briefskill",
        include_str!("../../../examples/triage/skills/Tracker.briefskill"),
    ),
    ("skills/Chat.briefskill", include_str!("../../../examples/triage/skills/Chat.briefskill")),
    ("contracts/triage.brief", include_str!("../../../examples/triage/contracts/triage.brief")),
    (
        ".project_wiki/PROJECT_SPEC.md",
        include_str!("../../../examples/triage/.project_wiki/PROJECT_SPEC.md"),
    ),
    ("handoffs/task-001.md", include_str!("../../../examples/triage/handoffs/task-001.md")),
    (
        "Mail.briefskill",
        "fn list(box: String, max: Int) -> Page\nfn send(to: String, body: String, options: Any?, weight: Float?)\nfn purge()\n",
    ),
    ("tour.brief", include_str!("../../../tests/syntax/tour.brief")),
];

/// Each step types some text, and then accepts the item with that label.
#[test]
fn a_contract_can_be_written_from_completions_alone() {
    let mut project = Project::new(EXAMPLE[..3].iter().copied().chain([("new.brief", "")]));
    let file = project.files[3];
    let steps = [
        ("", "task"),
        ("uses [", "Tracker"),
        ("goal   = \"\"\n", "effects"),
        ("effects [", "network"),
        ("[network]", "allow"),
        ("allow {\n    ", "Tracker.*"),
        ("step Start {\n        ", "Tracker.oldest_issue"),
    ];
    for (after, label) in steps {
        let cursor =
            TextSize::new((file.text(&project.db).find(after).expect(after) + after.len()) as u32);
        let found = brief_ide::complete(&project.db, file, cursor, &[]);
        let item = found.items.into_iter().find(|item| item.label == label).expect(label);
        project.edit(
            file,
            &[item.edits.clone(), vec![Edit { range: found.range, text: item.plain_text() }]]
                .concat(),
        );
    }
    assert_eq!(project.codes(), [""; 0], "{}", file.text(&project.db));
    assert!(file.text(&project.db).contains("perform Tracker.oldest_issue(\"repo\", \"open\")?"));
}

/// A rename that missed a reference, or took a wrong one, would change some diagnostic.
#[test]
fn no_rename_changes_what_a_project_means() {
    let original = Project::new(EXAMPLE);
    let mut renamed = 0;
    for (index, &file) in original.files.iter().enumerate() {
        for occurrence in
            index_of(&original.db, file).occurrences.iter().filter(|it| it.extent.is_some())
        {
            let mut project = Project::new(EXAMPLE);
            // Another name for a sensitive parameter rightly takes its warning away.
            let new_name = if occurrence.symbol.name == "body" { "content" } else { "fresh" };
            let Ok(places) = brief_ide::rename(
                &project.db,
                project.files[index],
                occurrence.range.start(),
                new_name,
                &project.files,
            ) else {
                continue;
            };
            for places in places.chunk_by(|a, b| a.file == b.file) {
                project.edit(
                    places[0].file,
                    &places
                        .iter()
                        .map(|it| Edit { range: it.range, text: new_name.into() })
                        .collect::<Vec<_>>(),
                );
            }
            assert_eq!(project.codes(), original.codes(), "{:?}", occurrence.symbol.name);
            renamed += 1;
        }
    }
    assert!(renamed > 60, "{renamed}");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    /// Showing an answer slices the text at each of its ranges, so a wrong one fails here.
    #[test]
    fn every_feature_answers_on_half_typed_text(index in 1..EXAMPLE.len(), at in any::<u16>(), removed in prop_oneof![0..20_usize, Just(9999)], typed in "[.\"(@{} \né,:#]{0,2}", elsewhere in any::<[u16; 2]>()) {
        let (name, text) = EXAMPLE[index];
        let at = text.floor_char_boundary(usize::from(at) % text.len());
        let damaged = format!("{}{typed}‸{}", &text[..at], &text[text.floor_char_boundary(at + removed)..]);
        let mut project = Project::new(EXAMPLE.into_iter().chain([(name, damaged.as_str())]));
        let (file, cursor) = project.cursor.unwrap();
        let text = file.text(&project.db).to_owned();
        let others = elsewhere.map(|at| TextSize::new(text.floor_char_boundary(usize::from(at) % (text.len() + 1)) as u32));
        for offset in others.into_iter().chain([cursor]) {
            project.cursor = Some((file, offset));
            FEATURES.into_iter().for_each(|feature| drop(project.answer(feature, "fresh")));
            let found = brief_ide::complete(&project.db, file, offset, &project.files);
            prop_assert!(found.items.is_empty() || (found.range.contains_inclusive(offset) && !text[found.range].contains('\n')));
            let highlights = brief_ide::highlight(&project.db, file, TextRange::up_to(TextSize::of(&text)));
            prop_assert!(highlights.windows(2).all(|pair| pair[0].range.end() <= pair[1].range.start()));
        }
    }
}
