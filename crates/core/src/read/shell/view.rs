//! What the filters of a pipeline leave of a command's output.

use super::args::{self, Args, has};
use super::plan::{OutputView, Shown};
use super::search::GrepFilter;

const KEEP_ALL: &str =
    "cat tee sort uniq tr cut nl less more column fold ts strings tac ansi2txt xcpretty xcbeautify";
const SEARCH: &str = "grep egrep fgrep rg ag ggrep";

impl OutputView {
    /// Narrows the view by one more stage of the pipeline.
    pub(super) fn through(&mut self, program: &str, args: Args) {
        let shown = std::mem::take(&mut self.shown);
        // Once another filter has thinned a window, the number of lines no longer tells whether the
        // window cut.
        if self.head.is_some() && (program == "tail" || has(SEARCH, program)) {
            self.head = Some(0);
        }
        if self.tail.is_some() && has(SEARCH, program) {
            self.tail = Some(0);
        }
        self.shown = match (program, shown) {
            (_, Shown::Nothing) | ("true" | ":", _) => Shown::Nothing,
            ("head", shown) => {
                self.head = narrower(self.head, args);
                shown
            }
            ("tail", Shown::All) => {
                self.tail = narrower(self.tail, args);
                Shown::Tail
            }
            ("tail", shown) => {
                self.tail = narrower(self.tail, args);
                shown
            }
            ("wc", Shown::Matches(pattern)) => Shown::Count(pattern),
            ("wc", _) => Shown::Nothing,
            ("sed", shown)
                if args
                    .iter()
                    .all(|arg| arg.starts_with("s/") || has("-e -E -r -u", arg)) =>
            {
                shown
            }
            (_, shown) if has(KEEP_ALL, program) => shown,
            (_, shown) if has(SEARCH, program) => self.search(args, shown),
            _ => Shown::Some,
        };
    }

    fn search(&mut self, args: Args, shown: Shown) -> Shown {
        let search = GrepFilter {
            pattern: args::operands(args, "-A -B -C -m").join("|"),
            ignores_case: args::has_letter(args, 'i') || args::has_option(args, "--ignore-case"),
            has_context: "ABC".chars().any(|letter| args::has_letter(args, letter)),
        };
        if args::has_letter(args, 'q') {
            return Shown::Nothing;
        }
        if args::has_letter(args, 'v') {
            if search.mentions("error") || search.mentions("fail") {
                return Shown::Some;
            }
            self.dropped = search;
            return shown;
        }
        match shown {
            Shown::All | Shown::Tail if args::has_letter(args, 'c') => Shown::Count(search),
            Shown::All | Shown::Tail => Shown::Matches(search),
            // No word is sure to get through both searches.
            Shown::Matches(_) => Shown::Matches(GrepFilter::default()),
            _ => Shown::Some,
        }
    }
}

fn narrower(earlier: Option<usize>, args: Args) -> Option<usize> {
    Some(line_limit(args).min(earlier.unwrap_or(usize::MAX)))
}

/// How many lines `head` or `tail` keeps. A count of bytes is taken as one line.
fn line_limit(args: Args) -> usize {
    if args::has_letter(args, 'c') {
        return 1;
    }
    args.iter()
        .find_map(|arg| {
            arg.trim_start_matches(|c: char| !c.is_ascii_digit())
                .parse()
                .ok()
        })
        .unwrap_or(10)
}
