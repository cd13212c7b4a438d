# shellcheck shell=sh
# Runs once, where install scripts are switched off. It has no `#!`, since npm's Windows shim would keep calling that.
binary=$(node -e 'require(require("node:path").resolve(require("node:fs").realpathSync(process.argv[1]), "../../link.js"))' "$0") || exit 1
exec "$binary" "$@"
