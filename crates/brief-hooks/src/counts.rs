//! The test counts that common runners print.

use brief_shell::is_in;
use serde::{Deserialize, Serialize};

const MAX_SUITES: usize = 256;
const MAX_LINE: usize = 400;
/// What hosts put in place of output that they leave out.
const CUT_MARKS: [&str; 4] = [" truncated", "[truncated", "Output too large", " omitted ..."];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Counts {
    /// How many passed and how many failed, for each summary in the output.
    pub(crate) suites: Vec<(u32, u32)>,
    /// The place in `RUNNERS` of the one that printed the last.
    runner: usize,
    skipped: u32,
    /// Whether several runners printed them.
    pub(crate) is_mixed: bool,
    /// Whether more tests may have run.
    pub(crate) is_partial: bool,
}

struct Runner {
    /// The programs that print this form.
    programs: &'static str,
    /// The first line of a summary: `#` is a number, `*` anything.
    opens: &'static [&'static str],
    continues: &'static [&'static str],
    /// As in `Failed: 0, Passed: 4`.
    has_labels_first: bool,
}

const fn runner(programs: &'static str, opens: &'static [&'static str]) -> Runner {
    Runner { programs, opens, continues: &[], has_labels_first: false }
}

/// Journals hold places in this table, so it only grows at its end.
const RUNNERS: &[Runner] = &[
    runner("cargo", &["test result: *"]),
    runner("cargo", &["Summary [*] # test* run: *"]),
    runner(
        "playwright pytest",
        &[
            "# passed*",
            "# failed*",
            "# error* in #*",
            "# skipped* in #*",
            "# deselected in #*",
            "no tests ran*",
        ],
    ),
    Runner {
        continues: &["OK", "OK (*", "FAILED (*"],
        has_labels_first: true,
        ..runner("unittest", &["Ran # test* in *"])
    },
    runner(
        "jest npm pnpm vitest yarn",
        &["Tests: *# total", "Tests *(#)", "No tests found*", "No test files found*"],
    ),
    Runner { continues: &["# failing"], ..runner("mocha npm pnpm yarn", &["# passing*"]) },
    Runner {
        continues: &["* pass #", "* fail #"],
        has_labels_first: true,
        ..runner("node npm pnpm yarn", &["\\# tests #", "ℹ tests #"])
    },
    Runner { continues: &["# fail"], ..runner("bun", &["# pass"]) },
    runner(
        "mix rake rspec",
        &["# example*, # failure*", "# test*, # failure*", "# runs, *# failures*"],
    ),
    Runner {
        has_labels_first: true,
        ..runner("mvn mvnw", &["*Tests run: #, Failures: #, Errors: #, Skipped: #"])
    },
    Runner {
        has_labels_first: true,
        ..runner("dotnet", &["Passed! *Failed: *", "Failed! *Failed: *"])
    },
    runner("ctest", &["#% tests passed, # tests failed out of #"]),
    runner("phpunit", &["OK (# test*"]),
    runner("deno", &["ok | # passed*", "FAILED | # passed*"]),
    runner("go", &[]),
];

impl Counts {
    pub(crate) fn read(output: &str) -> Option<Counts> {
        let output = anstream::adapter::strip_str(output).to_string();
        let (mut tallies, mut runner, mut is_mixed) = (Vec::<Tally>::new(), 0, false);
        for line in output.lines().filter(|line| line.len() < MAX_LINE) {
            let line = line.trim_matches(|char: char| char.is_whitespace() || char == '=');
            let is_any =
                |patterns: &[&str]| patterns.iter().any(|it| fits(it.as_bytes(), line.as_bytes()));
            if tallies.is_empty() || !is_any(RUNNERS[runner].continues) {
                let Some(found) = RUNNERS.iter().position(|it| is_any(it.opens)) else { continue };
                // The summaries that nextest quotes are of tests that its own counts again.
                if found == 1 && runner == 0 {
                    tallies.clear();
                }
                is_mixed |= !tallies.is_empty() && found != runner;
                runner = found;
                tallies.push(Tally::default());
            }
            tallies.last_mut()?.add(line, RUNNERS[runner].has_labels_first);
        }
        let is_cut = || {
            CUT_MARKS
                .iter()
                .any(|mark| memchr::memmem::find(output.as_bytes(), mark.as_bytes()).is_some())
        };
        if tallies.is_empty() {
            return Counts::of_go(&output)
                .map(|it| Counts { is_partial: it.is_partial || is_cut(), ..it });
        }
        let suites = tallies.iter().take(MAX_SUITES).map(Tally::suite).collect();
        let skipped = tallies.iter().fold(0_u32, |sum, it| sum.saturating_add(it.skipped));
        Some(Counts {
            suites,
            runner,
            skipped,
            is_mixed,
            is_partial: tallies.len() > MAX_SUITES || is_cut(),
        })
    }

    /// `go test` counts only when it is verbose, and subtests may be counted or not.
    fn of_go(output: &str) -> Option<Counts> {
        let count = |start| output.lines().filter(|line| line.starts_with(start)).count() as u32;
        let is_empty =
            |line: &&str| line.ends_with("[no test files]") || line.ends_with("[no tests to run]");
        let empty = output.lines().filter(is_empty).count() as u32;
        let suite = (count("--- PASS: "), count("--- FAIL: "));
        let ran_none = empty > 0 && empty == count("ok  \t") + count("?   \t") + count("FAIL");
        (ran_none || suite != (0, 0)).then(|| Counts {
            suites: vec![suite],
            runner: RUNNERS.len() - 1,
            is_partial: !ran_none,
            ..Counts::default()
        })
    }

    /// How many passed and how many failed in all.
    pub(crate) fn totals(&self) -> (u32, u32) {
        self.running_totals().last().unwrap_or_default()
    }

    /// All that an honest reader might cite: one suite, or the sum up to one.
    pub(crate) fn readings(&self) -> impl Iterator<Item = (u32, u32)> {
        self.suites.iter().copied().chain(self.running_totals())
    }

    /// Whether a reader who groups the suites, or counts the skipped tests too, may arrive at `number`.
    pub(crate) fn could_be_read_as(&self, number: u32) -> bool {
        let sums: Vec<u32> = self.running_totals().map(|it| it.0).collect();
        self.totals().0.saturating_add(self.skipped) == number
            || sums.iter().any(|sum| sums.contains(&sum.saturating_add(number)))
    }

    fn running_totals(&self) -> impl Iterator<Item = (u32, u32)> {
        self.suites.iter().scan((0_u32, 0_u32), |sum, suite| {
            *sum = (sum.0.saturating_add(suite.0), sum.1.saturating_add(suite.1));
            Some(*sum)
        })
    }

    /// Whether the command of this gist would have printed them.
    pub(crate) fn may_come_from(&self, gist: &[&str]) -> bool {
        RUNNERS.get(self.runner).is_some_and(|runner| match gist {
            [program] => is_in(runner.programs, program),
            [program, verb, ..] => is_in(runner.programs, program) && verb.contains("test"),
            [] => false,
        })
    }
}

/// Whether `line` has the form of `pattern`, in which `\` makes the next byte plain.
fn fits(pattern: &[u8], line: &[u8]) -> bool {
    match pattern {
        [] => line.is_empty(),
        [b'*'] => true,
        [b'*', rest @ ..] => (0..=line.len()).any(|at| fits(rest, &line[at..])),
        [b'#', rest @ ..] => {
            let digits = line.iter().take_while(|it| it.is_ascii_digit()).count();
            digits > 0 && fits(rest, &line[digits..])
        }
        [b'\\', byte, rest @ ..] | [byte, rest @ ..] => {
            line.first() == Some(byte) && fits(rest, &line[1..])
        }
    }
}

#[derive(Default)]
struct Tally {
    passed: Option<u32>,
    failed: u32,
    skipped: u32,
    total: u32,
}

impl Tally {
    fn add(&mut self, line: &str, has_labels_first: bool) {
        let line = line
            .to_lowercase()
            .replace("expected failures", "skipped")
            .replace("tests failed", "failed");
        let words: Vec<&str> = line
            .split(|char: char| !char.is_alphanumeric() && !"%.".contains(char))
            .filter(|it| !it.is_empty())
            .collect();
        for (at, word) in words.iter().enumerate() {
            let Ok(number) = word.parse::<u32>() else { continue };
            let (before, after) = (
                at.checked_sub(1).map_or("", |at| words[at]),
                words.get(at + 1).copied().unwrap_or_default(),
            );
            match if has_labels_first || before == "of" { before } else { after } {
                "pass" | "passed" | "passing" => self.passed = Some(number),
                "error" | "errors" | "fail" | "failed" | "failing" | "failure" | "failures" => {
                    self.failed = self.failed.saturating_add(number)
                }
                "pending" | "skipped" | "skips" => {
                    self.skipped = self.skipped.saturating_add(number)
                }
                "example" | "examples" | "of" | "ran" | "run" | "runs" | "test" | "tests"
                | "total" => self.total = number,
                _ => {}
            }
        }
    }

    fn suite(&self) -> (u32, u32) {
        let rest = self.total.saturating_sub(self.failed).saturating_sub(self.skipped);
        (self.passed.unwrap_or(rest), self.failed)
    }
}

#[cfg(test)]
mod tests {
    use super::Counts;

    #[test]
    fn each_runner_is_read() {
        for (output, suites) in [
            (
                "test result: ok. 41 passed; 0 failed; 2 ignored; 0 measured; 0 filtered out; finished in 0.01s\n\ntest result: FAILED. 3 passed; 1 failed; 0 ignored",
                &[(41, 0), (3, 1)][..],
            ),
            ("test result: \u{1b}[32mok\u{1b}[0m. 7 passed; 0 failed\r\n", &[(7, 0)]),
            (
                "    test result: FAILED. 0 passed; 1 failed\n     Summary [   0.012s] 9 tests run: 8 passed, 1 failed, 0 skipped",
                &[(8, 1)],
            ),
            ("===== 2 failed, 39 passed, 1 warning, 1 error in 0.12s =====", &[(39, 3)]),
            ("....\n4 passed in 0.01s", &[(4, 0)]),
            ("==== no tests ran in 0.00s ====", &[(0, 0)]),
            ("5 deselected in 0.01s", &[(0, 0)]),
            ("Ran 5 tests in 0.001s\n\nOK (skipped=1, expected failures=1)", &[(3, 0)]),
            ("Ran 5 tests in 0.001s\n\nFAILED (failures=1, errors=2)", &[(2, 3)]),
            ("Ran 0 tests in 0.000s\n\nNO TESTS RAN", &[(0, 0)]),
            (
                "Test Suites: 2 passed, 2 total\nTests:       1 failed, 40 passed, 41 total",
                &[(40, 1)],
            ),
            (" Test Files  2 passed (2)\n      Tests  1 failed | 11 passed (12)", &[(11, 1)]),
            ("  12 passing (9ms)\n  1 pending\n  2 failing", &[(12, 2)]),
            ("ℹ tests 6\nℹ suites 0\nℹ pass 5\nℹ fail 1\nℹ skipped 0", &[(5, 1)]),
            ("# tests 2\n# pass 2\n# fail 0", &[(2, 0)]),
            (" 3 pass\n 1 fail\n 4 expect() calls\nRan 4 tests across 1 files.", &[(3, 1)]),
            ("10 examples, 1 failure, 2 pending", &[(7, 1)]),
            ("8 runs, 20 assertions, 0 failures, 1 errors, 0 skips", &[(7, 1)]),
            (
                "[INFO] Tests run: 3, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: 0.1 s\n[INFO] Tests run: 9, Failures: 1, Errors: 0, Skipped: 1",
                &[(7, 1)],
            ),
            (
                "Passed!  - Failed:     0, Passed:    14, Skipped:     0, Total:    14, Duration: 9 ms",
                &[(14, 0)],
            ),
            ("75% tests passed, 1 tests failed out of 4", &[(3, 1)]),
            ("OK (12 tests, 30 assertions)", &[(12, 0)]),
            ("ok | 3 passed | 0 failed (4ms)", &[(3, 0)]),
            ("--- PASS: TestA (0.00s)\n--- FAIL: TestB (0.00s)\nFAIL", &[(1, 1)]),
            ("?   \tm/a\t[no test files]\nok  \tm/b\t0.1s [no tests to run]", &[(0, 0)]),
            ("?   \tm/a\t[no test files]\nok  \tm/b\t0.1s", &[]),
            ("Compiling 41 crates\n3 errors found\nOK\nthe 2 passed pawns", &[]),
        ] {
            assert_eq!(Counts::read(output).unwrap_or_default().suites, suites, "{output}");
        }
    }
}
