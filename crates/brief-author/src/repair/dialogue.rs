//! Asks a model for a contract, and sends back what is wrong with it, a bounded number of times.

use std::io;

use brief_analysis::count;
use brief_markdown::writing::fenced;

use super::Bench;
use super::reply::contract_in;
use super::veil::Veil;
use crate::catalog::Catalog;
use crate::model::Model;

pub(crate) const ROUNDS: usize = 3;
/// Of a contract that is sent, or taken as an answer.
pub(crate) const MAX_CONTRACT_BYTES: usize = 24 << 10;
const MAX_PROBLEMS: usize = 20;
const PRIMER: &str = include_str!("../../templates/primer.md");

pub(crate) struct Dialogue<'a> {
    pub(crate) model: &'a Model,
    pub(crate) catalog: &'a Catalog,
    /// The user's own text: a description, or a contract.
    pub(crate) subject: &'a str,
    /// What is asked, with the subject in it.
    pub(crate) request: String,
    pub(crate) tell: &'a dyn Fn(&str),
}

impl Dialogue<'_> {
    /// `judge` tries an answer out, and says what is wrong with it. Returns what was wrong with the
    /// last one. A host keeps no conversation, so each question stands by itself.
    pub(crate) fn hold(
        &self,
        bench: &mut Bench<'_>,
        mut judge: impl FnMut(&mut Bench<'_>, &str) -> Vec<String>,
    ) -> io::Result<Vec<String>> {
        let mut veil = Veil::around(bench.db, bench.file);
        let interfaces = fence("briefskill", &self.catalog.excerpt(self.subject));
        let opening = format!("The project's interfaces:\n\n{interfaces}\n{}", self.request);
        let (mut feedback, mut problems) = (String::new(), Vec::new());
        for round in 1..=ROUNDS {
            let question = veil.hide(&format!("{opening}{feedback}"));
            let reply = self.model.ask(&format!(
                "{PRIMER}\n{question}\nAnswer with one fenced `brief` block, and nothing else.\n"
            ))?;
            let answer = contract_in(&reply).filter(|it| it.len() <= 2 * MAX_CONTRACT_BYTES);
            let answer = answer.map(|answer| veil.reveal(&answer, self.subject));
            problems = match &answer {
                Some(answer) => judge(bench, answer),
                None => vec!["the reply holds no contract".into()],
            };
            if problems.is_empty() {
                break;
            }
            let next = if round < ROUNDS { "; asking again" } else { "" };
            (self.tell)(&format!("Answer {round} has {}{next}.", count(problems.len(), "problem")));
            let answer = answer.map(|it| fence("brief", &it)).unwrap_or_default();
            feedback = format!("\nYour last answer was refused.\n\n{answer}{}", bullets(&problems));
        }
        Ok(problems)
    }
}

/// A code block, as whole lines of a prompt.
pub(crate) fn fence(language: &str, text: &str) -> String {
    fenced(language, text.trim_end()) + "\n"
}

pub(crate) fn bullets(problems: &[String]) -> String {
    problems.iter().take(MAX_PROBLEMS).flat_map(|problem| ["- ", problem, "\n"]).collect()
}
