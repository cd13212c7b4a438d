//! What a kickoff asks for, and what its depth allows of that.

use std::ops::RangeInclusive;

use harness_core::model::text;
use serde::Serialize;

pub const DEPTHS: RangeInclusive<u8> = 1..=10;
pub const DEFAULT_DEPTH: u8 = 4;
pub const DESIGN_FROM: u8 = 3;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ProjectType {
    Greenfield,
    Existing,
    /// A skeleton with no real code.
    Scaffold,
    /// The analysis phase will settle the type.
    #[default]
    Pending,
}

impl ProjectType {
    const WORDS: [(Self, &[&str]); 4] = [
        (Self::Greenfield, &["greenfield", "new", "новый"]),
        (Self::Existing, &["existing", "существующий"]),
        (Self::Scaffold, &["scaffold"]),
        (Self::Pending, &["pending", "default"]),
    ];

    pub fn named(word: &str) -> Option<Self> {
        let word = text::narrow(word)
            .trim()
            .trim_end_matches('.')
            .to_lowercase();
        Self::WORDS
            .iter()
            .find(|(_, words)| words.contains(&word.as_str()))
            .map(|row| row.0)
    }

    pub fn name(self) -> &'static str {
        Self::WORDS[self as usize].1[0]
    }
}

/// The phases, in their order, each with its row in a request file.
pub const PHASES: [(&str, &str); 6] = [
    ("analysis", "ANALYSIS"),
    ("design", "DESIGN"),
    ("red_team", "RED_TEAM"),
    ("decomposition", "DECOMPOSITION"),
    ("environment", "SETUP"),
    ("handoff", "HANDOFF"),
];

/// Something that can be switched on.
#[derive(Debug, PartialEq)]
pub struct KickoffSwitch {
    /// The switch's path in the `config` object of `checkpoints.json`.
    pub key: &'static str,
    /// Its row in a request file. A key with a dot is an argument of that row; any other is the row
    /// itself.
    pub row: &'static str,
    pub allowed_from: u8,
    /// The depth from which it is on unless refused.
    default_from: Option<u8>,
}

pub const ADR: KickoffSwitch = KickoffSwitch {
    key: "design.adr",
    row: "DESIGN",
    allowed_from: 7,
    default_from: Some(7),
};
pub const RED_TEAM: KickoffSwitch = KickoffSwitch {
    key: "red_team",
    row: "RED_TEAM",
    allowed_from: 9,
    default_from: Some(9),
};
pub const RISK_REGISTER: KickoffSwitch = KickoffSwitch {
    key: "risk_register",
    row: "RISK_REGISTER",
    allowed_from: 7,
    default_from: Some(7),
};

pub const SWITCHES: [KickoffSwitch; 6] = [
    ADR,
    KickoffSwitch {
        key: "design.alternative_arch",
        row: "DESIGN",
        allowed_from: 7,
        default_from: Some(7),
    },
    RED_TEAM,
    RISK_REGISTER,
    KickoffSwitch {
        key: "decomposition.invariant_tests",
        row: "DECOMPOSITION",
        allowed_from: 7,
        default_from: Some(9),
    },
    KickoffSwitch {
        key: "handoff.layer_structure",
        row: "HANDOFF",
        allowed_from: 1,
        default_from: None,
    },
];

impl KickoffSwitch {
    pub fn argument(&self) -> Option<&'static str> {
        Some(self.key.split_once('.')?.1)
    }
}

/// The goal in an answer. Neither the word "default" nor a template's `{{ goal }}` is a goal.
pub fn goal(answer: &str) -> Option<String> {
    let answer = answer.trim();
    let lower = text::narrow(answer).to_lowercase();
    let bare = lower.trim_matches(|c: char| !c.is_alphanumeric());
    let is_unfilled = answer.starts_with("{{") && answer.ends_with("}}");
    let is_none = ["", "default", "defaults", "по умолчанию", "默认"].contains(&bare);
    if is_unfilled || is_none {
        return None;
    }
    Some(answer.to_owned())
}

/// The answers, from a file, from flags or from the interview. `None` is no answer.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct KickoffRequest {
    pub goal: Option<String>,
    pub project_type: Option<ProjectType>,
    pub depth: Option<u8>,
    /// Each switch's key and its answer. A later answer overrides an earlier one.
    pub switches: Vec<(&'static str, bool)>,
    pub rows_off: Vec<&'static str>,
}

#[derive(Debug, PartialEq)]
pub struct Config {
    pub depth: u8,
    pub project_type: ProjectType,
    pub on: Vec<&'static KickoffSwitch>,
    /// The switches that were asked for, but that this depth does not allow.
    pub lowered: Vec<&'static KickoffSwitch>,
    pub skipped_phases: Vec<&'static str>,
}

impl KickoffRequest {
    pub fn answer(&self, switch: &KickoffSwitch) -> Option<bool> {
        self.switches
            .iter()
            .rfind(|(key, _)| *key == switch.key)
            .map(|(_, on)| *on)
    }

    /// These answers, and those of `other` where these give none.
    pub fn or(self, other: Self) -> Self {
        Self {
            goal: self.goal.or(other.goal),
            project_type: self.project_type.or(other.project_type),
            depth: self.depth.or(other.depth),
            switches: [other.switches, self.switches].concat(),
            rows_off: [other.rows_off, self.rows_off].concat(),
        }
    }

    pub fn resolve(&self) -> Config {
        let depth = self.depth.unwrap_or(DEFAULT_DEPTH);
        let project_type = self.project_type.unwrap_or_default();
        let wanted = SWITCHES.iter().filter(|switch| {
            let by_default = switch.default_from.is_some_and(|from| depth >= from);
            !self.rows_off.contains(&switch.row) && self.answer(switch).unwrap_or(by_default)
        });
        let (on, lowered): (Vec<_>, Vec<_>) =
            wanted.partition(|switch| depth >= switch.allowed_from);
        let mut skipped_phases = Vec::new();
        for (phase, row) in PHASES {
            let is_needless = match row {
                "DESIGN" => depth < DESIGN_FROM || project_type == ProjectType::Existing,
                "RED_TEAM" => !on.contains(&&RED_TEAM),
                _ => false,
            };
            if is_needless || self.rows_off.contains(&row) {
                skipped_phases.push(phase);
            }
        }
        Config {
            depth,
            project_type,
            on,
            lowered,
            skipped_phases,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(depth: u8, answer: Option<bool>) -> KickoffRequest {
        let switches = answer
            .iter()
            .flat_map(|on| SWITCHES.map(|switch| (switch.key, *on)))
            .collect();
        KickoffRequest {
            depth: Some(depth),
            switches,
            ..KickoffRequest::default()
        }
    }

    /// `expected` has a letter for each switch: `+` on, `-` off, `L` lowered.
    #[track_caller]
    fn check(request: KickoffRequest, expected: &str, skipped: &[&str]) {
        let config = request.resolve();
        let letter = |switch| match switch {
            _ if config.on.contains(&switch) => '+',
            _ if config.lowered.contains(&switch) => 'L',
            _ => '-',
        };
        assert_eq!(SWITCHES.iter().map(letter).collect::<String>(), expected);
        assert_eq!(config.skipped_phases, skipped);
    }

    #[test]
    fn the_depth_sets_the_defaults_and_the_limits() {
        check(at(2, None), "------", &["design", "red_team"]);
        check(at(3, None), "------", &["red_team"]);
        check(at(6, Some(true)), "LLLLL+", &["red_team"]);
        check(at(7, None), "++-+--", &["red_team"]);
        check(at(8, Some(true)), "++L+++", &["red_team"]);
        check(at(9, None), "+++++-", &[]);
        check(at(10, Some(false)), "------", &["red_team"]);
    }

    #[test]
    fn a_row_that_is_off_takes_its_arguments_along_and_existing_code_needs_no_design() {
        check(
            KickoffRequest {
                rows_off: vec!["DESIGN", "SETUP"],
                ..at(9, Some(true))
            },
            "--++++",
            &["design", "environment"],
        );
        check(
            KickoffRequest {
                project_type: Some(ProjectType::Existing),
                ..at(9, None)
            },
            "+++++-",
            &["design"],
        );
        check(
            KickoffRequest {
                project_type: Some(ProjectType::Scaffold),
                ..at(9, None)
            },
            "+++++-",
            &[],
        );
    }
}
