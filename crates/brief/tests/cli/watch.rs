use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use crate::{MAIL, NO_GOAL, Project, SKILL, TASK};

struct Watch(Child, Receiver<String>);

impl Watch {
    fn start(project: &Project, arguments: &[&str]) -> Watch {
        let mut child = project.command("", arguments).stderr(Stdio::null()).spawn().unwrap();
        let (output, (sender, lines)) =
            (BufReader::new(child.stdout.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || {
            output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Watch(child, lines)
    }

    fn until(&self, summary: &str) {
        while self.1.recv_timeout(Duration::from_secs(60)).expect(summary) != summary {}
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
fn one_file_is_followed_through_saves_by_rename_and_changes_to_its_interface() {
    let project = Project::new(&[("t.brief", TASK)]);
    let watch = Watch::start(&project, &["watch", "t.brief"]);
    watch.until("Checked 1 file with 1 task: 1 error.");
    project.write(SKILL, MAIL);
    watch.until("Checked 2 files with 1 task: no problems.");
    for (text, summary) in
        [(TASK.replace("\"a\"", "1"), "1 error"), (TASK.replace("\"a\"", "b"), "1 warning")]
    {
        project.write("t.brief.tmp", text);
        std::fs::rename(project.path("t.brief.tmp"), project.path("t.brief")).unwrap();
        watch.until(&format!("Checked 2 files with 1 task: {summary}."));
    }
}

#[test]
fn a_folder_is_followed_into_folders_that_come_and_go() {
    let project = Project::new(&[]);
    let watch = Watch::start(&project, &["watch"]);
    for _ in 0..2 {
        watch.until("Found nothing to check.");
        project.write("a/b/c/t.brief", NO_GOAL);
        watch.until("Checked 1 file with 1 task: 1 error.");
        project.write("a/b/c/t.brief", NO_GOAL.replace("{}", "{ goal = \"x\" }"));
        watch.until("Checked 1 file with 1 task: no problems.");
        std::fs::remove_dir_all(project.path("a")).unwrap();
    }
}

#[test]
fn an_interface_is_followed_into_changes_to_its_readme() {
    let readme = "`fn ping() -> String`\n";
    let project = Project::new(&[("Net/README.md", readme)]);
    assert_eq!(project.run(&["skillgen", "Net"]).status, 0);
    let watch = Watch::start(&project, &["watch", "Net/Net.briefskill"]);
    watch.until("Checked 1 file: no problems.");
    project.write("Net/README.md", "`fn ping() -> Int`\n");
    watch.until("Checked 1 file: 1 warning.");
    project.write("Net/README.md", readme);
    watch.until("Checked 1 file: no problems.");
}
