//! The shell lines that start a hook. A team commits them, so they have to be plain to read.
//!
//! Several hosts take a status other than 0 for a block. So a line exits 0 whatever became of
//! `harness`, which may be missing or another maker's program, and every answer goes as JSON.

/// Means the same in `sh` and in PowerShell.
pub fn plain(arguments: &str) -> String {
    format!("harness {arguments}; exit 0")
}

/// For a host that appends the input to the line as a here-document, which in the plain line would
/// go to `exit`.
pub fn in_one_command(arguments: &str) -> String {
    format!("sh -c '{}'", plain(arguments))
}

/// For a host that goes on after a hook has failed, where no line can both take the input and exit
/// 0.
pub fn bare(arguments: &str) -> String {
    format!("harness {arguments}")
}

/// For a host that may hand the line to `cmd` or to PowerShell. `cmd` does not end a command at
/// `;`.
pub fn through_cmd(arguments: &str) -> String {
    format!(r#"cmd /d /c "harness {arguments} & exit 0""#)
}

/// Whether `init` of version 0.3.0 or earlier wrote this line. This lets a line be upgraded even if
/// the record of that `init` is lost.
pub fn is_outdated(line: &str) -> bool {
    const ENDINGS: [&str; 4] = [
        "; cat >/dev/null",
        r#"; : "$(cat)""#,
        "exit $LASTEXITCODE }; exit 0",
        r#"in a checkout of harness."}'"#,
    ];
    line.trim_start_matches(r"echo \'' >$null <#' >/dev/null; ")
        .starts_with("hash harness 2>&- && exec harness ")
        && ENDINGS.iter().any(|ending| line.ends_with(ending))
}
