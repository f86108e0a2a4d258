//! Keeps secrets out of a prompt, and puts the user's own back into the answer.

use std::cmp::Reverse;
use std::env;

use brief_analysis::runtime::Gate;
use brief_analysis::secrets;
use brief_db::{Db, File, Manifest, project_of};
use brief_gateway::{Secrets, needed_variables};

/// A shorter value, such as `true`, is a word like any other, unless the project names its variable.
const MIN_BYTES: usize = 8;

/// The secrets so far. Each one's stand-in has the number of its place.
pub(super) struct Veil(Vec<String>);

fn stand_in(index: usize) -> String {
    format!("HIDDEN_{index}_")
}

impl Veil {
    pub(super) fn around(db: &dyn Db, contract: File) -> Veil {
        let gates = Gate::of_tasks(db, contract);
        let needed = gates.iter().flat_map(needed_variables).map(String::from);
        let long = env::vars_os().filter(|(_, value)| value.len() >= MIN_BYTES);
        let labelled = long.filter_map(|(name, _)| name.into_string().ok());
        let names: Vec<String> =
            labelled.filter(|it| secrets::is_label(it)).chain(needed).collect();
        let empty = Manifest::default();
        let manifest = project_of(db, contract).manifest(db).unwrap_or(&empty);
        let known = Secrets::new(contract.folder(db), manifest, names.iter().map(String::as_str));
        Veil(known.spellings().map(String::from).collect())
    }

    pub(super) fn hide(&mut self, text: &str) -> String {
        for range in secrets::extents(text) {
            if !self.0.iter().any(|known| *known == text[range]) {
                self.0.push(text[range].into());
            }
        }
        let mut longest_first: Vec<_> = self.0.iter().enumerate().collect();
        longest_first.sort_by_key(|(_, secret)| Reverse(secret.len()));
        let hide = |text: String, &(index, secret): &(usize, &String)| {
            text.replace(secret, &stand_in(index))
        };
        let text = longest_first.iter().fold(text.to_owned(), hide);
        text.split_inclusive('…').map(|part| self.without_cut_secret(part)).collect()
    }

    /// A diagnostic cuts long text short, which may leave the start of a secret.
    fn without_cut_secret(&self, part: &str) -> String {
        let Some(before) = part.strip_suffix('…') else { return part.into() };
        let starts = self.0.iter().flat_map(|it| it.char_indices().map(|(end, _)| &it[..end]));
        let cut = starts.filter(|it| it.len() >= MIN_BYTES && before.ends_with(it)).map(str::len);
        format!("{}…", &before[..before.len() - cut.max().unwrap_or(0)])
    }

    /// Only those that are in `own`: no answer may bring a secret to where it was not.
    pub(super) fn reveal(&self, text: &str, own: &str) -> String {
        let secrets = self.0.iter().enumerate().filter(|(_, secret)| own.contains(*secret));
        secrets.fold(text.into(), |text, (index, secret)| text.replace(&stand_in(index), secret))
    }
}
