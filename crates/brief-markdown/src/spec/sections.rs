//! The spec's headings, and how far each section runs.

use std::ops::Range;

use text_size::{TextRange, TextSize};

use crate::keyword::{is_one_of, keywords};
use crate::outline::{Line, Role};
use crate::{Keyword, Outline, Slice};

keywords! {
    /// In their customary order.
    pub enum SectionName {
        Snapshot = "Active Mission Snapshot" | "当前任务快照" | "任务快照" | "当前使命快照",
        Mode = "Project Mode" | "项目模式",
        Goal = "Project Goal" | "Project Goals" | "项目目标",
        Background = "Background" | "背景" | "项目背景",
        Requirements = "User Requirements" | "用户需求" | "用户要求",
        NonGoals = "Non-Goals" | "非目标" | "不做的事" | "不做事项",
        AllowedScope = "Allowed Scope" | "允许范围" | "允许修改范围" | "允许的范围" | "可修改范围",
        ProtectedScope = "Protected Scope" | "保护范围" | "受保护范围" | "禁止修改范围",
        Plan = "Development Plan" | "开发计划",
        Validation = "Validation" | "Validation Commands" | "验证" | "验证方式" | "验证命令",
        Acceptance = "Acceptance Criteria" | "验收标准" | "验收条件",
        StopConditions = "Stop Conditions" | "停止条件",
        GitHubPolicy = "GitHub Sync Policy" | "GitHub Policy" | "GitHub Sync" | "GitHub 策略" | "GitHub 同步策略" | "GitHub 同步政策",
        Submission = "Submission Requirements" | "提交要求" | "交付要求",
    }
}

#[derive(Debug)]
pub struct Section<'t> {
    pub name: SectionName,
    /// Without its number.
    pub title: Slice<'t>,
    pub level: u8,
    /// From the heading to the next one that is not below it.
    pub range: TextRange,
    /// Whether it holds nothing but subheadings, comments and words such as "TBD".
    pub is_empty: bool,
    /// Whether all that it says is "none".
    pub says_none: bool,
    pub(super) lines: Range<usize>,
}

#[derive(Debug)]
pub struct Heading<'t> {
    pub title: Slice<'t>,
    pub level: u8,
    pub start: TextSize,
    /// From the end of its line to the next heading that is not below it.
    pub body: TextRange,
}

impl Heading<'_> {
    pub fn is_called(&self, title: Slice<'_>) -> bool {
        is_same_title(self.title, title)
    }
}

impl SectionName {
    /// The one that a heading with this title starts.
    pub fn of_title(title: Slice<'_>) -> Option<SectionName> {
        name_of(without_number(title).text)
    }
}

pub(crate) fn is_same_title(one: Slice<'_>, other: Slice<'_>) -> bool {
    match (SectionName::of_title(one), SectionName::of_title(other)) {
        (None, None) => is_one_of(without_number(one).text, &[without_number(other).text]),
        (one, other) => one == other,
    }
}

pub(super) fn headings<'t>(outline: &Outline<'t>, lines: &[Line<'t>]) -> Vec<Heading<'t>> {
    let (mut all, mut open) = (Vec::<Heading<'t>>::new(), Vec::<usize>::new());
    for line in lines {
        let Role::Heading(level) = line.role else { continue };
        let start = line.whole.range().start();
        // As in `read`, a first-level heading holds no section.
        let is_section = SectionName::of_title(line.content).is_some();
        while let Some(at) =
            open.pop_if(|at| all[*at].level >= level || (all[*at].level == 1 && is_section))
        {
            all[at].body = TextRange::new(all[at].body.start().min(start), start);
        }
        // A bullet or a `>` may come before the `#`.
        let mut markers = line.whole.text.chars().take_while(|it| !it.is_alphabetic());
        let is_underlined = !markers.any(|it| it == '#');
        let last =
            outline.lines.get(outline.line_at(start) + usize::from(is_underlined)).unwrap_or(line);
        open.push(all.len());
        let body = TextRange::new(last.whole.range().end(), outline.source.range().end());
        all.push(Heading { title: line.content, level, start, body });
    }
    all
}

/// The sections, and the titles of the headings that start none.
pub(super) fn read<'t>(
    outline: &Outline<'t>,
    lines: &[Line<'t>],
) -> (Vec<Section<'t>>, Vec<Slice<'t>>) {
    let (mut sections, mut others) = (Vec::<Section<'t>>::new(), Vec::new());
    let mut is_open = false;
    for (index, line) in lines.iter().enumerate() {
        let open = sections.last_mut().filter(|_| is_open);
        let Role::Heading(level) = line.role else {
            if let Some(section) = open {
                section.lines.end = index + 1;
                // A scope may be all punctuation, as `.` and `**` are.
                let text = line.content.text;
                let is_path =
                    text.contains('`') && !text.contains(char::is_alphanumeric) && !line.is_fence();
                section.is_empty &=
                    !is_path && is_one_of(text, &["", "TBD", "TODO", "待定", "待补充"]);
                section.says_none &= crate::means_nothing(text);
            }
            continue;
        };
        let title = without_number(line.content);
        let name = name_of(title.text);
        let start = line.whole.range().start();
        match open {
            // A first-level heading may be the title of the whole spec, so it holds no section.
            Some(section) if level > section.level && (section.level > 1 || name.is_none()) => {
                section.lines.end = index + 1;
                continue;
            }
            Some(section) => section.range = TextRange::new(section.range.start(), start),
            None => {}
        }
        is_open = name.is_some();
        match name {
            Some(name) => sections.push(Section {
                name,
                title,
                level,
                range: TextRange::new(start, outline.source.range().end()),
                is_empty: true,
                says_none: true,
                lines: index + 1..index + 1,
            }),
            None => others.push(title),
        }
    }
    (sections, others)
}

fn without_number(title: Slice<'_>) -> Slice<'_> {
    let is_numbering = |char: char| !char.is_alphabetic() || "一二三四五六七八九十".contains(char);
    title.skip_while(is_numbering).trim_also(&['*', '_', ':', '：'])
}

/// A title may give the name in both languages, or add a remark in brackets.
fn name_of(title: &str) -> Option<SectionName> {
    let mut parts = title.split(['(', '（', '/', '|']).take(2);
    parts.find_map(|part| {
        let english = part.trim_matches(|char: char| !char.is_ascii());
        SectionName::parse(part)
            .or_else(|| (english != part).then(|| SectionName::parse(english))?)
    })
}
