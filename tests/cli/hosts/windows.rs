//! A session on Windows, from its transcript: drive letters, backslashes, letter case, CRLF and
//! PowerShell.

use serde_json::{Value, json};

use crate::support::{Project, Seen};

const ROOT: &str = r"C:\Work\Проект";

/// `stop-verify` on a turn of these calls, each with its response, and then "Done."
fn stop(calls: &[(&str, Value, Value)]) -> Seen {
    let record = |role: &str, content: Value, result: &Value| json!({ "type": role, "cwd": ROOT, "message": { "content": content }, "toolUseResult": result });
    let mut records = vec![record("user", "Fix it".into(), &Value::Null)];
    for (id, (tool, input, response)) in calls.iter().enumerate() {
        records.push(record(
            "assistant",
            json!([{ "type": "tool_use", "id": id.to_string(), "name": tool, "input": input }]),
            &Value::Null,
        ));
        records.push(record(
            "user",
            json!([{ "type": "tool_result", "tool_use_id": id.to_string(), "content": "" }]),
            response,
        ));
    }
    let project = Project::bare();
    project.write(
        "t.jsonl",
        records
            .iter()
            .map(|record| format!("{record}\r\n"))
            .collect::<String>(),
    );
    let payload = json!({ "hook_event_name": "Stop", "cwd": ROOT, "transcript_path": project.path("t.jsonl"), "last_assistant_message": "Done.\r\n" });
    project.hook("stop-verify", format!("\u{feff}{payload}\r\n"))
}

fn edit(path: &str) -> (&'static str, Value, Value) {
    (
        "Edit",
        json!({ "file_path": path, "old_string": "a - b", "new_string": "a + b" }),
        json!({ "originalFile": "x = a - b;\r\n" }),
    )
}

fn shell(tool: &'static str, command: &str, output: &str) -> (&'static str, Value, Value) {
    (
        tool,
        json!({ "command": command }),
        json!({ "stdout": output }),
    )
}

#[test]
fn an_edit_is_the_projects_in_any_spelling_of_its_path() {
    stop(&[edit(r"c:\work\проект\src\Calc.cs")]).is(2, &["src/Calc.cs"]);
    stop(&[shell("Bash", "sed -i s/a/b/ /c/Work/Проект/src/a.py", "")]).is(2, &["src/a.py"]);
    stop(&[edit(r"D:\Work\Проект\src\Calc.cs")]).is_silent();
    stop(&[edit(r"C:\Work\Проект\docs\NOTES.MD")]).is_silent();
}

#[test]
fn powershell_changes_and_runs_are_read() {
    let write = || {
        shell(
            "PowerShell",
            r"(Get-Content .\src\a.cs) -replace 'a','b' | Set-Content -Path .\src\a.cs",
            "",
        )
    };
    let tests = |summary: &str| {
        shell(
            "PowerShell",
            r"Set-Location src; & dotnet.exe test | Select-Object -Last 3",
            &format!("{summary}\r\n"),
        )
    };
    stop(&[write(), shell("PowerShell", "Get-ChildItem -Recurse", "")]).is(2, &["src/a.cs"]);
    stop(&[
        write(),
        tests("Passed!  - Failed:     0, Passed:     2, Skipped:     0, Total:     2"),
    ])
    .is_silent();
    stop(&[
        write(),
        tests("Failed!  - Failed:     1, Passed:     1, Skipped:     0, Total:     2"),
    ])
    .is(2, &["failed"]);
}
