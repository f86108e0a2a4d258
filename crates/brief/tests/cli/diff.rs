//! `brief diff` on git revisions.

use crate::project::Project;

const TASK: &str = "import skill \"S\"\ntask T : TaskBrief uses [S] { goal = \"x\" }\n";

#[test]
fn a_revision_brings_its_own_interfaces() {
    let project = Project::new(&[
        ("p/sub dir/é.brief", TASK),
        ("p/broken.brief", "task"),
        ("p/.claude/skills/S/S.briefskill", "interface S { fn get(n: @range(1, 5) Int) }"),
    ]);
    let git = |words: &str| {
        let words: Vec<&str> = words.split(' ').collect();
        let words =
            [&["-c", "user.name=Test", "-c", "user.email=test@example.invalid"], &words[..]]
                .concat();
        assert!(project.command_of("git", "p", &words).status().unwrap().success());
    };
    let diff = |folder, words: &[&str]| {
        project.run_in(folder, &[&["diff", "--fail-on-widening"], words].concat(), "")
    };
    let refuses = |word, cause| {
        let run = diff("p", &[word]);
        let message = format!("error: `{word}` is neither a file nor a git revision{cause}\n");
        assert_eq!((run.status, run.stderr), (2, message));
    };
    refuses("HEAD", ": this folder is in no repository");
    git("init -q");
    refuses("HEAD", ": the current branch has no commit yet");
    ["add .", "commit -qm one"].into_iter().for_each(git);
    refuses("HAED", "");
    assert_eq!(diff("p", &["HEAD"]).stdout, "The same calls are permitted.\n");

    // It is nearer than the old one, and not yet known to git.
    project.write(
        "p/sub dir/.claude/skills/S/S.briefskill",
        "\u{feff}interface S { fn get(n: @range(1, 9) Int) }\r\n",
    );
    let forms: [(&str, &[&str]); 5] = [
        ("p", &["HEAD"]),
        ("p/sub dir", &["HEAD", "é.brief"]),
        ("p/sub dir", &["HEAD:sub dir/é.brief", "é.brief"]),
        ("p/sub dir", &["HEAD:./é.brief"]),
        ("p", &["HEAD", "--", "sub dir"]),
    ];
    for (folder, words) in forms {
        let run = diff(folder, words);
        assert!(
            run.status == 1
                && run.stdout.contains("é.brief, task T\n  + newly permits S.get {\"n\":"),
            "{words:?}: {}{}",
            run.stdout,
            run.stderr
        );
    }
    ["add .", "commit -qm two", "rm -qr .", "commit -qm three"].into_iter().for_each(git);
    project.write("p/README.md", "");
    assert_eq!(
        [diff("p", &["HEAD~2", "HEAD~1"]).status, diff("p", &["HEAD~1", "HEAD~2"]).status],
        [1, 0]
    );
    assert!(diff("p", &["HEAD~1", "HEAD"]).stdout.contains("It is refused: there is no such task"));
}
