//! Small readers of argument lists. A list of words or options is one string, with blanks between
//! them.

pub type Args<'a> = &'a [&'a str];

/// Fewer bytes than this are quicker searched one by one.
const SHORT_LIST: usize = 12;
/// From this many bytes on, a search for the whole word repays its set-up.
const LONG_LIST: usize = 128;

/// Whether `word` is one of the words of `list`.
pub fn has(list: &str, word: &str) -> bool {
    let list = list.as_bytes();
    let word = word.as_bytes();
    if word.is_empty() || word.len() > list.len() {
        return false;
    }
    let last_start = list.len() - word.len();
    // Every command is looked up in dozens of lists, so only the places that hold the word's last
    // letter are tried. The first would not do: every option starts with a dash.
    let last = word.len() - 1;
    let is_listed = if last_start < SHORT_LIST {
        (0..=last_start).any(|at| list[at] == word[0] && is_word_at(list, word, at))
    } else if last_start < LONG_LIST {
        memchr::memchr_iter(word[last], &list[last..]).any(|at| is_word_at(list, word, at))
    } else {
        memchr::memmem::find_iter(list, word).any(|at| is_word_at(list, word, at))
    };
    is_listed && !word.iter().any(u8::is_ascii_whitespace)
}

/// Whether `word` stands whole at offset `at`. The word must fit into the rest of the list.
#[inline]
fn is_word_at(list: &[u8], word: &[u8], at: usize) -> bool {
    let end = at + word.len();
    (at == 0 || list[at - 1].is_ascii_whitespace())
        && (end == list.len() || list[end].is_ascii_whitespace())
        && list[at..].starts_with(word)
}

/// The option's name, without an attached `=value`.
pub fn option_name(arg: &str) -> &str {
    arg.split_once('=').map_or(arg, |(name, _)| name)
}

pub fn has_option(args: Args, options: &str) -> bool {
    args.iter().any(|arg| has(options, option_name(arg)))
}

/// Whether `letter` is among the short options, as `i` is in `-ni`.
pub fn has_letter(args: Args, letter: char) -> bool {
    args.iter()
        .filter_map(|arg| arg.strip_prefix('-'))
        .any(|letters| {
            letters
                .chars()
                .take_while(char::is_ascii_alphanumeric)
                .any(|c| c == letter)
        })
}

/// The value of the first of `options` that is given.
pub fn value<'a>(args: Args<'a>, options: &str) -> Option<&'a str> {
    let at = args.iter().position(|arg| has(options, option_name(arg)))?;
    args[at]
        .split_once('=')
        .map(|(_, value)| value)
        .or(args.get(at + 1).copied())
}

/// The value of each of `options` that is given.
pub fn values<'a>(args: Args<'a>, options: &str) -> Vec<&'a str> {
    let mut values = Vec::new();
    for (at, arg) in args.iter().enumerate() {
        if has(options, option_name(arg)) {
            values.extend(value(&args[at..], options));
        }
    }
    values
}

/// The arguments from the first operand on. The options in `valued` take a value.
pub fn skip_options<'a>(mut args: Args<'a>, valued: &str) -> Args<'a> {
    while let [first, rest @ ..] = args {
        match *first {
            "--" => return rest,
            option if is_bare_jobs(option, rest.first().copied()) => args = rest,
            option if has(valued, option) => args = rest.get(1..).unwrap_or_default(),
            option if option.len() > 1 && option.starts_with(['-', '+']) => args = rest,
            _ => break,
        }
    }
    args
}

pub fn operands<'a>(mut args: Args<'a>, valued: &str) -> Vec<&'a str> {
    let mut operands = Vec::new();
    while let [first, rest @ ..] = skip_options(args, valued) {
        operands.push(*first);
        args = rest;
    }
    operands
}

/// A program's name as the tables have it: `./venv/bin/Python3.12.exe` is `python`, `jest@29` is
/// `jest`.
pub fn program_name(word: &str) -> String {
    let name = word
        .rsplit(['/', '\\'])
        .next()
        .unwrap_or(word)
        .to_lowercase();
    let name = [".exe", ".cmd", ".bat", ".phar"]
        .iter()
        .find_map(|end| name.strip_suffix(end))
        .unwrap_or(&name);
    let name = name.split_once('@').map_or(name, |(name, _)| name);
    match name.trim_end_matches(|c: char| c.is_ascii_digit() || ".-".contains(c)) {
        "python" | "pypy" | "py" => "python",
        "gradlew" => "gradle",
        "mvnw" | "mvnd" => "mvn",
        "gmake" | "mingw32-make" | "nmake" => "make",
        "py.test" => "pytest",
        "podman" | "nerdctl" => "docker",
        "nodejs" => "node",
        stem if has(
            "pip pytest php ruby lua perl gcc g++ clang clang++ clang-format clang-tidy",
            stem,
        ) =>
        {
            stem
        }
        _ => name,
    }
    .to_owned()
}

/// `make -j` needs no number, and the word after it is then a target.
fn is_bare_jobs(option: &str, next: Option<&str>) -> bool {
    option == "-j"
        && next.is_some_and(|next| {
            next != "auto" && next.starts_with(|c: char| c.is_ascii_alphabetic())
        })
}
