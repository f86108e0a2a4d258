//! Programs that run another in a project's environment, such as `uv run` and `npx`.
//!
//! Unlike a wrapper, a launcher stays in a command's words: `uv run pytest` is not `pytest`.

use crate::arguments::is_in;
use crate::{Arguments, Word};

/// Names, and the subcommands that launch.
const LAUNCHERS: &[(&str, &str)] = &[
    ("bunx npx pnpx uvx", ""),
    ("pipenv pipx poetry uv", "run"),
    ("bundle npm", "exec"),
    ("pnpm yarn", "exec dlx"),
];
/// Options that change neither the folder nor what is run.
const PLAIN_VALUED: &str = "-p --package --python --with --from --extra --group";
const PLAIN_FLAGS: &str = "-y --yes --no --no-install -q --quiet --frozen --locked --no-sync \
    --offline --isolated --no-project --all-extras --dev --bun";
/// With `python -m`, these are the programs of the same name.
const MODULES: &str = "autopep8 black isort ruff yapf";

pub(crate) const SHELLS: &str = "ash bash dash ksh sh zsh";

pub(crate) fn launched(words: &[Word]) -> Option<Vec<Word>> {
    let (first, mut rest) = words.split_first()?;
    if let [option, module, ..] = rest
        && first.as_program().starts_with("python")
    {
        return (option.text == "-m" && is_in(MODULES, &module.text)).then(|| rest[1..].into());
    }
    let (_, subcommands) = LAUNCHERS.iter().find(|it| is_in(it.0, first.as_program()))?;
    if !subcommands.is_empty() {
        rest.split_off_first().filter(|it| is_in(subcommands, &it.text))?;
    }
    let Arguments { options, mut operands, .. } = Arguments::read_leading(rest, PLAIN_VALUED);
    let program = operands.first_mut()?;
    *program = program.slice(..program.text.find('@').unwrap_or(program.text.len()));
    let is_plain =
        options.iter().all(|(name, _)| is_in(PLAIN_VALUED, name) || is_in(PLAIN_FLAGS, name));
    is_plain.then_some(operands)
}

/// Whether a launched program becomes a command of its own, since it may reach a remote or run more.
pub(crate) fn is_followed(launched: &[Word]) -> bool {
    let program = launched.first().map_or("", Word::as_program);
    is_in(SHELLS, program) || is_in("brief env find gh git xargs", program)
}
