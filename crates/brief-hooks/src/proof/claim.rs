//! What a proof says of a command's result.

use brief_markdown::block::{Basis, Evidence, Finding};
use brief_shell::is_in;
use text_size::TextRange;

use crate::programs::is_checker;

#[derive(Clone)]
pub(super) struct Claim {
    /// Whether the writer says that it ran this itself.
    pub(super) is_first_hand: bool,
    pub(super) finding: Finding,
    /// Each exit status that it names.
    pub(super) exits: Vec<i32>,
    /// Whether one is the first thing said, and so surely the command's own.
    pub(super) leads_with_exit: bool,
    /// Whether its words say that the command was meant to fail.
    pub(super) expects_failure: bool,
    pub(super) describes_an_error: bool,
    /// Whether it says that tests passed or a checker ran, with or without a command.
    pub(super) speaks_of_a_run: bool,
    pub(super) counts: Vec<Count>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Count {
    pub(super) number: u32,
    pub(super) is_of_failures: bool,
    /// Not so in "step 2 passed" or "was 38 passed", which may speak of something else.
    pub(super) is_sure: bool,
}

impl Claim {
    /// That a command passed, and no more.
    pub(super) fn pass() -> Claim {
        Claim {
            is_first_hand: true,
            finding: Finding::Pass,
            exits: Vec::new(),
            leads_with_exit: false,
            expects_failure: false,
            describes_an_error: false,
            speaks_of_a_run: true,
            counts: Vec::new(),
        }
    }

    /// What `part` of the proof says, apart from the `commands` in it.
    pub(super) fn read(evidence: &Evidence<'_>, part: TextRange, commands: &[TextRange]) -> Claim {
        let mut text = evidence.source.text[part - evidence.source.range().start()].to_owned();
        for range in commands.iter().copied().chain(evidence.tag.map(|tag| tag.source.range())) {
            if let Some(range) = range.intersect(part) {
                let range = std::ops::Range::<usize>::from(range - part.start());
                text.replace_range(range.clone(), &";".repeat(range.len()));
            }
        }
        let text = text.to_lowercase();
        let words = words_of(&text);
        let says = |cues: &str| {
            let is_said = |at: usize| {
                is_in(cues, words[at]) && (at == 0 || !is_in("0 no without zero", words[at - 1]))
            };
            (0..words.len()).any(is_said)
                || cues.split(' ').any(|cue| !cue.is_ascii() && text.contains(cue))
        };
        let first_word = words.iter().position(|word| word.starts_with(char::is_alphanumeric));
        Claim {
            is_first_hand: evidence.basis() == Basis::Direct,
            finding: evidence.finding(),
            exits: (0..words.len()).filter_map(|at| exit_at(&words, at)).collect(),
            leads_with_exit: first_word.is_some_and(|at| exit_at(&words, at).is_some()),
            expects_failure: says(
                "denied denies expected fails refused refuses rejected rejects 预期 拒绝",
            ),
            describes_an_error: says(
                "error errors invalid non nonzero raises returns usage 报错 错误",
            ),
            speaks_of_a_run: words.iter().any(|word| is_checker(word))
                || (says("suite test tests 测试") && says("green pass passed passes passing 通过")),
            counts: (0..words.len()).filter_map(|at| count_at(&words, at)).collect(),
        }
    }
}

/// Numbers, words and single marks. Emphasis is dropped, and `v1.2` or `task-4` is one word.
fn words_of(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let is_inner = |at: usize, mark: char| {
            let after = &rest[at + 1..];
            let digits = after.bytes().take_while(u8::is_ascii_digit).count();
            if mark == ',' { digits == 3 && number(&rest[..at]).is_some() } else { digits > 0 }
        };
        let continues = |&(at, char): &(usize, char)| match char {
            '_' => first.is_ascii_alphabetic() && rest[at + 1..].starts_with(char::is_alphanumeric),
            '.' | '-' | ',' => first.is_ascii_alphanumeric() && is_inner(at, char),
            _ => {
                first.is_alphanumeric()
                    && char.is_alphanumeric()
                    && char.is_ascii() == first.is_ascii()
            }
        };
        let end =
            rest.char_indices().skip(1).find(|it| !continues(it)).map_or(rest.len(), |it| it.0);
        if !first.is_whitespace() && !"*_`".contains(first) {
            words.push(&rest[..end]);
        }
        rest = &rest[end..];
    }
    words
}

fn number(word: &str) -> Option<u32> {
    word.get(..=12).is_none().then(|| word.replace(',', "").parse().ok()).flatten()
}

fn exit_at(words: &[&str], at: usize) -> Option<i32> {
    let is_cue = is_in("exit exited exits rc", words[at]) || words[at].contains("退出码");
    words[at + 1..]
        .iter()
        .take(4)
        .find(|word| is_cue && !is_in("code status with : =", word))?
        .parse()
        .ok()
}

/// Whether it is a label of tests that failed, or of ones that passed.
fn label_of(word: &str) -> Option<bool> {
    let is_of_failures = is_in("fail failed failing failure failures", word)
        || word.contains("失败")
        || word.contains("未通过");
    (is_of_failures || is_in("pass passed passes passing", word) || word.contains("通过"))
        .then_some(is_of_failures)
}

fn count_at(words: &[&str], at: usize) -> Option<Count> {
    let back = |steps: usize| at.checked_sub(steps).map_or(";", |at| words[at]);
    let (before, number, after) = (back(1), number(words[at])?, &words[at + 1..]);
    // The total in "40/41" or "40 of 41" is not what passed.
    let is_total =
        is_in("/ of", before) && [back(2), back(3)].iter().any(|it| self::number(it).is_some());
    if is_total
        || is_in("# code exit exited exits status", before)
        || (before == ":" && is_in("files suites", back(2)))
    {
        return None;
    }
    let (is_ratio, rest) = match after {
        ["/" | "of", total, rest @ ..] | ["out", "of", total, rest @ ..] => {
            (self::number(total).is_some(), rest)
        }
        rest => (false, rest),
    };
    let is_filler =
        |word: &&&str| is_in("all are cases e2e integration now specs test tests unit", word);
    let fillers = rest.iter().take_while(is_filler).count();
    // In "Failures: 0", the label is the next number's.
    let label = rest.get(fillers).filter(|_| {
        rest.get(fillers + 1) != Some(&":")
            || rest.get(fillers + 2).is_none_or(|it| self::number(it).is_none())
    });
    let own_label = if before == ":" { label_of(back(2)) } else { None };
    let Some(is_of_failures) = own_label.or_else(|| label_of(label?)) else {
        // "Ran 41 tests, OK", "41/41", "通过 41 个测试".
        let is_count = is_ratio
            || label == Some(&"ok")
            || before.ends_with("通过")
            || rest.iter().take(2).any(|it| *it == "tests");
        return is_count.then_some(Count { number, is_of_failures: false, is_sure: false });
    };
    let is_sure = !before.starts_with(|it: char| it.is_ascii_alphabetic())
        || is_in("all and gives now ok prints reports shows with", before);
    let is_past = after.iter().take(4).any(|word| is_in("before earlier previously", word));
    Some(Count { number, is_of_failures, is_sure: is_sure && !is_past })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_read_as_people_write_them() {
        for (text, expected) in [
            ("→ 41 passed", "41"),
            ("**1,204 passed**, 0 failed", "1204 0f"),
            ("`test result: ok. 41 passed; 2 failed`", "41 2f"),
            ("all 41 tests pass", "41"),
            ("41/41 passing", "41"),
            ("40 of 41 tests passed", "40"),
            ("40 out of 41 passed", "40"),
            ("41 个测试全部通过，2 个失败", "41 2f"),
            ("41 passed (was 38 passed)", "41 38?"),
            ("41 passed (2 failed before)", "41 2f?"),
            ("step 2 passed", "2?"),
            ("python 3.11 passed; task-4 passed; v2 passes; #3 passed", ""),
            ("exit 0 passed; test_1 passes; test suites: 3 passed", ""),
            ("41 unit tests passed; passed: 40, failed: 1", "41 40 1f"),
            ("3 new tests pass; ran 4 tests, ok; 5/5; 6 ok; 通过 7 个测试", "3? 4? 5? 6? 7?"),
            ("tests run: 9 failures: 0", "0f"),
        ] {
            let words = words_of(text);
            let counts = (0..words.len()).filter_map(|at| count_at(&words, at)).map(|it| {
                format!(
                    "{}{}{}",
                    it.number,
                    if it.is_of_failures { "f" } else { "" },
                    if it.is_sure { "" } else { "?" }
                )
            });
            assert_eq!(counts.collect::<Vec<_>>().join(" "), expected, "{text}");
        }
    }
}
