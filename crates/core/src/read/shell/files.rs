//! Utilities that write, move or delete the files that they are given.

use super::args::{self, Args, has};
use super::expand::UNKNOWN;
use super::plan::CommandBehavior;
use crate::model::change::How;
use crate::model::path;
use crate::read::effect::{PathChange, Writer};

pub fn changes<'a>(paths: impl IntoIterator<Item = &'a str>, how: How) -> Vec<PathChange> {
    paths
        .into_iter()
        .map(|path| PathChange {
            path: path.to_owned(),
            how,
        })
        .collect()
}

/// `None` if the program is no such utility, or is not used as one.
pub fn behavior(program: &str, args: Args, input: Option<&str>) -> Option<CommandBehavior> {
    let writes = match program {
        "rm" | "unlink" | "trash" | "shred" => changes(args::operands(args, ""), How::Deleted),
        "mv" => transfer(args, true),
        "cp" | "install" => transfer(args, false),
        "tee" | "sponge" => written(args::operands(args, "")),
        "truncate" => written(args::operands(args, "-s --size")),
        "sed" | "gsed" if is_in_place(args) => {
            written(after_script(args, "-e --expression -f --file"))
        }
        "perl" | "ruby" if perl_in_place(args) => written(after_script(args, "-e -E")),
        "awk" | "gawk" if args::value(args, "-i") == Some("inplace") => {
            written(args::operands(args, "-i -v -F").into_iter().skip(1))
        }
        "yq" if is_in_place(args) => written(args::operands(args, "").pop()),
        "sed" | "gsed" | "awk" | "gawk" | "yq" => Vec::new(),
        "sd" => written(args::operands(args, "-f").into_iter().skip(2)),
        "patch" | "apply_patch" => return Some(patch(args, input)),
        _ => return None,
    };
    Some(CommandBehavior {
        writes,
        dependable: true,
        ..CommandBehavior::default()
    })
}

fn written<'a>(paths: impl IntoIterator<Item = &'a str>) -> Vec<PathChange> {
    changes(paths, How::Written)
}

fn is_in_place(args: Args) -> bool {
    args::has_letter(args, 'i') || args::has_option(args, "--in-place --inplace")
}

/// Letters after `-M` or `-I` are a value, so only the usual clusters count.
fn perl_in_place(args: Args) -> bool {
    let clusters = args.iter().filter_map(|arg| arg.strip_prefix('-'));
    clusters
        .map(|letters| letters.trim_start_matches(|c| "plnaw0123456789".contains(c)))
        .any(|rest| rest.starts_with('i'))
}

/// The files of a stream editor, whose script is the first operand unless an option gives it.
fn after_script<'a>(args: Args<'a>, script_options: &str) -> Vec<&'a str> {
    let mut rest = (0..args.len())
        .filter(|at| !args[*at].is_empty() && !is_backup_suffix(args, *at))
        .map(|at| args[at]);
    let mut files = Vec::new();
    let mut has_script = false;
    while let Some(arg) = rest.next() {
        if has(script_options, args::option_name(arg)) {
            has_script = true;
            if !arg.contains('=') {
                rest.next();
            }
        } else if !arg.starts_with('-') {
            files.push(arg);
        }
    }
    files.split_off(usize::from(!has_script).min(files.len()))
}

/// BSD's sed takes the backup's suffix as an argument of its own: `sed -i .bak`.
fn is_backup_suffix(args: Args, at: usize) -> bool {
    at > 0 && args[at - 1] == "-i" && has(".bak .orig .tmp", args[at])
}

/// The files that `cp` or `mv` writes and deletes.
pub fn transfer(args: Args, moves: bool) -> Vec<PathChange> {
    let copies = copies(args);
    let mut writes = Vec::new();
    if moves {
        writes = changes(copies.iter().map(|(source, _)| *source), How::Deleted);
    }
    writes.extend(changes(
        copies.iter().map(|(_, target)| target.as_str()),
        How::Written,
    ));
    writes
}

/// Each source of `cp` or `mv`, with the path that it gets.
pub fn copies<'a>(args: Args<'a>) -> Vec<(&'a str, String)> {
    let mut sources = args::operands(args, "-t --target-directory -m -S");
    let folder = args::value(args, "-t --target-directory");
    let Some(target) = folder.or_else(|| sources.pop()) else {
        return Vec::new();
    };
    let mut copies = Vec::new();
    for source in &sources {
        let looks_like_folder = path::extension(target).is_empty()
            && !path::extension(source).is_empty()
            && !path::file_name(source).starts_with(path::file_name(target));
        let is_into_folder = folder.is_some()
            || sources.len() > 1
            || target.ends_with(['/', '.'])
            || looks_like_folder;
        let path = if !is_into_folder {
            target.to_owned()
        } else if source.contains(UNKNOWN) {
            format!("{target}/{UNKNOWN}")
        } else {
            format!("{target}/{}", path::file_name(source.trim_end_matches('/')))
        };
        copies.push((*source, path));
    }
    copies
}

/// What `patch` or `git apply` does. The patch names the files, if the line holds its text.
pub fn patch(args: Args, input: Option<&str>) -> CommandBehavior {
    if args::has_option(args, "--dry-run --check --stat --numstat --cached") {
        return CommandBehavior::default();
    }
    let mut writes = Vec::new();
    let mut old = "";
    for line in input.unwrap_or_default().lines() {
        match (patched_file(line, "+++ "), old) {
            (Some(_), "") | (None, _) => {}
            (Some("/dev/null"), old) => writes.extend(changes([old], How::Deleted)),
            (Some(new), _) => writes.extend(changes([new], How::Written)),
        }
        old = patched_file(line, "--- ").unwrap_or_default();
    }
    CommandBehavior {
        writes,
        unseen: Some(Writer::Script),
        ..CommandBehavior::default()
    }
}

/// The file in a patch's header line, such as `+++ b/src/a.py`.
fn patched_file<'a>(line: &'a str, mark: &str) -> Option<&'a str> {
    let name = line.strip_prefix(mark)?.split('\t').next()?;
    Some(
        name.strip_prefix("a/")
            .or(name.strip_prefix("b/"))
            .unwrap_or(name),
    )
}

/// The command that `find` runs, with a glob in place of `{}`; `-delete` is `rm`.
pub fn found_command(args: Args) -> Option<Vec<String>> {
    let at = args
        .iter()
        .position(|arg| has("-exec -execdir -delete", arg))?;
    let folder = args
        .first()
        .filter(|arg| !arg.starts_with('-'))
        .unwrap_or(&".");
    let found = match args::value(&args[..at], "-name -iname") {
        Some(name) => format!("{folder}/**/{name}"),
        None => UNKNOWN.to_string(),
    };
    let command = if args[at] == "-delete" {
        &["rm", "{}"]
    } else {
        &args[at + 1..]
    };
    Some(
        command
            .iter()
            .take_while(|arg| !has("; +", arg))
            .map(|arg| arg.replace("{}", &found))
            .collect(),
    )
}
