use brief_policy::{
    Argument, Call, Condition, Constraint, Glob, GlobError, Pattern, Policy, Refusal, Slashes,
    Test, Value,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn text(text: &str) -> Value<'_> {
    Value::Text(text.into())
}

fn pattern(function: &str, conditions: &[(&str, Value<'_>)]) -> Pattern {
    let condition = |(path, value): &(&str, Value<'_>)| {
        let mut names = path.split('.').map(Into::into);
        Condition {
            parameter: names.next().unwrap(),
            fields: names.collect(),
            test: Test::new(value.clone()).unwrap(),
        }
    };
    let function = (function != "*").then(|| function.into());
    Pattern {
        skill: "S".into(),
        function,
        conditions: conditions.iter().map(condition).collect(),
        range: Default::default(),
    }
}

fn open() -> Policy {
    Policy { skills: ["S".into()].into_iter().collect(), ..Policy::default() }
}

fn permits(policy: &Policy, value: &Value<'_>) -> bool {
    let arguments = [Argument { name: "x", value: value.clone(), constraints: &[] }];
    policy.decide(&Call { skill: "S", function: "f", arguments: &arguments, disk: None }).is_ok()
}

/// Whether the value passes `allow { S.f(path = rule) }`, and whether `deny` catches it.
fn verdicts(path: &str, rule: Value<'_>, value: Value<'_>) -> (bool, bool) {
    let patterns = vec![pattern("f", &[(path, rule)])];
    let allowed = permits(&Policy { allow: Some(patterns.clone()), ..open() }, &value);
    (allowed, !permits(&Policy { deny: patterns, ..open() }, &value))
}

const MATCH: (bool, bool) = (true, true);
const MISS: (bool, bool) = (false, false);
/// Not plainly inside, nor plainly outside: both blocks refuse it.
const DOUBT: (bool, bool) = (false, true);

#[test]
fn text_and_paths() {
    for (rule, value, expected) in [
        ("me", "me", MATCH),
        ("me", "you", MISS),
        ("me", "Me", MISS),
        ("*@corp.example", "ops@corp.example", MATCH),
        ("*@corp.example", "ops@corp.example.org", MISS),
        ("https://*.corp.example/**", "https://a.corp.example/x?y=@z", MATCH),
        ("https://*.corp.example/**", "https://other.example?.corp.example/x", DOUBT),
        ("https://*.corp.example/**", "https://other.example/../a.corp.example/x", DOUBT),
        ("https://corp.example/**", "https://corp.example\\@other.example/x", DOUBT),
        ("https://corp.example:*/**", "https://corp.example:x@other.example/x", DOUBT),
        ("https://corp.example/a/**", "https://corp.example/a/%2E%2e/b", DOUBT),
        ("https://**", "https://corp.example/a", MATCH),
        ("a/*", "a/b", MATCH),
        ("a/*", "a/b/c", DOUBT),
        ("a/?", "a/送", MATCH),
        ("[a-c]1", "b1", MATCH),
        ("[!a-c]1", "b1", MISS),
        ("./a/**", "a/b/c", MATCH),
        ("./a/**", "../../a/b", MISS),
        ("a/**", "a", DOUBT),
        ("a/**", "ab", MISS),
        ("a/**", "a/../b", DOUBT),
        ("a/**", "b/../a/c", DOUBT),
        ("a/**", "a\\b", MATCH),
        ("a/*.txt", "a/b/../c.txt", MATCH),
        ("**/.env", ".env", MATCH),
        ("**/.env", "x.env", MISS),
        ("**/*.md", "../secret.md", DOUBT),
        ("../docs/*", "../docs/a", MATCH),
        ("/srv/**", "/srv/../../etc/passwd", DOUBT),
        ("box/.env", "box/./.env", MATCH),
        ("box/.env", "box//.env", MATCH),
        ("box/.env", "box/sub/../.env", DOUBT),
        ("secrets/", "secrets/a", DOUBT),
        ("secrets/", "secrets-old/a", MISS),
        ("secrets", "secrets/a", MISS),
        ("*/keys/", "a/keys/b", DOUBT),
        ("app/[id]/page", "app/[id]/page", DOUBT),
        ("git *", "rm x/../git log", DOUBT),
        ("https://good.example/**", "https://good.example/a", MATCH),
        ("https://good.example/**", "https://bad.example/../good.example/a", DOUBT),
    ] {
        assert_eq!(verdicts("x", text(rule), text(value)), expected, "{rule} on {value}");
    }
}

#[test]
fn other_values() {
    let list = |items: &[&'static str]| Value::List(items.iter().map(|item| text(item)).collect());
    let record = |value| Value::Record(vec![("mode".into(), value)]);
    for (path, rule, value, expected) in [
        ("x", Value::Int(100), Value::Float(100.0), MATCH),
        ("x", Value::Int(100), text("100"), DOUBT),
        ("x", Value::Float(1.5), Value::Int(1), MISS),
        ("x", Value::Int(i64::MAX), Value::Int(i64::MAX - 1), MISS),
        ("x", Value::Bool(true), text("True"), DOUBT),
        ("x", text("1*"), Value::Int(12), DOUBT),
        ("x", text("a/*"), list(&["a/b", "a/c"]), MATCH),
        ("x", text("a/*"), list(&["a/b", "c"]), DOUBT),
        ("x", text("a/*"), record(text("a/b")), DOUBT),
        ("x.mode", text("fast"), record(text("fast")), MATCH),
        (
            "x.mode",
            text("fast"),
            Value::List(vec![record(text("fast")), record(text("safe"))]),
            DOUBT,
        ),
        ("x.other", text("fast"), record(text("fast")), MISS),
        ("absent", text("*"), text("a"), MISS),
        ("x", text("a"), Value::Null, MISS),
        ("x.mode", text("a"), Value::Unknown, (true, false)),
    ] {
        assert_eq!(
            verdicts(path, rule.clone(), value.clone()),
            expected,
            "{path} = {rule} on {value:?}"
        );
    }
}

#[test]
fn a_task_is_closed_by_default() {
    let performed = Some(vec![("S".into(), "f".into())]);
    assert_eq!(open().exposes("S", "g"), Ok(()));
    assert_eq!(open().exposes("Other", "g"), Err(Refusal::SkillNotUsed));
    let stepped = Policy { performed, ..open() };
    assert_eq!(
        (stepped.exposes("S", "f"), stepped.exposes("S", "g")),
        (Ok(()), Err(Refusal::NotPerformed))
    );
    let listed = Policy { allow: Some(vec![pattern("g", &[])]), ..stepped };
    assert_eq!(
        (listed.exposes("S", "f"), listed.exposes("S", "g")),
        (Err(Refusal::NotListed), Ok(()))
    );
    assert_eq!(
        Policy { allow: Some(Vec::new()), ..open() }.exposes("S", "f"),
        Err(Refusal::NotListed)
    );
    let forbidding = Policy { forbids: vec![pattern("*", &[])], ..listed };
    assert_eq!(forbidding.exposes("S", "g"), Err(Refusal::Forbidden(&forbidding.forbids[0])));
}

#[test]
fn constraints_come_before_deny_and_deny_before_allow() {
    let patterns = vec![pattern("f", &[("x", Value::Int(7))])];
    let policy = Policy { allow: Some(patterns.clone()), deny: patterns, ..open() };
    let range = [Constraint::Range(Value::Int(1), Value::Int(5))];
    for (constraints, expected) in [
        (&range[..], Refusal::Invalid { argument: "x", constraint: &range[0] }),
        (&[], Refusal::Denied(&policy.deny[0])),
    ] {
        let arguments = [Argument { name: "x", value: Value::Int(7), constraints }];
        assert_eq!(
            policy.decide(&Call { skill: "S", function: "f", arguments: &arguments, disk: None }),
            Err(expected)
        );
    }
}

#[test]
fn malformed_globs_are_refused() {
    assert_eq!(Glob::new("a**"), Err(GlobError::PartialDoubleStar));
    assert_eq!(Glob::new("**a"), Err(GlobError::PartialDoubleStar));
    assert_eq!(Glob::new("[oops"), Err(GlobError::UnclosedClass));
    assert_eq!(Glob::new("[z-a]"), Err(GlobError::BackwardRange));
}

#[test]
fn a_glob_that_makes_other_matchers_backtrack_ends() {
    let glob = Glob::new(&format!("{}b", "*a".repeat(30))).unwrap();
    assert!(!glob.matches(&"a".repeat(3000), Slashes::Stop));
}

fn glob() -> impl Strategy<Value = String> {
    let segment = prop_oneof![
        "\\*\\*",
        "(a|b|\\*a|b\\*|\\?|\\[ab\\]){1,2}"
            .prop_filter("a stray **", |it: &String| !it.contains("**")),
        "\\*"
    ];
    prop::collection::vec(segment, 1..4).prop_map(|segments| segments.join("/"))
}

/// The same glob as a regular expression, to check the matcher against an independent one.
fn as_regex(glob: &str) -> regex::Regex {
    let marked =
        glob.replace("**/", "F").replace("**", "E").replace('?', "[^/]").replace('*', "[^/]*");
    regex::Regex::new(&format!("^{}$", marked.replace('F', "(.*/)?").replace('E', ".*"))).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn globs_agree_with_regular_expressions(glob in glob(), texts in prop::collection::vec("[ab/]{0,6}", 30)) {
        let (ours, theirs) = (Glob::new(&glob).unwrap(), as_regex(&glob));
        for text in texts {
            prop_assert_eq!(ours.matches(&text, Slashes::Stop), theirs.is_match(&text), "{}", text);
        }
    }

    #[test]
    fn a_covered_allow_permits_nothing(allow in glob(), deny in glob(), texts in prop::collection::vec("[ab/.]{0,6}", 30)) {
        let (allow, deny) = (pattern("f", &[("x", text(&allow))]), pattern("f", &[("x", text(&deny))]));
        prop_assert!(allow.covers(&allow));
        if deny.covers(&allow) {
            let policy = Policy { allow: Some(vec![allow]), deny: vec![deny], ..open() };
            for value in texts {
                prop_assert!(!permits(&policy, &text(&value)), "{}", value);
            }
        }
    }
}
