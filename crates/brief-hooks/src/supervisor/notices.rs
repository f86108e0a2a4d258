//! What the person is told, in their language.

use brief_analysis::markdown::{Plan, SPEC_PATH, Widening};
use brief_markdown::Keyword;
use brief_markdown::spec::SectionName;

use super::Answered;

use super::machine::{Cause, MAX_ROUNDS};
use super::record::{Grounds, Request};
use super::text::{code, code_list, say};
use crate::guard::breach::Breach;
use crate::messages::{changed_lines, quote};

fn name_of(section: SectionName, zh: bool) -> &'static str {
    section.spellings().iter().find(|it| zh && !it.is_ascii()).unwrap_or(&section.name())
}

pub(super) fn widening(widening: &Widening, zh: bool) -> String {
    match widening {
        Widening::FirstSpec => {
            say!(zh, "it makes the spec one that work can start from", "它使任务书可以据以开工")
        }
        Widening::Rewrites(section) => {
            let name = name_of(*section, zh);
            say!(zh, "it rewrites {name}", "它改写了“{name}”")
        }
        Widening::RewritesOtherText => {
            say!(zh, "it rewrites text outside the usual sections", "它改写了常规章节之外的内容")
        }
        Widening::Allows(path) => say!(zh, "it allows writing `{path}`", "它允许修改 `{path}`"),
        Widening::Unprotects(path) => {
            say!(zh, "it stops protecting `{path}`", "它不再保护 `{path}`")
        }
        Widening::DropsTask(id) => say!(zh, "it drops {id}", "它删除了 {id}"),
        Widening::RewritesTask(id) => say!(
            zh,
            "it changes what {id} asks, or how that is checked",
            "它改变了 {id} 的要求或检查方式"
        ),
        Widening::LiftsContract(id) => {
            say!(zh, "it lifts the contract of {id}", "它解除了 {id} 的契约")
        }
        Widening::WeakensValidation => say!(zh, "it weakens the Validation", "它削弱了验证"),
        Widening::GrantsRemoteRight => {
            say!(zh, "it permits more on GitHub", "它放宽了 GitHub 上的权限")
        }
    }
}

pub(super) fn new_commands(all: &[String], zh: bool) -> String {
    let all = code_list(all);
    say!(zh, "it has {all} run as a check", "它会把 {all} 作为检查运行")
}

pub(super) fn lease(files: &str, reason: &str, zh: bool) -> String {
    say!(
        zh,
        "one tool call may write {files}, within 45 minutes. The agent's reason: {reason}",
        "45 分钟内，允许一次工具调用修改 {files}。智能体的理由：{reason}"
    )
}

pub(super) fn acceptance(task: &str, zh: bool) -> String {
    say!(zh, "it ticks this task on your word alone: {task}", "仅凭你的确认勾选此任务：{task}")
}

/// The diff is shown only while the request `is_new`.
pub(super) fn request(request: &Request, is_new: bool, zh: bool) -> String {
    let reasons = quote(request.reasons.iter(), |it| format!("  - {it}"));
    let (id, diff) =
        (&request.id, if is_new { changed_lines([request.diff()]) } else { String::new() });
    say!(
        zh,
        "brief: request {id} waits for your approval:\n{reasons}{diff}\nReply `yes` or `no`. `brief spec diff` shows all of it.",
        "brief: 请求 {id} 等待你批准：\n{reasons}{diff}\n请回复“同意”或“不同意”。完整内容见 `brief spec diff`。"
    )
}

pub(super) fn unenforced(line: u32, zh: bool) -> String {
    say!(
        zh,
        "brief: line {line} of the spec is not enforced as written, since a scope is a list of paths. `brief check` shows each such line.",
        "brief: 任务书第 {line} 行无法照原文强制执行，范围须是路径列表。运行 `brief check` 查看全部。"
    )
}

pub(super) fn answered(answered: Answered, is_working: bool, zh: bool) -> String {
    match answered {
        Answered::Applied if is_working => {
            say!(zh, "brief: the spec is changed.", "brief: 任务书已更新。")
        }
        Answered::Applied => say!(
            zh,
            "brief: the spec is changed. Say `start work` to begin.",
            "brief: 任务书已更新。说“开始工作”即可开始。"
        ),
        Answered::Leased => {
            say!(zh, "brief: the lease is granted, for one call.", "brief: 已授权，仅限一次调用。")
        }
        Answered::Rejected => say!(
            zh,
            "brief: the request is rejected, and nothing has changed.",
            "brief: 请求已拒绝，未作任何更改。"
        ),
        Answered::Lapsed => say!(
            zh,
            "brief: the request is dropped, since the spec has changed underneath it or it is too old.",
            "brief: 请求已作废：任务书在此期间有改动，或请求已过期。"
        ),
    }
}

pub(super) fn applied(diff: &str, zh: bool) -> String {
    let diff = changed_lines([diff]);
    say!(
        zh,
        "brief: the agent changed the spec in a way that needs no approval.{diff}",
        "brief: 智能体更新了任务书，此变更无需批准。{diff}"
    )
}

pub(super) fn grounds(grounds: &Grounds, zh: bool) -> String {
    match grounds {
        Grounds::Checks(passed) => {
            let all = passed.iter().map(|(command, count)| match (code(command), count) {
                (command, Some(count)) => {
                    say!(zh, "{command} ({count} passed)", "{command}（{count} 项通过）")
                }
                (command, None) => command,
            });
            let all = all.collect::<Vec<_>>().join(", ");
            say!(zh, "proved by {all}", "由 {all} 证实")
        }
        Grounds::Judge(reason) => {
            say!(zh, "only accepted by the judge: {reason}", "仅经评审模型认可：{reason}")
        }
        Grounds::User => say!(zh, "only accepted by the user", "仅经用户认可"),
    }
}

pub(super) fn ticked(id: &str, plan: &Plan, by: &Grounds, zh: bool) -> String {
    let (done, all, by) =
        (plan.tasks.iter().filter(|it| it.is_done).count(), plan.tasks.len(), grounds(by, zh));
    say!(
        zh,
        "brief: {id} is done ({done} of {all}), {by}",
        "brief: {id} 已完成（{done}/{all}），{by}"
    )
}

pub(super) fn reopened(id: &str, reason: &str, zh: bool) -> String {
    say!(zh, "brief: {id} is open again: {reason}.", "brief: {id} 已重新打开：{reason}。")
}

pub(super) fn breach(Breach { name, verb, .. }: &Breach, zh: bool) -> String {
    match *verb {
        "created" => say!(zh, "`{name}` was created", "`{name}` 被创建"),
        "deleted" => say!(zh, "`{name}` was deleted", "`{name}` 被删除"),
        _ => say!(zh, "`{name}` was changed", "`{name}` 被修改"),
    }
}

pub(super) fn findings(diff: &str, zh: bool) -> String {
    let diff = changed_lines([diff]);
    say!(
        zh,
        "brief: the evaluation's findings are now tasks.{diff}",
        "brief: 测评发现的问题已转为任务。{diff}"
    )
}

pub(super) fn background(zh: bool) -> String {
    say!(
        zh,
        "brief: the work goes on once the agent's background commands have ended.",
        "brief: 智能体的后台命令结束后，工作将继续。"
    )
}

pub(super) fn host_limit(zh: bool) -> String {
    say!(
        zh,
        "brief: Copilot ends a turn after 8 continuations. Say `continue` if it does.",
        "brief: Copilot 连续继续 8 次后会结束本轮。届时请说“继续”。"
    )
}

pub(super) fn coded_early(zh: bool) -> String {
    say!(
        zh,
        "brief: the agent changed files although the spec is not complete.",
        "brief: 任务书尚未完成，智能体却修改了文件。"
    )
}

/// `detail` is what the agent was last asked for, or else the cause's own particulars.
pub(super) fn halted(cause: Cause, detail: &str, zh: bool) -> String {
    match cause {
        Cause::Stalled => say!(
            zh,
            "stalled: the agent was sent back again and again, and nothing changed. {detail}",
            "停滞 (stalled)：智能体多次被退回，却没有任何变化。{detail}"
        ),
        Cause::Exhausted => say!(
            zh,
            "stalled: the agent has used up its continuations since you last spoke. {detail}",
            "停滞 (stalled)：自你上次发言以来，继续次数已用完。{detail}"
        ),
        Cause::BrokenSpec => {
            say!(zh, "{SPEC_PATH} has errors.\n{detail}", "{SPEC_PATH} 有错误。\n{detail}")
        }
        Cause::TamperedSpec => say!(
            zh,
            "the spec was changed or removed around the Steward. Look at it: your next prompt puts it in force.",
            "任务书被绕过管理员修改或删除。请先查看：你的下一条消息会使它生效。"
        ),
        Cause::Decision => say!(zh, "the agent needs your decision.", "智能体需要你做决定。"),
        Cause::Blocked => say!(
            zh,
            "the agent is still blocked after trying to recover.",
            "智能体尝试恢复后仍然受阻。"
        ),
        Cause::NoJudge => say!(
            zh,
            "the task has no check, and there is no judge: {detail}.",
            "该任务没有检查命令，也没有评审模型：{detail}。"
        ),
        Cause::NoAnswer => say!(
            zh,
            "the judge gave no verdict: {detail}. With `supervise.judge = false` it is not asked.",
            "评审模型没有给出结论：{detail}。设置 `supervise.judge = false` 可跳过评审。"
        ),
        Cause::OutOfRounds => say!(
            zh,
            "after {MAX_ROUNDS} rounds of evaluation the judge still finds: {detail}",
            "经过 {MAX_ROUNDS} 轮测评，评审模型仍然发现：{detail}"
        ),
    }
}

pub(super) fn paused(reason: &str, zh: bool) -> String {
    say!(
        zh,
        "brief: the work is paused; {reason}\nYour next prompt resumes it, and `stop work` ends it.",
        "brief: 工作已暂停；{reason}\n你的下一条消息会恢复工作，说“结束工作”则结束。"
    )
}

pub(super) fn finished(zh: bool) -> String {
    say!(
        zh,
        "the work is done. See .project_wiki/COMPLETION_REPORT.md.",
        "工作已完成。见 .project_wiki/COMPLETION_REPORT.md。"
    )
}
