//! `COMPLETION_REPORT.md`, from recorded facts.

use brief_analysis::markdown::Plan;
use jiff::Timestamp;

use super::context::heading_of;
use super::judge::Opinion;
use super::machine::Ruling;
use super::record::{Grounds, Happening, Kind, Record};
use super::text::{code, plain, say};
use super::{managed, notices};

pub(super) const NAME: &str = "COMPLETION_REPORT.md";

pub(super) struct Completion<'a> {
    pub(super) plan: &'a Plan,
    pub(super) record: &'a Record,
    pub(super) history: &'a [Happening],
    pub(super) validation: Grounds,
    pub(super) rounds: u32,
    /// How many commands the agent ran from the start of the last round.
    pub(super) commands_tried: usize,
    /// What its last Outcome Brief says.
    pub(super) outcome: &'a str,
    pub(super) gaps: &'a [String],
    pub(super) opinion: &'a Opinion,
    pub(super) now: Timestamp,
}

impl Completion<'_> {
    /// What a person wrote in the file, or changed in an earlier report, stays.
    pub(super) fn over(&self, old: &str) -> String {
        let body = self.body();
        managed::renew(old, |_| true, 1, &body).unwrap_or_else(|| {
            let rule = if old.trim().is_empty() { "" } else { "\n---\n\n" };
            format!("{}\n{rule}{old}", managed::wrap(1, &body))
        })
    }

    fn body(&self) -> String {
        let Completion { plan, record, rounds, commands_tried, .. } = self;
        let (zh, all, day) = (plan.is_chinese, plan.tasks.len(), self.now.strftime("%Y-%m-%d"));
        let grounds = |task| record.tick_of(task).map(|tick| &tick.by);
        let proved = plan
            .tasks
            .iter()
            .filter(|task| matches!(grounds(task), Some(Grounds::Checks(_))))
            .count();
        let tasks = plan.tasks.iter().map(|task| {
            let by_hand = || {
                say!(
                    zh,
                    "ticked by hand or on another machine, with no evidence on record",
                    "手动勾选或在别的机器上勾选，没有证据记录"
                )
            };
            format!(
                "{} — {}",
                plain(&heading_of(task)),
                grounds(task).map_or_else(by_hand, |it| notices::grounds(it, zh))
            )
        });
        let validation = match &self.validation {
            Grounds::Checks(passed) if !passed.is_empty() => {
                let by = notices::grounds(&self.validation, zh);
                say!(zh, "The work as it stands is {by}.", "当前成果{by}。")
            }
            _ => say!(
                zh,
                "The spec names no command, so none was run.",
                "任务书没有列出命令，因此未运行任何命令。"
            ),
        };
        let (outcome, reason, is_judged) =
            (plain(self.outcome), &self.opinion.reason, self.opinion.ruling == Ruling::Pass);
        let mut evaluation = vec![
            say!(
                zh,
                "Rounds: {rounds}. Commands that the agent ran from the start of the last: {commands_tried}.",
                "测评轮数：{rounds}。最后一轮开始后智能体运行的命令数：{commands_tried}。"
            ),
            say!(zh, "In the agent's words: {outcome}", "智能体的说法：{outcome}"),
        ];
        let events =
            |kinds: &'static [Kind]| self.history.iter().filter(|it| kinds.contains(&it.kind));
        evaluation.extend(
            events(&[Kind::Findings])
                .map(|it| &it.summary)
                .map(|it| say!(zh, "Found, and made a task: {it}", "发现并转为任务：{it}")),
        );
        evaluation.push(match is_judged {
            true => say!(
                zh,
                "The judge read the Acceptance Criteria and Non-Goals, and accepted: {reason}",
                "评审模型对照验收标准和非目标，予以认可：{reason}"
            ),
            false => say!(
                zh,
                "The Acceptance Criteria and Non-Goals went unjudged, since {reason}.",
                "验收标准和非目标未经评审，原因：{reason}。"
            ),
        });
        let unpublished = plan.unpermitted_release.iter().map(|it| plain(it));
        let unpublished = unpublished.map(|it| {
            say!(
                zh,
                "The GitHub policy does not permit this release: {it}",
                "GitHub 策略不允许此发布：{it}"
            )
        });
        let permissions = events(&[Kind::Approved, Kind::Breach]).map(|it| {
            match (it.kind, &it.summary, it.at.strftime("%Y-%m-%d")) {
                (Kind::Breach, what, day) => {
                    say!(zh, "{day}, a breach: {what}", "{day}，越界：{what}")
                }
                (_, what, day) => say!(zh, "{day}, approved: {what}", "{day}，已批准：{what}"),
            }
        });
        let sections: [(String, Vec<String>); 7] = [
            (say!(zh, "Completed Requirements", "已完成的任务"), tasks.collect()),
            (
                say!(zh, "Files Changed", "修改的文件"),
                record.files.iter().map(|it| code(it)).collect(),
            ),
            (say!(zh, "Validation", "验证"), vec![validation]),
            (say!(zh, "Experience Evaluation", "体验测评"), evaluation),
            (
                say!(zh, "Remaining Issues", "遗留问题"),
                self.gaps.iter().map(|it| plain(it)).chain(unpublished).collect(),
            ),
            (say!(zh, "Permission Notes", "权限记录"), permissions.collect()),
            (
                say!(zh, "Final Status", "最终状态"),
                vec![if is_judged {
                    say!(zh, "Done.", "已完成。")
                } else {
                    say!(zh, "Done, with the acceptance unjudged.", "已完成，验收未经评审。")
                }],
            ),
        ];
        let sections = sections.iter().map(|(title, items)| {
            let items: String = items.iter().map(|it| format!("- {it}\n")).collect();
            format!(
                "\n## {title}\n\n{}",
                if items.is_empty() {
                    say!(zh, "None on record.\n", "没有记录。\n")
                } else {
                    items
                }
            )
        });
        let summary = say!(
            zh,
            "# Completion Report\n\n## Summary\n\nFinished on {day}. Tasks: {all}. Proved by a check: {proved}.\n",
            "# 完成报告\n\n## 概要\n\n完成于 {day}。任务共 {all} 项，其中 {proved} 项由检查证实。\n"
        );
        summary + &sections.collect::<String>()
    }
}
