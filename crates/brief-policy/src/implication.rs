//! Whether one rule surely permits no more than another. A `false` may only mean that it could not be shown.
//!
//! Paths are judged by their spelling, as they are with no disk.

use crate::pattern::{is_at_its_host, origin};
use crate::{Condition, Constraint, Glob, Pattern, Slashes, Test, Value, paths};

impl Constraint {
    /// Whether `other` admits every value that this does, other than an empty list.
    pub fn implies(&self, other: &Constraint) -> bool {
        match (self, other) {
            _ if self == other => true,
            (_, Constraint::Verified(_)) => false,
            (Constraint::OneOf(values), _) => values.iter().all(|value| other.admits(value)),
            (Constraint::Range(low, high), Constraint::Range(..)) => {
                other.admits(low) && other.admits(high)
            }
            _ => false,
        }
    }
}

impl Test {
    fn allows_no_more_than(&self, wide: &Test) -> bool {
        match (self, wide) {
            (_, Test::Any) => true,
            (Test::Equals(value), Test::Equals(other)) => value.same_as(other),
            (Test::Equals(value), Test::Glob { .. }) => wide.allows(value, None),
            (
                Test::Glob { glob, source, climbs },
                Test::Glob { glob: outer, source: outer_source, climbs: outer_climbs },
            ) => {
                let covers = |wide: &str, narrow: &str| {
                    (wide.contains('@') || !narrow.contains('@'))
                        && Glob::new(wide).is_ok_and(|it| {
                            Glob::new(narrow).is_ok_and(|narrow| it.covers(&narrow, Slashes::Stop))
                        })
                };
                let is_at_host = is_at_its_host(outer_source, "")
                    || origin(outer_source)
                        .zip(origin(source))
                        .is_some_and(|(wide, narrow)| covers(wide, narrow));
                self == wide
                    || (climbs == outer_climbs
                        && is_at_host
                        && [Slashes::Stop, Slashes::Cross].iter().all(|&it| outer.covers(glob, it)))
            }
            _ => false,
        }
    }

    fn denies_no_less_than(&self, other: &Test) -> bool {
        // Each also catches its own text, and all that is inside if it is written as a folder.
        let source = match other {
            Test::Equals(Value::Text(text)) => text,
            Test::Glob { source, .. } => source.as_str(),
            _ => return self == other || *self == Test::Any,
        };
        let place = paths::resolve(source);
        match (self, other) {
            _ if self == other || *self == Test::Any => true,
            (Test::Equals(Value::Text(wide)), Test::Equals(_)) => {
                paths::is_at(source, wide) && (paths::is_folder(wide) || !paths::is_folder(source))
            }
            (Test::Glob { glob, .. }, Test::Equals(_)) if paths::is_folder(source) => {
                glob.matches_all_under(&place)
            }
            (Test::Glob { glob, .. }, Test::Equals(_)) => glob.matches(&place, Slashes::Cross),
            (Test::Glob { glob, .. }, Test::Glob { glob: inner, .. }) => {
                !paths::is_folder(source)
                    && glob.covers(inner, Slashes::Cross)
                    && glob.matches(&place, Slashes::Cross)
                    && (glob.is_open_ended() || !inner.is_open_ended())
            }
            _ => false,
        }
    }
}

impl Pattern {
    fn has_each_of(&self, other: &Pattern, implies: fn(&Test, &Test) -> bool) -> bool {
        let is_implied = |wanted: &Condition| {
            let mut here = self
                .conditions
                .iter()
                .filter(|it| (&it.parameter, &it.fields) == (&wanted.parameter, &wanted.fields));
            wanted.test == Test::Any || here.any(|it| implies(&it.test, &wanted.test))
        };
        other.conditions.iter().all(is_implied)
    }

    /// For two `allow` patterns that name one function.
    pub fn allows_no_more_than(&self, wide: &Pattern) -> bool {
        self.has_each_of(wide, Test::allows_no_more_than)
    }

    /// For two `deny` patterns that name one function.
    pub fn denies_no_more_than(&self, wide: &Pattern) -> bool {
        self.has_each_of(wide, |narrow, wide| wide.denies_no_less_than(narrow))
    }
}
