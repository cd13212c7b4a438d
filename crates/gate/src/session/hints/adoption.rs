//! The signs that a project already works with the harness, and so needs no hint to adopt it.

/// Each names a path from the project's root.
#[derive(Debug, Clone, Copy)]
pub enum Sign {
    Exists(&'static str),
    Folder(&'static str),
    Says {
        file: &'static str,
        phrase: &'static str,
    },
}

const SECTION_TITLE: &str = "OpenSpec и superpowers";

/// Any one is enough. The cheap ones come first.
pub const SIGNS: [Sign; 6] = [
    Sign::Exists(".claude/harness.toml"),
    Sign::Folder("openspec"),
    Sign::Exists(".claude/code-paths"),
    Sign::Exists("CLAUDE.harness-section.md"),
    Sign::Says {
        file: "CLAUDE.md",
        phrase: SECTION_TITLE,
    },
    Sign::Says {
        file: "AGENTS.md",
        phrase: SECTION_TITLE,
    },
];

/// Whether the text holds the phrase, in any letter case and however it is wrapped.
pub fn says(text: &str, phrase: &str) -> bool {
    flattened(text).contains(&flattened(phrase))
}

fn flattened(text: &str) -> String {
    text.to_lowercase()
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}
