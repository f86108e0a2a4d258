//! Keys, tokens and passwords, found by their shape or by the label before them.

use std::path::Path;

use brief_markdown::Slice;
use text_size::{TextRange, TextSize};

/// A prefix, how many characters follow it at least, and what they make.
const TOKENS: &[(&[&str], usize, &str)] = &[
    (&["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], 20, "a GitHub token"),
    (&["glpat-"], 20, "a GitLab token"),
    (&["xoxa-", "xoxb-", "xoxp-", "xoxr-", "xoxs-"], 20, "a Slack token"),
    (&["sk-", "sk_live_", "AIza"], 20, "an API key"),
    (&["AKIA"], 16, "an AWS access key"),
];

const LABELS: &[&str] = &[
    "password",
    "passwd",
    "passphrase",
    "token",
    "secret",
    "credential",
    "credentials",
    "apikey",
    "accesskey",
    "secretkey",
    "privatekey",
    "密码",
    "口令",
    "密钥",
    "私钥",
    "令牌",
    "凭据",
];

/// These label a secret only with a scheme before it, as in `Authorization: Bearer …`.
const HEADERS: &[&str] = &["authorization", "authorisation", "auth"];
const SCHEMES: &[&str] = &["bearer", "basic", "token", "apikey"];

/// Parts of values that stand in for a secret, or name the way that one is kept.
const HARMLESS: &[&str] = &[
    "redacted",
    "placeholder",
    "your",
    "changeme",
    "xxxx",
    "****",
    "...",
    "oauth",
    "argon2",
    "sha1",
    "sha256",
    "sha-",
    "sha512",
    "pbkdf2",
    "base64",
    "ed25519",
    "hs256",
    "rs256",
    "aes",
    "x509",
    "1password",
    "auth0",
    "k8s",
];

/// A value is read no further, which keeps a line full of labels linear.
const MAX_VALUE: usize = 200;

/// Where each secret is, and what it looks like. In order, and apart.
pub fn find(text: &str) -> Vec<(TextRange, &'static str)> {
    let whole = Slice::whole(text);
    let words =
        text.split(|char: char| !char.is_ascii_alphanumeric() && !matches!(char, '_' | '-'));
    let tokens = words.filter_map(|word| token(word.trim_start_matches(['_', '-'])));
    let keys = text.lines().filter_map(private_key);
    let labelled = text.match_indices([':', '：', '=']).filter_map(|(at, mark)| {
        let rest = &text[at + mark.len()..];
        url_password(rest).or_else(|| labelled_value(&text[..at], rest))
    });
    let found = tokens.chain(keys).chain(labelled);
    let mut found: Vec<_> =
        found.map(|(secret, name)| (whole.part(secret).range(), name)).collect();
    found.sort_by_key(|(range, _)| range.start());
    found.dedup_by(|(later, _), (earlier, _)| later.start() < earlier.end());
    found
}

/// All that must be hidden. In order, and apart.
pub fn extents(text: &str) -> Vec<TextRange> {
    let mut ranges: Vec<TextRange> = Vec::new();
    for (range, _) in find(text) {
        // Of a private key, only the header is found.
        let rest = &text[usize::from(range.end())..];
        let body = text[range]
            .starts_with("-----BEGIN ")
            .then(|| &rest[..rest.find("-----END").unwrap_or(rest.len())]);
        let is_apart = ranges.last().is_none_or(|last| last.end() <= range.start());
        ranges.extend(is_apart.then(|| {
            TextRange::new(range.start(), range.end() + TextSize::of(body.unwrap_or_default()))
        }));
    }
    ranges
}

pub fn redact(text: &str) -> String {
    let ranges = extents(text);
    let starts = [0.into()].into_iter().chain(ranges.iter().map(|it| it.end()));
    let ends = ranges.iter().map(|it| it.start()).chain([TextSize::of(text)]);
    starts
        .zip(ends)
        .map(|(start, end)| &text[TextRange::new(start, end)])
        .collect::<Vec<_>>()
        .join("[redacted]")
}

/// By its name alone.
pub fn is_secret_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let parts: Vec<&str> = name.split('.').collect();
    match parts[..] {
        [.., "example" | "sample" | "template" | "pub"] => false,
        [
            "",
            "env" | "envrc" | "netrc" | "npmrc" | "pypirc" | "git-credentials" | "credentials",
            ..,
        ] => true,
        [_, .., "env" | "pem" | "key" | "p12" | "pfx" | "jks" | "keystore"] => true,
        ["auth", "json"] | ["id_rsa" | "id_ecdsa" | "id_ed25519"] => true,
        ["credentials" | "secret" | "secrets", ref rest @ ..] => {
            rest.last().is_none_or(|it| ["ini", "json", "toml", "txt", "yaml", "yml"].contains(it))
        }
        _ => path.iter().any(|folder| folder == ".ssh" || folder == ".secrets"),
    }
}

/// Whether the name of a field or a variable, such as `apiKey` or `GITHUB_TOKEN`, labels a secret.
pub fn is_label(name: &str) -> bool {
    let letters: String = name.to_lowercase().chars().filter(|it| it.is_alphabetic()).collect();
    let last_word = name.rsplit(['_', '-']).next().filter(|word| word.len() < name.len());
    LABELS.iter().chain(HEADERS).chain(&["cookie"]).any(|label| letters.ends_with(label))
        || last_word.is_some_and(|word| ["KEY", "PASS", "PAT", "PWD"].contains(&word))
}

fn token(word: &str) -> Option<(&str, &'static str)> {
    TOKENS.iter().filter(|(_, length, _)| word.len() > *length).find_map(
        |&(prefixes, length, name)| {
            let body = prefixes.iter().find_map(|prefix| word.strip_prefix(prefix))?;
            let is_blanked = body.chars().all(|char| matches!(char, 'x' | 'X' | '_' | '-'));
            // As in `sk-learn-compatible-estimators`.
            let is_phrase =
                body.contains('-') && body.chars().all(|char| char.is_lowercase() || char == '-');
            (body.len() >= length && !is_blanked && !is_phrase).then_some((word, name))
        },
    )
}

fn private_key(line: &str) -> Option<(&str, &'static str)> {
    let header = &line[line.find("-----BEGIN ")?..];
    let end = header.find("PRIVATE KEY")? + "PRIVATE KEY".len();
    Some((&header[..end], "a private key"))
}

fn leading_value(text: &str) -> &str {
    let is_end = |char: char| !char.is_ascii_graphic() || "`\"'".contains(char);
    let end = text.chars().take(MAX_VALUE).take_while(|&char| !is_end(char)).count();
    &text[..end]
}

fn is_stand_in(value: &str) -> bool {
    let lower_case = value.to_ascii_lowercase();
    let is_variable = value.contains('_') && !value.contains(char::is_lowercase);
    is_variable
        || value.starts_with(['<', '$', '{', '[', '(', '%', '~', '/', '.'])
        || HARMLESS.iter().any(|cue| lower_case.contains(cue))
}

/// `rest` follows the colon of a scheme, as in `postgres://me:pw@host`.
fn url_password(rest: &str) -> Option<(&str, &'static str)> {
    let authority = leading_value(rest.strip_prefix("//")?).split('/').next()?;
    let (_, password) = authority.rsplit_once('@')?.0.split_once(':')?;
    let is_word = password.chars().all(|char| char.is_ascii_alphabetic());
    (!is_word && !is_stand_in(password)).then_some((password, "a password in a URL"))
}

fn labelled_value<'t>(before: &str, rest: &'t str) -> Option<(&'t str, &'static str)> {
    let is_markup = |char| matches!(char, ' ' | '\t' | '*' | '_' | '-' | '`' | '"' | '\'');
    let letters = || before.chars().rev().take(32).filter(|&char| !is_markup(char));
    let is_label = |label: &&str| {
        let length = label.chars().count();
        letters().take(length).map(|char| char.to_ascii_lowercase()).eq(label.chars().rev())
    };
    let rest = rest.trim_start_matches(is_markup);
    let first = leading_value(rest);
    let is_scheme = SCHEMES.iter().any(|scheme| scheme.eq_ignore_ascii_case(first));
    let is_header = || first.eq_ignore_ascii_case("bearer") || HEADERS.iter().any(is_label);
    if !(LABELS.iter().any(is_label) || is_scheme && is_header()) {
        return None;
    }
    let rest = if is_scheme { rest[first.len()..].trim_start_matches(is_markup) } else { rest };
    let word = leading_value(rest);
    let value = word.trim_end_matches(['.', ',', ';', '*', ')']);
    let is_alone = rest[word.len()..].trim_start_matches(is_markup).starts_with(['\r', '\n'])
        || rest.len() == word.len();
    let has = |test: fn(char) -> bool| value.contains(test);
    let is_mixed = has(|char| char.is_ascii_digit()) && has(|char| char.is_ascii_alphabetic());
    let is_long_run = value.len() >= 16 && is_alone && !has(|char| !char.is_ascii_alphanumeric());
    // A path, a URL or a call says where the secret is kept.
    let is_place = value.contains("://")
        || value.contains('(')
        || (value.contains('/') && !has(char::is_uppercase));
    let is_measure = value
        .trim_start_matches(|char: char| char.is_ascii_digit())
        .strip_prefix('-')
        .is_some_and(|unit| unit.chars().all(char::is_lowercase));
    // Base64 may have no digit, and no word has so many capitals among small letters.
    let is_encoded = is_scheme
        && has(char::is_lowercase)
        && value.matches(char::is_uppercase).count() >= 3
        && value.len() >= 12
        && value.len().is_multiple_of(4);
    let is_secret = (is_mixed && value.len() >= 7 || is_long_run || is_encoded)
        && !is_place
        && !is_measure
        && !is_stand_in(value);
    is_secret.then_some((value, "a password or a token"))
}
