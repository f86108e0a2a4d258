use std::fs;

use crate::{Project, repository};

const UNTIDY: &str = "import   skill \"Mail\";";
const TIDY: &str = "import skill \"Mail\"\n";
const BROKEN: &str = "task B TaskBrief { goal = \"keep me\" }\n";

fn text(project: &Project, name: &str) -> String {
    fs::read_to_string(project.path(name)).unwrap()
}

#[test]
fn named_files_are_printed_until_asked_to_be_written() {
    let project = Project::new(&[("a.brief", UNTIDY), ("b.txt", UNTIDY)]);
    let run = project.run(&["fmt", "a.brief", "b.txt"]);
    assert_eq!((run.status, run.stdout), (0, TIDY.repeat(2)));
    assert_eq!(text(&project, "a.brief"), UNTIDY);

    let run = project.run(&["fmt", "-w", "a.brief", "./a.brief"]);
    assert_eq!((run.status, run.stdout.as_str()), (0, "1 file formatted.\n"));
    assert_eq!([text(&project, "a.brief"), text(&project, "b.txt")], [TIDY, UNTIDY]);
}

#[test]
fn a_folder_or_the_project_is_rewritten() {
    let manifest = "[project]\nname   =   'x'";
    let project = Project::new(&[
        ("brief.toml", manifest),
        (".gitignore", "ignored.brief"),
        ("ignored.brief", UNTIDY),
        ("notes.md", "* no   block"),
        ("a.brief", UNTIDY),
        ("in/b.brief", UNTIDY),
    ]);
    assert_eq!(project.run(&["fmt", "in"]).stdout, "1 file formatted.\n");
    assert_eq!(text(&project, "a.brief"), UNTIDY);
    let run = project.run_in("in", &["fmt"], "");
    assert_eq!(run.stdout, "1 file formatted, 1 file already formatted.\n");
    let texts =
        ["a.brief", "in/b.brief", "ignored.brief", "brief.toml"].map(|it| text(&project, it));
    assert_eq!(texts, [TIDY, TIDY, UNTIDY, manifest]);
}

#[test]
fn check_shows_a_diff_and_changes_nothing() {
    let project = Project::new(&[("a.brief", "import  skill \"Mail\"\n"), ("b.brief", TIDY)]);
    let run = project.run(&["fmt", "--check"]);
    let expected = "--- a.brief\n+++ a.brief\n@@ -1 +1 @@\n-import  skill \"Mail\"\n\
        +import skill \"Mail\"\n1 file to format, 1 file already formatted.\n";
    assert_eq!((run.status, run.stdout.as_str()), (1, expected));
    assert_ne!(text(&project, "a.brief"), TIDY);
    assert_eq!(project.run(&["fmt", "--check", "b.brief"]).status, 0);
    assert_eq!(project.run(&["fmt", "--check", "--write"]).status, 2);
}

#[test]
fn standard_input_is_filtered() {
    let project = Project::new(&[]);
    let filter = |arguments: &[&str], input| {
        let run = project.run_in("", &[&["fmt", "-"], arguments].concat(), input);
        (run.status, run.stdout)
    };
    assert_eq!(filter(&[], UNTIDY), (0, TIDY.into()));
    assert_eq!(
        filter(&["--stdin-name", "A.briefskill"], "\u{feff}fn f( )"),
        (0, "\u{feff}fn f()\n".into())
    );
    assert_eq!(filter(&["--stdin-name", "brief.toml"], "a  =  1"), (0, "a  =  1".into()));
    assert_eq!(filter(&[], BROKEN), (1, String::new()));
    assert_eq!(filter(&["--check"], UNTIDY).0, 1);
}

#[test]
fn a_bad_file_is_reported_and_the_others_are_formatted() {
    let broken = format!("{UNTIDY}\n{BROKEN}");
    let project = Project::new(&[("a.brief", &broken), ("z.brief", UNTIDY)]);
    project.write("latin1.brief", b"//  caf\xe9");
    let run = project.run(&["fmt", "-w", ".", "absent.brief"]);
    assert_eq!(run.stdout, "1 file formatted, 3 files left alone because of errors.\n");
    let codes: Vec<_> =
        run.stderr.lines().filter_map(|it| it.strip_prefix("error[")?.get(..4)).collect();
    assert_eq!((run.status, codes), (1, vec!["E001", "E000", "E002"]));
    assert!(run.stderr.contains("a.brief:2:8"), "{}", run.stderr);
    assert_eq!([text(&project, "a.brief"), text(&project, "z.brief")], [&broken, TIDY]);
    assert_eq!(fs::read(project.path("latin1.brief")).unwrap(), b"//  caf\xe9");
}

#[test]
fn a_rewritten_file_keeps_its_encoding() {
    let encodings: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.into(),
        |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for encode in encodings {
        let project = Project::new(&[]);
        project.write("a.brief", encode("\u{feff}import  skill \"送😀\"\r\n"));
        assert_eq!(project.run(&["fmt"]).status, 0);
        let expected = encode("\u{feff}import skill \"送😀\"\r\n");
        assert_eq!(fs::read(project.path("a.brief")).unwrap(), expected);
    }
}

#[cfg(unix)]
#[test]
fn writing_keeps_modes_and_links_and_skips_what_it_should() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
    let project =
        Project::new(&[("real/a", UNTIDY), ("locked.brief", UNTIDY), ("tidy.brief", TIDY)]);
    for (name, mode) in [("real/a", 0o640), ("locked.brief", 0o444)] {
        fs::set_permissions(project.path(name), fs::Permissions::from_mode(mode)).unwrap();
    }
    symlink("real/a", project.path("link.brief")).unwrap();
    let metadata = |name| fs::symlink_metadata(project.path(name)).unwrap();
    let inode = metadata("tidy.brief").ino();

    let run = project.run(&["fmt"]);
    assert_eq!(run.status, 1);
    assert_eq!(run.stderr, "error: locked.brief: this file was not rewritten: it is read-only\n");
    assert_eq!([text(&project, "real/a"), text(&project, "locked.brief")], [TIDY, UNTIDY]);
    assert!(metadata("link.brief").is_symlink());
    assert_eq!((metadata("real/a").mode() & 0o777, metadata("tidy.brief").ino()), (0o640, inode));
    assert_eq!(project.path("real").read_dir().unwrap().count(), 1);
}

#[test]
fn a_new_project_and_the_manuals_example_are_formatted() {
    let project = Project::new(&[]);
    assert_eq!(project.run(&["init"]).status, 0);
    let manual = fs::read_to_string(repository().join("docs/formatting.md")).unwrap();
    let example = manual.split("```").find_map(|block| block.strip_prefix("brief\n"));
    project.write("manual.brief", example.unwrap());
    assert_eq!(project.run(&["fmt", "--check"]).stdout, "3 files already formatted.\n");
}
