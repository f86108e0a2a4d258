//! Holds `diff` against the decision function, on generated contracts and calls.

use std::path::Path;

use brief_analysis::runtime::Gate;
use brief_author::diff::{Kind, Rights, compare};
use brief_db::Database;
use brief_policy::Value;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

const PATTERNS: &[&str] = &[
    "*",
    "**",
    "a",
    "a/",
    "a/b",
    "./a/b",
    "a/*",
    "a/**",
    "a/b/**",
    "a/*/c",
    "a/**/c",
    "**/c",
    "*.md",
    "**/*.md",
    "a/*.md",
    "a/?",
    "a/[bc]",
    "a/[!b]",
    "a*/",
    "../a/**",
    "/a/**",
    "1",
    "https://h.io/**",
    "https://*.io/**",
    "https://h.io/a/*",
    "https://h.io/a",
    "https://**",
    "https:/h.io/**",
    "https://e@h.io/*",
    "a?/",
    "a?",
    "",
];
const TEXTS: &[&str] = &[
    "",
    "a",
    "b",
    "1",
    "a/",
    "a/b",
    "a//b",
    "./a/b",
    "a\\b",
    "a/c",
    "a/b/c",
    "a/b/d/c",
    "a/x/../b",
    "a/../c",
    "ab/c",
    "c",
    "x.md",
    "a/x.md",
    "a/b/x.md",
    "a/[bc]",
    "a/*",
    "../a/b",
    "/a/b",
    "https://h.io/a",
    "https:/h.io/a",
    "https://h.io/a/b",
    "https://g.io/a",
    "https://h.io/%2e%2e/a",
    "https://e?.io/a",
    "https://e@h.io/a",
];
const TEXT_TYPES: &[&str] = &[
    "String",
    "String?",
    "@nonEmpty String",
    "@enum(\"a\", \"a/b\") String",
    "@enum(\"a\", \"\") String",
    "@matches(\"^a\") String",
    "List<String>",
    "@nonEmpty List<String>",
    "@enum(\"a\") List<String>",
    "Other",
];
const NUMBER_TYPES: &[&str] = &[
    "Int",
    "Int?",
    "Float",
    "@range(1, 2) Int",
    "@range(0, 5) Int",
    "@enum(1, 2) Int",
    "@range(1, 2) Float",
];

#[derive(Clone, Debug)]
struct Contract {
    types: [&'static str; 3],
    /// The `allow`, and the `deny`.
    blocks: [Vec<String>; 2],
    has_allow: bool,
}

fn pattern() -> impl Strategy<Value = String> {
    let text =
        |place: &'static str| select(PATTERNS).prop_map(move |it| format!("{place} = {it:?}"));
    let condition = prop_oneof![4 => text("p"), 1 => text("r.q"), 1 => select(&["n = 1", "n = 2", "n = *", "p = *"]).prop_map(String::from)];
    proptest::collection::vec(condition, 0..3).prop_map(|mut all| {
        all.dedup_by_key(|it| it.as_bytes()[0]);
        format!("S.f({})", all.join(", "))
    })
}

fn contract() -> impl Strategy<Value = Contract> {
    let (types, block) = ([select(TEXT_TYPES), select(NUMBER_TYPES), select(TEXT_TYPES)], || {
        proptest::collection::vec(pattern(), 0..3)
    });
    (types, [block(), block()], any::<bool>()).prop_map(|(types, blocks, has_allow)| Contract {
        types,
        blocks,
        has_allow,
    })
}

/// Two contracts that are drawn apart nearly always differ both ways, so the second takes one part from a third.
fn edit() -> impl Strategy<Value = (Contract, Contract)> {
    (contract(), contract(), 0..6_usize).prop_map(|(old, donor, part)| {
        let mut new = old.clone();
        match part {
            0..3 => new.types[part] = donor.types[part],
            3 | 4 => new.blocks[part - 3].clone_from(&donor.blocks[part - 3]),
            _ => new.has_allow = !old.has_allow,
        }
        (old, new)
    })
}

fn compile(
    db: &mut Database,
    Contract { types: [p, n, q], blocks: [allow, deny], has_allow }: &Contract,
) -> (Rights, Gate) {
    db.set_buffer(
        Path::new("S.briefskill"),
        format!("struct R {{ q: {q} }}\ninterface S {{ fn f(p: {p}, n: {n}, r: R?) }}"),
    );
    let allow =
        if *has_allow { format!("allow {{ {} }}", allow.join(", ")) } else { String::new() };
    let text = format!(
        "import skill \"S\"\ntask T : TaskBrief uses [S] {{\ngoal = \"x\"\n{allow}\ndeny {{ {} }}\n}}",
        deny.join(", ")
    );
    let file = db.set_buffer(Path::new("t.brief"), text);
    (Rights::of(db, file), Gate::of_tasks(db, file).remove(0))
}

fn calls() -> Vec<Value<'static>> {
    let texts = || TEXTS.iter().map(|&it| Value::Text(it.into()));
    let others = [Value::Null, Value::Int(1), Value::List(Vec::new())];
    let values = || {
        texts()
            .chain(texts().map(|it| Value::List(vec![it])))
            .chain(others.clone())
            .map(Some)
            .chain([None])
    };
    let numbers = || {
        [Value::Int(0), Value::Int(1), Value::Int(2), Value::Float(1.5), Value::Null]
            .map(Some)
            .into_iter()
            .chain([None])
    };
    let few = || [Value::Text("a".into()), Value::List(vec![Value::Text("a".into())])].map(Some);
    let record = |fields: Vec<(&'static str, Option<Value<'static>>)>| {
        Value::Record(fields.into_iter().filter_map(|(key, it)| Some((key.into(), it?))).collect())
    };
    let plain = values().flat_map(|p| numbers().map(move |n| (p.clone(), n, None)));
    let nested = values().flat_map(|q| {
        few().map(|p| (p, Some(Value::Int(1)), Some(record(vec![("q", q.clone())]))))
    });
    plain.chain(nested).map(|(p, n, r)| record(vec![("p", p), ("n", n), ("r", r)])).collect()
}

fn permits(gate: &Gate, call: &Value<'_>) -> bool {
    let Value::Record(fields) = call else { unreachable!() };
    gate.judge("S", "f", fields, None, None).is_ok()
}

fn check(old: &Contract, new: &Contract, calls: &[Value<'_>]) -> Result<(), TestCaseError> {
    let db = &mut Database::new(Path::new("/nowhere"));
    let ((old_rights, old), (new_rights, new)) = (compile(db, old), compile(db, new));
    let changes = compare(&old_rights, &new_rights);
    prop_assert!(compare(&new_rights, &new_rights).is_empty());
    for (widens, wide, narrow) in [(true, &new, &old), (false, &old, &new)] {
        if !changes.iter().any(|it| it.widens() == widens) {
            let missed = calls.iter().find(|it| permits(wide, it) && !permits(narrow, it));
            prop_assert!(missed.is_none(), "{:?}", missed);
        }
    }
    for (change, example) in changes.iter().filter_map(|it| Some((it, it.example.as_ref()?))) {
        let call: Value<'_> = serde_json::from_str(example).unwrap();
        prop_assert_eq!(
            [permits(&old, &call), permits(&new, &call)],
            [change.kind == Kind::Forbids, change.kind == Kind::Permits]
        );
    }
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn where_no_widening_is_reported_no_call_is_newly_permitted((old, new) in edit()) {
        check(&old, &new, &calls())?;
    }
}

#[test]
fn the_same_holds_for_each_pair_of_patterns() {
    let calls: Vec<_> = TEXTS
        .iter()
        .map(|&it| {
            Value::Record(vec![("p".into(), Value::Text(it.into())), ("n".into(), Value::Int(1))])
        })
        .collect();
    for (block, (at, one)) in
        [0, 1].into_iter().flat_map(|block| PATTERNS.iter().enumerate().map(move |it| (block, it)))
    {
        for other in &PATTERNS[..at] {
            let [old, new] = [one, other].map(|pattern| {
                let mut blocks = [Vec::new(), Vec::new()];
                blocks[block].push(format!("S.f(p = {pattern:?})"));
                Contract { types: ["String", "Int", "String"], blocks, has_allow: block == 0 }
            });
            check(&old, &new, &calls).unwrap_or_else(|error| panic!("{old:?} {new:?}: {error}"));
        }
    }
}
