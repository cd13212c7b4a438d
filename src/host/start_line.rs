//! The shell lines that start a hook. They find `harness` on the `PATH`, and without it end quietly with exit 0,
//! since several hosts take any other status for a block.

/// `hash` is a builtin, so the test costs no process. Without the binary the input is drained, since a host may
/// report a closed pipe.
pub fn posix(arguments: &str) -> String {
    format!("hash harness 2>&- && exec harness {arguments}; cat >/dev/null")
}

/// Windows PowerShell 5.1 has no `&&`. An application is asked for, because a script of that name may be barred.
pub fn powershell(arguments: &str) -> String {
    format!(
        "$harness = gcm harness -Type Application -ea Ignore | select -First 1; \
         if ($harness) {{ & $harness {arguments}; exit $LASTEXITCODE }}; exit 0"
    )
}

/// One line for a host that uses `sh` on one machine and PowerShell on the next. The two read `\'` differently, so
/// each meets the other's half inside a comment.
pub fn either(posix: &str, powershell: &str) -> String {
    format!(r"echo \'' >$null <#' >/dev/null; {posix}; exit 0 #>; {powershell}")
}

pub fn anywhere(arguments: &str) -> String {
    either(&posix(arguments), &powershell(arguments))
}

/// For a host that may hand the line to `cmd` or to PowerShell. The hook's own exit status is lost.
pub fn windows(arguments: &str) -> String {
    format!(r#"cmd /d /c "where /q harness && harness {arguments} || exit 0""#)
}
