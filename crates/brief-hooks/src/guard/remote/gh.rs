//! `gh`, `gh api`, and `curl` to the same API.

use brief_policy::Act;
use brief_shell::{Arguments, Command, Word, is_in};

use super::routes::{self, Route};
use super::{Operation, Target};

/// The commands that can change something on GitHub. Any other is local, or an extension that cannot be read.
const NOUNS: &str = "cache codespace gist gpg-key issue label pr project release repo run secret ssh-key variable workflow";
const VALUED: &str = "-R --repo -t --title -b --body -F --body-file --notes -n --notes-file -B --base -H --head --label \
    -a --assignee --target --source --description --subject --template --remote --match-head-commit --reason";
/// One letter means different things in different commands.
const MORE_VALUED: [(&str, &str); 2] = [
    ("close reopen", "-c --comment -r"),
    ("create new", "-d -g --gitignore -l --license --homepage -p -r -s --team"),
];
const API_VALUED: &str = "-X --method -f --raw-field -F --field -H --header --input -q --jq -t --template -p --preview --cache --hostname";
const CURL_DATA: &str =
    "-d --data --data-raw --data-binary --data-ascii --data-urlencode --json -F --form";

/// `exported` is the script's own `GH_REPO`.
fn own_target(command: &Command, exported: Option<&str>) -> Target {
    match command.variables.iter().rev().find_map(|it| it.strip_prefix("GH_REPO=")).or(exported) {
        Some(name) if name.contains('$') => Target::Unknown,
        Some(name) => Target::Address(name.into()),
        None => command.folder.clone().map_or(Target::Unknown, Target::Default),
    }
}

pub(super) fn operations(command: &Command, exported: Option<&str>) -> Vec<Operation> {
    if command.arguments().next() == Some("api") {
        let arguments = Arguments::read(&command.words[2..], API_VALUED);
        let fields = arguments.values("-f --raw-field -F --field");
        let method =
            if arguments.has("-f --raw-field -F --field --input") { "POST" } else { "GET" };
        let method = arguments.value("-X --method").map_or(method, |it| &it.text);
        let path = arguments.operands.first().filter(|_| !arguments.has("-h --help"));
        return path
            .map(|path| {
                of_request("gh api", method, &path.text, fields, own_target(command, exported))
            })
            .unwrap_or_default();
    }
    let more = MORE_VALUED
        .iter()
        .find(|(verbs, _)| command.arguments().nth(1).is_some_and(|verb| is_in(verbs, verb)));
    // `-d` is a description only for a repository, and a draft elsewhere.
    let more = more
        .filter(|it| it.0.starts_with("close") || command.arguments().next() == Some("repo"))
        .map_or("", |it| it.1);
    let arguments = Arguments::read(&command.words[1..], &format!("{VALUED} {more}"));

    let (noun, verb, operand) = match arguments.operand_texts()[..] {
        ["repo", "deploy-key" | "autolink", verb, ..] => {
            let act = routes::by_verb(verb);
            return Vec::from_iter(
                act.map(|it| Operation::new(it, "gh repo", Target::Unknown, None)),
            );
        }
        [noun, verb, ..] => (noun, verb, arguments.operands.get(2)),
        _ => return Vec::new(),
    };
    let route = routes::of_gh(noun, verb);
    // With `--web`, a person finishes it in a browser.
    let only_shows = arguments.has("--help --dry-run --web --list")
        || (noun != "repo" && arguments.has("-h -w"))
        || (verb == "develop" && arguments.has("-l"));
    if !is_in(NOUNS, noun) || only_shows || verb == "set-default" {
        return Vec::new();
    }
    let syncs = (noun, verb) == ("repo", "sync") && operand.is_some();
    let mut acts = match route
        .map(|it| it.act)
        .or(syncs.then_some(Act::Push))
        .or_else(|| routes::by_verb(verb))
    {
        Some(Act::CreateRepository { .. }) => {
            vec![Act::CreateRepository {
                is_public: arguments
                    .has("--public --private --internal")
                    .then(|| arguments.has("--public")),
            }]
        }
        Some(act) => vec![act],
        None => return Vec::new(),
    };
    acts.extend(
        ((noun == "pr" && is_in("close merge", verb) && arguments.has("-d --delete-branch"))
            || arguments.has("--delete-last"))
        .then_some(Act::Delete),
    );
    acts.extend(
        (arguments.has("--admin") || (syncs && arguments.has("--force"))).then_some(Act::Force),
    );
    acts.extend(arguments.has("--push").then_some(Act::Push));
    let named = arguments.value("-R --repo").or(operand.filter(|it| {
        noun == "repo" || (it.text.starts_with("https://") && is_in("issue pr", noun))
    }));
    let target = match named {
        Some(word) if word.is_literal => Target::Address(word.text.clone()),
        Some(_) => Target::Unknown,
        None => own_target(command, exported),
    };
    let spelling = format!("gh {noun} {verb}");
    acts.into_iter().map(|act| Operation::new(act, &spelling, target.clone(), route)).collect()
}

pub(super) fn of_curl(command: &Command) -> Vec<Operation> {
    let Some(address) = command.arguments().find(|it| {
        ["https://api.github.com/", "https://uploads.github.com/"]
            .iter()
            .any(|host| it.starts_with(host))
    }) else {
        return Vec::new();
    };
    let arguments = Arguments::read(
        &command.words[1..],
        &format!("{CURL_DATA} -X --request -H --header -u --user -o --output -T -A -w"),
    );
    let method = if arguments.has("-T --upload-file") {
        "PUT"
    } else if arguments.has(CURL_DATA) && !arguments.has("-G --get") {
        "POST"
    } else {
        "GET"
    };
    let method = arguments.value("-X --request").map_or(method, |it| &it.text);
    of_request("curl", method, address, arguments.values(CURL_DATA), Target::Unknown)
}

/// `own` is the repository that `{owner}/{repo}` stands for.
fn of_request<'a>(
    program: &str,
    method: &str,
    address: &str,
    fields: impl Iterator<Item = &'a Word>,
    own: Target,
) -> Vec<Operation> {
    let (method, body) = (
        method.to_ascii_uppercase(),
        fields.map(|it| it.text.as_str()).collect::<Vec<_>>().join("\n"),
    );
    let path = address
        .split_once("github.com/")
        .map_or(address, |it| it.1)
        .split('?')
        .next()
        .unwrap_or_default();
    let mut names: Vec<&str> = path.split('/').filter(|it| !it.is_empty()).collect();
    // One variable may stand for both the owner and the name.
    if let ["repos", first, ..] = names[..]
        && first.starts_with(['$', '`', '\u{fffd}'])
        && let Some(at) = names
            .iter()
            .position(|it| is_in("contents git issues labels merges pulls releases", it))
    {
        names.splice(1..at, ["$", "$"]);
    }
    let flat = body.replace([' ', '"'], "").replace(':', "=");
    let or_by_method = |route: Option<&Route>| {
        route.map_or(if method == "DELETE" { Act::Delete } else { Act::Other }, |it| it.act)
    };
    let found: Vec<(Act, Option<&'static Route>, Target)> = match names[..] {
        _ if !is_in("DELETE PATCH POST PUT", &method) => Vec::new(),
        ["markdown", ..] | ["repos", _, _, "releases", "generate-notes"] => Vec::new(),
        ["graphql"] => mutations(&body)
            .map(|name| {
                let name = if name == "createRef" && body.contains("refs/tags/") {
                    "create_tag"
                } else {
                    name
                };
                let (route, act) = routes::of_function(name).unwrap_or((None, Act::Other));
                (if flat.contains("force=true") { Act::Force } else { act }, route, Target::Unknown)
            })
            .collect(),
        ["user", "repos"] | ["orgs", _, "repos"] => {
            let name = flat.split(['\n', '{', ',', '}']).find_map(|it| it.strip_prefix("name="));
            let act = Act::CreateRepository { is_public: Some(!flat.contains("private=true")) };
            vec![(
                act,
                routes::of_gh("repo", "create"),
                name.map_or(Target::Unknown, |it| {
                    Target::Address(if names[0] == "orgs" {
                        format!("{}/{it}", names[1])
                    } else {
                        it.into()
                    })
                }),
            )]
        }
        ["repos", owner, name, ref rest @ ..] => {
            let target = match format!("{owner}/{name}") {
                name if name.contains(['$', '`']) => Target::Unknown,
                name if name.contains(['{', ':']) => own,
                name => Target::Address(name),
            };
            let is_tag = rest == ["git", "refs"] && flat.contains("ref=refs/tags/");
            let route = if rest.is_empty() && method == "DELETE" {
                routes::of_gh("repo", "delete")
            } else {
                routes::of_api(&method, if is_tag { &["git", "tags"] } else { rest })
            };
            let is_forced = rest.starts_with(&["git", "refs"]) && flat.contains("force=true");
            vec![(if is_forced { Act::Force } else { or_by_method(route) }, route, target)]
        }
        _ => vec![(or_by_method(None), None, Target::Unknown)],
    };
    let spelling = format!("{program} -X {method}");
    let paths = match names[..] {
        ["repos", _, _, "contents", ref file @ ..] if !path.contains('$') => vec![file.join("/")],
        _ => Vec::new(),
    };
    found
        .into_iter()
        .map(|(act, route, target)| Operation {
            paths: paths.clone(),
            ..Operation::new(act, &spelling, target, route)
        })
        .collect()
}

/// The name of each mutation in a GraphQL request.
fn mutations(body: &str) -> impl Iterator<Item = &str> {
    let starts = body
        .match_indices("mutation")
        .map(|(at, word)| (body[..at].trim_end_matches([' ', '\t']), &body[at + word.len()..]));
    let mut documents = starts.filter(|(before, _)| {
        before.ends_with(['=', '}', '\n']) || before.replace(' ', "").ends_with(":\"")
    });
    let fields = documents.next().and_then(|(_, rest)| rest.split_once('{')).map_or("", |it| it.1);
    // Each takes one argument, named `input`.
    let calls = fields
        .split('(')
        .zip(fields.split('(').skip(1))
        .filter(|(_, arguments)| arguments.trim_start().starts_with("input"));
    calls.map(|(before, _)| {
        before.trim_end().rsplit(|it: char| !it.is_alphanumeric()).next().unwrap_or_default()
    })
}
