//! What is sent to a model, and what never is.

use serde_json::Value;

use crate::mock::{KEY, Line, Mock};
use crate::project;

const IDLE: &str = "task A : TaskBrief { goal = \"x\" }";

#[test]
fn the_variables_choose_the_format_the_route_and_the_key() {
    let bearer = format!("Bearer {KEY}");
    for (provider, path, key, route, header) in [
        ("", "", KEY, "/v1/messages", Some(("x-api-key", KEY))),
        ("Anthropic", "/v1/messages", KEY, "/v1/messages", Some(("x-api-key", KEY))),
        ("openai", "/v1/", KEY, "/v1/chat/completions", Some(("authorization", &*bearer))),
        ("", "/x/chat/completions", KEY, "/x/chat/completions", Some(("authorization", &*bearer))),
        ("", "/v1", "", "/v1/chat/completions", None),
    ] {
        let (mut project, mock) = (project(), Mock::start());
        project.variables = vec![
            ("BRIEF_LLM_PROVIDER", provider.into()),
            ("BRIEF_LLM_URL", format!("{}{path}", mock.web.address)),
            ("BRIEF_LLM_API_KEY", key.into()),
        ];
        mock.add(Line::Reply(IDLE.into()));
        let run = project.run(&["gen", "Think"]);
        assert_eq!(
            (run.status, mock.web.lines()),
            (0, vec![format!("POST {route}")]),
            "{}",
            run.stderr
        );
        let request = &mock.web.requests()[0];
        let keys = request.headers.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        let keys: Vec<_> =
            keys.filter(|(name, it)| it.contains(KEY) || *name == "authorization").collect();
        assert_eq!(keys, Vec::from_iter(header));
        assert_eq!(request.body["model"] == Value::Null, key.is_empty());
    }
}

#[test]
fn a_bad_variable_or_a_dead_server_is_named_and_no_value_is_shown() {
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    for (name, value, expected) in [
        ("BRIEF_LLM_PROVIDER", "hush".into(), "BRIEF_LLM_PROVIDER must be"),
        ("BRIEF_LLM_URL", "hush:11434".into(), "BRIEF_LLM_URL must be"),
        ("BRIEF_LLM_API_KEY", "hush\nhush".into(), "BRIEF_LLM_API_KEY holds"),
        ("BRIEF_LLM_URL", format!("http://me:hush@{closed}/hush?key=hush"), "cannot be reached"),
    ] {
        let mut project = project();
        Mock::serving(&mut project, "openai");
        project.variables.push((name, value));
        let run = project.run(&["gen", "Think"]);
        assert!(run.status == 1 && run.stderr.contains(expected), "{}", run.stderr);
        assert!(!run.stderr.contains("hush"), "{}", run.stderr);
    }
}

#[test]
fn no_secret_is_sent_and_the_users_own_come_back() {
    let needed = format!("needed-{}", "0123456789".repeat(8));
    let (written, shaped) = ("in-the-manifest-1", format!("ghp_{}", "a1".repeat(15)));
    let mut project = project();
    let mock = Mock::serving(&mut project, "anthropic");
    project.variables.push(("RELAY", needed.clone()));
    project.write("brief.toml", format!("[skills.Mail]\nenv = {{ MAIL_TOKEN = \"{written}\" }}\n"));
    let interface =
        project.read("Mail.briefskill").replace("an email", &format!("{written} {KEY}"));
    project.write("Mail.briefskill", interface);
    let contract = |to: &str, needed: &str, shaped: &str| {
        format!(
            "import skill \"Mail\"\ntask T : TaskBrief uses [Mail] {{\n  goal = \"x\" effects [network] needs {{ env \"RELAY\" }}\n  \
             step S {{ perform Mail.send(\"{needed}{to}\", \"{shaped}\")? }}\n}}\n"
        )
    };
    project.write("t.brief", contract("", &needed, &shaped));
    mock.add(Line::Reply("No.".into()));
    mock.add(Line::Http("500 Stop".into()));
    project.run(&["suggest", "t.brief"]);
    let prompt = &mock.prompts()[1];
    for secret in [KEY, written, &needed[..12], &shaped, project.path("").to_str().unwrap()] {
        assert!(!prompt.contains(secret), "{secret} is in {prompt}");
    }
    let call = prompt.split_once("Mail.send(\"").unwrap().1.split('"').collect::<Vec<_>>();
    let others = prompt.split_once("/// Send ").unwrap().1.lines().next().unwrap();
    let comment = format!("// {others}\n");
    mock.add(Line::Reply(comment.clone() + &contract("@corp.example", call[0], call[2])));
    assert_eq!(project.run(&["suggest", "t.brief", "--apply"]).status, 0);
    assert_eq!(project.read("t.brief"), comment + &contract("@corp.example", &needed, &shaped));
}

#[test]
fn a_prompt_shows_the_related_functions_and_their_types_within_a_bound() {
    let mut project = project();
    let mock = Mock::serving(&mut project, "openai");
    let function = |n| format!("/// Tune the widget\nfn tune_{n}(level: Int) -> Unit\n");
    let functions: String = (0..5000).map(function).collect();
    project.write("Aaa.briefskill", format!("interface Aaa {{\n{functions}}}\n"));
    mock.add(Line::Reply(IDLE.into()));
    assert_eq!(project.run(&["gen", "Store the files and email the team"]).status, 0);
    let prompt = &mock.prompts()[0];
    assert!(prompt.len() < 32 << 10, "{}", prompt.len());
    for shown in
        ["fn push(entries", "struct Entry {", "/// Send an email", "@matches(", "Not shown: 4"]
    {
        assert!(prompt.contains(shown), "{shown} is not in {prompt}");
    }
}

#[test]
fn the_example_in_the_prompt_checks() {
    let mut project = project();
    let mock = Mock::serving(&mut project, "openai");
    project.run(&["gen", "Think"]);
    project.write(
        "t.brief",
        mock.prompts()[0].split("```").nth(1).unwrap().trim_start_matches("brief\n"),
    );
    project.write(
        "Shop.briefskill",
        "effects [network]\ninterface Shop {\n fn find_order(id: String) -> Result<Order>\n \
         fn refund(id: String, reason: String) -> Result<Receipt>\n fn notify(to: String, body: String) -> Result<Unit>\n}",
    );
    let run = project.run(&["check", "t.brief"]);
    assert_eq!((run.status, &*run.stderr), (0, ""));
}

#[cfg(unix)]
#[test]
fn a_hosts_program_ends_with_brief() {
    use std::io::Read;

    let (project, outside) = (project(), crate::Project::new(&[]));
    // It and its child hold the pipe open for as long as they live.
    let pipe = outside.path("pipe");
    let script = format!("#!/bin/sh\nexec > {pipe:?}\n(sleep 20; echo alive) & echo; wait\n");
    outside.write("script", script);
    let made = outside.command_of("sh", "", &["-c", "install script claude; mkfifo pipe"]).status();
    assert!(made.unwrap().success());
    let mut command = project.command("", &["gen", "Think", "--model", "claude"]);
    let path = format!("{}:/usr/bin:/bin", outside.path("").display());
    let mut brief = command.env("PATH", path).env("TMPDIR", outside.path("")).spawn().unwrap();
    let (mut pipe, mut said) = (std::fs::File::open(pipe).unwrap(), String::new());
    pipe.read_exact(&mut [0]).unwrap();
    brief.kill().and_then(|()| brief.wait()).unwrap();
    pipe.read_to_string(&mut said).unwrap();
    assert_eq!(said, "");
}
