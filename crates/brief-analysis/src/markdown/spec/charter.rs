//! A spec, compiled for the guard. One with errors still yields all that can be read of it.

use brief_db::Lines;
use brief_markdown::spec::{
    Operation, PolicyKey, ProjectMode, ScopeEntry, SectionName, Setting, Spec, SyncMode,
};
use brief_markdown::{Keyword, Slice};
use brief_policy::{Act, Grant, ScopeRule, Scopes, Stated, SyncPolicy, repository_name};

use super::edits::with_spec;
use super::github::invalid_value;
use super::scope::pattern_of;
use crate::markdown::root::normalize;

pub struct Charter {
    pub scopes: Scopes,
    /// The line of the Allowed Scope's heading.
    pub allowed_line: Option<u32>,
    pub sync: SyncPolicy,
    pub is_self_development: bool,
    /// Those of every task.
    pub contracts: Vec<LinkedContract>,
}

pub struct LinkedContract {
    /// From the project's root.
    pub path: String,
    pub task: Option<String>,
    pub is_current: bool,
    pub line: u32,
}

const NO_POLICY: SyncPolicy = SyncPolicy::Closed {
    reason: "the spec has no GitHub policy, so the project is local-only",
    line: None,
};

impl Charter {
    pub fn read(text: &str) -> Charter {
        with_spec(text, |spec, _| Charter::of(spec, text))
    }

    pub(super) fn of(spec: &Spec<'_>, text: &str) -> Charter {
        let lines = Lines::new(text);
        let line = |slice: Slice<'_>| lines.line_of(slice.range().start()) + 1;
        let rules = |entries: &[ScopeEntry<'_>]| {
            let paths = entries.iter().flat_map(|entry| &entry.paths);
            paths
                .filter_map(|&path| ScopeRule::new(&pattern_of(path.text).ok()?, line(path)).ok())
                .collect()
        };
        let current = spec.tasks.iter().position(|task| !task.is_done);
        let links = spec
            .tasks
            .iter()
            .enumerate()
            .flat_map(|(at, task)| task.contracts.iter().map(move |link| (at, link)));
        let contracts = links.filter_map(|(at, link)| {
            Some(LinkedContract {
                path: normalize(&link.path.text.replace('\\', "/"))?,
                task: link.task.filter(|name| !name.text.is_empty()).map(|name| name.text.into()),
                is_current: Some(at) == current,
                line: line(link.source),
            })
        });
        Charter {
            scopes: Scopes { allowed: rules(&spec.allowed), protected: rules(&spec.protected) },
            allowed_line: spec
                .section(SectionName::AllowedScope)
                .map(|section| line(section.title)),
            sync: sync_policy(spec, &line),
            is_self_development: matches!(spec.modes[..], [mode] if mode.known == Some(ProjectMode::SelfDevelopment)),
            contracts: contracts.collect(),
        }
    }
}

fn sync_policy(spec: &Spec<'_>, line: &dyn Fn(Slice<'_>) -> u32) -> SyncPolicy {
    let Some(section) = spec.section(SectionName::GitHubPolicy) else { return NO_POLICY };
    let (policy, closed) =
        (&spec.github, |reason, place| SyncPolicy::Closed { reason, line: Some(line(place)) });
    if policy.modes.is_empty() || policy.modes.iter().any(|mode| mode.known != Some(SyncMode::Sync))
    {
        return closed(
            "the project is local-only",
            policy.modes.first().map_or(section.title, |mode| mode.source),
        );
    }
    let setting = |key| policy.settings.iter().find(|setting| setting.key == key);
    let line_of = |key| line(setting(key).map_or(section.title, |it| it.value));
    // What only a sentence states cannot be acted on, so it gets the narrower reading.
    let answer = |key| Stated {
        value: setting(key).and_then(Setting::answer) == Some(true),
        line: line_of(key),
    };
    let acts = policy.operations.iter().filter_map(|operation| match operation.known? {
        Operation::Commit => None,
        Operation::Push => Some(Act::Push),
        Operation::Tag => Some(Act::Tag),
        Operation::Release => Some(Act::Release),
        Operation::PullRequest => Some(Act::PullRequest),
        Operation::Issue => Some(Act::Issue),
    });
    let is_complete = PolicyKey::ALL.iter().all(|key| policy.stated.contains(key))
        && policy.settings.iter().all(|setting| invalid_value(setting).is_none())
        && spec.placeholders.iter().all(|(slice, _)| !section.range.contains_range(slice.range()));
    match (setting(PolicyKey::Repository), setting(PolicyKey::Credentials)) {
        (_, Some(credentials)) if credentials.answer() == Some(false) => {
            closed("the GitHub policy says that credentials are unavailable", credentials.value)
        }
        (Some(repository), Some(_)) if is_complete => SyncPolicy::Open(Grant {
            acts: Stated { value: acts.collect(), line: line_of(PolicyKey::Operations) },
            repository: Stated {
                value: repository_name(repository.address()),
                line: line(repository.value),
            },
            may_create: answer(PolicyKey::Creation),
            is_public: answer(PolicyKey::Visibility),
        }),
        _ => closed("the GitHub policy is incomplete, so it permits nothing", section.title),
    }
}
