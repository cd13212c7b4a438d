//! The plugin's agents and skills, embedded so that `init` needs no checkout.

macro_rules! embed {
    ($($path:literal,)*) => { &[$(($path, include_str!(concat!("../../../", $path)))),*] };
}

/// Each file's path, the same in the plugin and below the client's folder, and its text.
pub const FILES: &[(&str, &str)] = embed![
    "agents/bsl-verifier.md",
    "agents/verifier.md",
    "skills/bsl-review/SKILL.md",
    "skills/contract/SKILL.md",
    "skills/gate/SKILL.md",
    "skills/gate-status/SKILL.md",
    "skills/onboard/SKILL.md",
    "skills/kickoff/SKILL.md",
    "skills/score-review/SKILL.md",
    "skills/role/SKILL.md",
];
