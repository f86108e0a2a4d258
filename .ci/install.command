#!/usr/bin/env bash
# Installs brief for you alone, and its hooks in each host that you have.
# Double-click it in Finder, or run it. BRIEF_BIN names another folder than ~/.local/bin.
set -euo pipefail

here=$(cd -- "$(dirname -- "$0")" >/dev/null && pwd)
bin=${BRIEF_BIN:-$HOME/.local/bin}
programs=(brief brief-hook brief-hook-linux-x86_64)

fail() {
  echo "error: $*" >&2
  exit 1
}

for name in "${programs[@]}"; do
  [ -f "$here/$name" ] || fail "there is no $name in $here. Unpack the whole archive, and run this from there."
done

mkdir -p "$bin"
bin=$(cd -- "$bin" >/dev/null && pwd)
drafts=$(mktemp -d "$bin/.brief.XXXXXX")
trap 'rm -rf "$drafts"' EXIT
for name in "${programs[@]}"; do
  cp "$here/$name" "$drafts"
  chmod 755 "$drafts/$name"
  # macOS will not start a downloaded program that Apple has not notarised.
  if command -v xattr >/dev/null && xattr -p com.apple.quarantine "$drafts/$name" >/dev/null 2>&1; then
    xattr -d com.apple.quarantine "$drafts/$name"
  fi
done
version=$("$drafts/brief" --version) || fail "brief does not start. Is this the archive for $(uname -sm)?"
# A rename leaves a running copy whole, which writing over it would not.
mv -f "$drafts"/* "$bin"
echo "Installed $version in $bin."

status=0
connect() {
  local host=$1 home=$2
  echo
  if [ -d "$home" ] || command -v "$host" >/dev/null; then
    "$bin/brief" install "$host" || status=$?
  else
    echo "Did not find $host. Once you have it, run: brief install $host"
  fi
}
connect codex "${CODEX_HOME:-$HOME/.codex}"
connect claude "${CLAUDE_CONFIG_DIR:-$HOME/.claude}"
connect copilot "${COPILOT_HOME:-$HOME/.copilot}"

found=$(command -v brief || true)
if [ ! "$found" -ef "$bin/brief" ]; then
  echo
  echo "Your shell finds ${found:-no brief}. Add this to ~/.zprofile or ~/.profile, and restart your editor:"
  # shellcheck disable=SC2016 # It is printed for the user's shell.
  printf '  export PATH=%q:"$PATH"\n' "$bin"
fi
[ "$status" = 0 ] || echo "error: a host was left without hooks; the reason is above." >&2
exit "$status"
