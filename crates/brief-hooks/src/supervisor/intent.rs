//! What a prompt asks of the supervisor, in English or Chinese. Only whole clauses count, never a word within one.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Intent {
    Start,
    Pause,
    /// Of the goal, the scope or the like.
    Change,
    /// A question, or a pleasantry.
    Talk,
    Other,
}

/// An order is at the start or the end of a prompt, and not amid a pasted log.
const EDGE_LINES: usize = 20;

const YES: &str = "yes|y|yep|yeah|yup|sure|ok|okay|approve|approved|i approve|i agree|agreed|apply|allow|accept|accepted|\
    confirm|confirmed|granted|go ahead|go for it|do it|sounds good|looks good|looks good to me|lgtm|no problem|thats fine|perfect|👍|\
    同意|我同意|确认|可以|可以的|就这样|就这样吧|好的|好|没问题|行|允许|授权|批准|放行|是的|是|应用";
const NO: &str = "no|n|nope|reject|rejected|cancel|decline|deny|denied|disagree|i disagree|i dont approve|i do not approve|\
    i dont agree|not approved|dont|do not|dont apply|do not apply|dont do|not now|no way|keep it as it is|\
    不同意|我不同意|不确认|不允许|不可以|不授权|不批准|不行|不要|不要改|不要更新|先不要|先不要改|不用|否|别放行|取消|算了|拒绝|不";
/// These add nothing to an answer.
const ASIDES: &str = "please|thanks|thank you|now|it|that|this|the change|the spec|the lease|and|then|请|嗯|这个|谢谢|更新|修改|了";
/// Nor these to an order.
const LEADS: &str = "please|now|and|then|so|just|lets|let us|can you|could you|you can|you may|go ahead and|ok|okay|yes|\
    alright|请|请你|现在|先|可以|你可以|那就|那|好的|好|麻烦";
const TAILS: &str = "please|now|for now|for today|again|here|then|thanks|吧|了|啦|吗|好吗|一下";

/// These count as a whole clause of any prompt.
const STARTS: &str = "start work|start working|start the work|begin work|begin working|begin the work|resume work|\
    resume the work|continue work|continue working|continue the work|get to work|get started|start development|start the plan|\
    continue with the plan|work through the plan|开始工作|继续工作|恢复工作|开始开发|继续开发|开工";
const PAUSES: &str = "stop work|stop working|stop the work|end work|end the work|pause work|pause the work|stop the loop|\
    结束工作|停止工作|暂停工作|停止开发|暂停开发|收工|别做了|别干了|今天就到这里|到此为止";
/// These only where nothing else is said.
const LONE_STARTS: &str = "start|begin|continue|resume|proceed|go on|carry on|keep going|开始|继续";
const LONE_PAUSES: &str = "wait|hold on|thats enough|结束|等等";
/// And these where nothing else comes before them.
const CRIES: &str = "stop|pause|halt|停|停止|停下|暂停";
const CONDITIONS: &str = "if|when|unless|once|如果|若|当|要是";
const NEGATIONS: &str = "dont|do not|never|不要|别|不用|暂不|不";
const PLAN_TAILS: &str =
    "on the plan|on the spec|on the project|on the tasks|on it|yet|on task|with task";

const CHANGES: &str = "change|update|revise|amend|adjust|modify|widen|extend|expand|narrow|new|修改|更改|改变|调整|变更|更新|扩大|缩小|新的|新";
const EDITS: &str = "add|drop|remove|delete|新增|增加|添加|删除|删掉";
const ITEMS: &str = "a task|a new task|task|a requirement|the requirement|任务|需求|一个任务";
/// A clause that ends so moves something into or out of a part of the spec.
const DESTINATIONS: &str = "to the scope|to the allowed scope|to the protected scope|from the protected scope|from the plan|允许范围|保护范围";
const WISHES: &str =
    "i want to|id like to|i would like to|we need to|i need to|we should|我想|我要|我们要|需要";
const DETERMINERS: &str = "the|our|my|of|project|一下|项目|项目的|当前|当前的";
const SUBJECTS: &str = "goal|goals|scope|allowed scope|protected scope|requirement|requirements|acceptance criteria|\
    priority|priorities|plan|plans|spec|non goals|目标|范围|允许范围|保护范围|需求|验收标准|优先级|计划|开发计划|任务书";
/// What may follow the subject. Any other word makes it that of something else, as in "the scope of this variable".
const SEQUELS: &str = "to|so|by|and|为|成|到";
const CHANGED: &str = "has changed|have changed|changed|is now|are now|change|改为|改成|变了|改了|变更|调整为|变为|有变";

const QUESTIONS: &str = "what|whats|why|how|where|which|who|explain|describe|tell me|show me|summarise|summarize|\
    is it|is there|is the|are we|are you|are there|did you|does|解释|说明|介绍|总结|告诉我|为什么|什么|怎么|如何|哪";
const PLEASANTRIES: &str = "thanks|thank you|hello|hi|status|great|nice|谢谢|你好|进度|状态";
const REQUESTS: &str = "can you|could you|would you|will you";

/// What follows each of the `phrases` that `text` starts with. An English one must end where a word does.
fn after<'t>(phrases: &str, text: &'t str) -> impl Iterator<Item = &'t str> {
    phrases.split('|').filter_map(move |phrase| {
        let rest = text.strip_prefix(phrase)?;
        let is_cut = phrase.is_ascii()
            && rest.starts_with(|it: char| it.is_ascii_alphanumeric() || it == '.');
        (!is_cut).then(|| rest.trim_start())
    })
}

/// `text`, and what is left of it after each run of phrases from the `lists`.
fn rests<'t>(lists: &[&str], text: &'t str) -> Vec<&'t str> {
    let (mut all, mut next) = (vec![text], 0);
    while let Some(&text) = all.get(next).filter(|_| next < 32) {
        for rest in lists.iter().flat_map(|list| after(list, text)) {
            all.extend((!all.contains(&rest)).then_some(rest));
        }
        next += 1;
    }
    all
}

fn is_made_of(lists: &[&str], text: &str) -> bool {
    rests(lists, text).contains(&"")
}

/// In lower case, with one space between words, and without what is quoted or shown as code.
fn clauses(prompt: &str) -> Vec<String> {
    let prose = prompt.split("```").step_by(2).flat_map(str::lines);
    let mut lines: Vec<&str> =
        prose.filter(|line| !line.starts_with(['>', '\t']) && !line.starts_with("    ")).collect();
    lines.drain(
        EDGE_LINES.min(lines.len())
            ..lines.len().saturating_sub(EDGE_LINES).max(EDGE_LINES.min(lines.len())),
    );
    let lines = lines.iter().map(|line| {
        let line: String = line.chars().take(2_000).collect();
        (line.to_lowercase() + " ").replace(". ", ";").replace(" - ", ";").replace(['\'', '’'], "")
    });
    let plain = |clause: &str| {
        let words = clause
            .split(|it: char| it.is_whitespace() || "*_-".contains(it))
            .filter(|it| !it.is_empty());
        words.collect::<Vec<_>>().join(" ").trim_end_matches('.').to_owned()
    };
    let split = |line: String| {
        line.split(|it| ",;:!?—…，。；：！？、".contains(it)).map(plain).collect::<Vec<_>>()
    };
    lines.flat_map(split).filter(|clause| !clause.is_empty()).collect()
}

fn is_question(prompt: &str) -> bool {
    prompt.contains(['?', '？'])
}

/// Whether the whole of a reply approves, or rejects. Negations, hedges and questions approve nothing.
pub(super) fn answer(prompt: &str) -> Option<bool> {
    if is_question(prompt)
        || prompt.len() > 200
        || prompt.contains(['`', '>', '\t', '…'])
        || prompt.contains("..")
    {
        return None;
    }
    let clauses = clauses(prompt.trim());
    let says = |words: &str, more: &[&str]| {
        let is_whole = |rest: &str| is_made_of(&[&[words, ASIDES], more].concat(), rest);
        let leads = |clause: &String| {
            rests(&[ASIDES], clause).into_iter().any(|it| after(words, it).any(is_whole))
        };
        clauses.iter().all(|it| is_whole(it)) && clauses.iter().any(leads)
    };
    let is_one_line = prompt.trim().lines().count() == 1;
    (is_one_line && says(YES, &[STARTS, LONE_STARTS]))
        .then_some(true)
        .or_else(|| says(NO, &[PAUSES, CRIES]).then_some(false))
}

/// Whether it says "start work" or the like, and not just "go on".
pub(super) fn names_the_work(prompt: &str) -> bool {
    clauses(prompt)
        .iter()
        .any(|clause| rests(&[LEADS], clause).iter().any(|it| after(STARTS, it).next().is_some()))
}

pub(super) fn intent(prompt: &str) -> Intent {
    let clauses = clauses(prompt.trim());
    let is_polite =
        |it: &String| rests(&[YES], it).iter().any(|it| after(REQUESTS, it).next().is_some());
    // "Continue?" asks, and "Could you continue?" orders.
    let is_asked = prompt.trim_end().ends_with(['?', '？']) && !clauses.iter().any(is_polite);
    // What follows a condition describes the product, as in "if a row is bad, don't continue".
    let is_order = |at: &usize| {
        at.checked_sub(1).is_none_or(|before| after(CONDITIONS, &clauses[before]).next().is_none())
    };
    let orders = (0..clauses.len().saturating_sub(is_asked.into())).filter(is_order);
    let orders: Vec<Vec<&str>> = orders.map(|at| rests(&[LEADS], &clauses[at])).collect();

    let is = |list: &str, text: &str| {
        after(list, text).any(|rest| {
            is_made_of(
                &[TAILS, PLAN_TAILS],
                rest.trim_end_matches(|it: char| it.is_ascii_digit() || it == ' '),
            )
        })
    };
    let any = |test: &dyn Fn(&str) -> bool| orders.iter().flatten().any(|it| test(it));
    let is_aside = |clause: &&Vec<&str>, more| {
        clause.iter().any(|it| is_made_of(&[YES, NO, ASIDES, PLEASANTRIES, more], it))
    };
    let is_all = |list| {
        !is_asked
            && any(&|it| is(list, it))
            && orders.iter().all(|all| is_aside(&all, list) || all.iter().any(|it| is(list, it)))
    };
    let is_cried = orders
        .iter()
        .find(|it| !is_aside(it, LONE_PAUSES))
        .is_some_and(|all| all.iter().any(|it| is(CRIES, it)));
    let is_forbidden =
        |it: &str| after(NEGATIONS, it).any(|it| is(STARTS, it) || is(LONE_STARTS, it));
    let is_talk = |it: &str| {
        after(QUESTIONS, it).next().is_some()
            || ["吗", "呢", "怎么样", "如何"].iter().any(|end| it.ends_with(end))
    };
    if is_cried || any(&|it| is_forbidden(it) || is(PAUSES, it)) || is_all(LONE_PAUSES) {
        Intent::Pause
    } else if any(&is_change) {
        Intent::Change
    } else if any(&|it| is(STARTS, it)) || is_all(LONE_STARTS) {
        Intent::Start
    } else if is_asked
        || orders.last().is_some_and(|all| all.iter().any(|it| is_talk(it)))
        || (!clauses.is_empty() && clauses.iter().all(|it| is_made_of(&[PLEASANTRIES], it)))
    {
        Intent::Talk
    } else {
        Intent::Other
    }
}

fn is_change(clause: &str) -> bool {
    let subjects =
        |text| rests(&[DETERMINERS, "把|将"], text).into_iter().flat_map(|it| after(SUBJECTS, it));
    let mut ordered =
        rests(&[WISHES], clause).into_iter().flat_map(|it| after(CHANGES, it)).flat_map(subjects);
    ordered.any(|rest| is_made_of(&[TAILS], rest) || after(SEQUELS, rest).next().is_some())
        || after(EDITS, clause).flat_map(|it| after(ITEMS, it)).any(|rest| {
            rest.starts_with(|it: char| it.is_ascii_digit())
                || is_made_of(&[TAILS], rest)
                || after("for|to|that", rest).next().is_some()
        })
        || (after(&[EDITS, "把|将"].join("|"), clause).next().is_some()
            && DESTINATIONS.split('|').any(|it| clause.ends_with(it)))
        || subjects(clause).any(|rest| after(CHANGED, rest).next().is_some())
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_prompt_is_read_as_it_is_labelled() {
        let cases = include_str!("../../../../tests/supervision/prompts.tsv").lines();
        let wrong = cases.filter(|line| !line.starts_with('#')).filter_map(|line| {
            let (expected, prompt) = line.split_once('\t').unwrap();
            let prompt = prompt.replace("\\n", "\n");
            let found = match super::answer(&prompt) {
                Some(true) => "yes".into(),
                Some(false) => "no".into(),
                None => format!("{:?}", super::intent(&prompt)).to_lowercase(),
            };
            (found != expected).then(|| format!("{line} is read as {found}"))
        });
        let wrong: Vec<String> = wrong.collect();
        assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    }
}
