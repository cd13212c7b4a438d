//! The commands by which the person, or the agent on record, overrules the judge.

#[derive(Debug, Clone, PartialEq)]
pub enum Control {
    Accept { reason: Option<String> },
    Pause,
    Resume,
}

impl Control {
    /// The command that the prompt is, in whole.
    pub fn typed(prompt: &str) -> Option<Self> {
        let line = prompt.trim().trim_matches('`');
        line.get(.."harness ".len())
            .filter(|start| start.eq_ignore_ascii_case("harness "))?;
        let words = shlex::split(line)?;
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        match (words.get(1)?.to_ascii_lowercase().as_str(), &words[2..]) {
            ("ok", []) => Some(Self::Accept { reason: None }),
            ("ok", [only]) => Some(Self::Accept {
                reason: Some(only.strip_prefix("--reason=")?.to_owned()),
            }),
            ("ok", ["--reason", reason @ ..]) => Some(Self::Accept {
                reason: Some(reason.join(" ")),
            }),
            ("pause", []) => Some(Self::Pause),
            ("resume", []) => Some(Self::Resume),
            _ => None,
        }
    }

    /// What a `harness` command that succeeded in the agent's shell amounts to.
    pub fn ran(command: &str) -> Option<Self> {
        let words = shlex::split(command)?;
        let reason = words
            .iter()
            .skip_while(|word| *word != "--reason")
            .nth(1)
            .cloned();
        match words.get(1)?.as_str() {
            _ if words.iter().any(|word| word == "--help" || word == "-h") => None,
            "ok" | "defer" | "release" => Some(Self::Accept { reason }),
            "pause" => Some(Self::Pause),
            "resume" => Some(Self::Resume),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Control::{self, *};

    #[test]
    fn only_the_whole_prompt_is_a_command() {
        let accept = |reason: &str| {
            Some(Accept {
                reason: Some(reason.into()),
            })
        };
        assert_eq!(Control::typed(" `Harness  Pause`\r\n"), Some(Pause));
        assert_eq!(Control::typed("harness ok"), Some(Accept { reason: None }));
        assert_eq!(
            Control::typed("harness ok --reason 'by hand'"),
            accept("by hand")
        );
        assert_eq!(Control::typed("harness ok --reason=tried"), accept("tried"));
        for prompt in [
            "harness pause is new",
            "run harness pause",
            "harness ok then",
            "harness",
            "харнесс ок",
        ] {
            assert_eq!(Control::typed(prompt), None, "{prompt}");
        }
    }
}
