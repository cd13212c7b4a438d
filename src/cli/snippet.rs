//! A message over the line of a file that it is about.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use harness_core::read::secrets::mask;

const MAX_LINE_CHARS: usize = 400;

/// `line` counts from 1. Without it, or if `source` has no such line, only the file is named.
pub fn render(level: Level, title: &str, path: &str, source: &str, line: Option<usize>) -> String {
    let group = Group::with_title(level.primary_title(title));
    let shown = line.and_then(|number| {
        Some((
            number,
            source.lines().nth(number.checked_sub(1)?)?.trim_end(),
        ))
    });
    let group = match shown {
        Some((number, line)) => {
            let line: String = mask(line).chars().take(MAX_LINE_CHARS).collect();
            let mark =
                AnnotationKind::Primary.span(line.len() - line.trim_start().len()..line.len());
            group.element(
                Snippet::source(line)
                    .path(path)
                    .line_start(number)
                    .annotation(mark),
            )
        }
        None if path.is_empty() => group,
        None => group.element(Origin::path(path)),
    };
    Renderer::plain().render(&[group])
}
