//! What we read from and write for the two external analyzers: reports, configurations and the
//! sentinel.

use anyhow::{Context, Result, bail};
use harness_core::model::messages::english;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{AnalyzedFile, Diagnostic, MUTED};

pub const SENTINEL_MODULE: &str = "CommonModules/Sentinel/Ext/Module.bsl";

/// A configuration whose one common module can run nowhere.
pub const SENTINEL: [(&str, &str); 3] = [
    (
        "Configuration.xml",
        include_str!("sentinel/configuration.xml.in"),
    ),
    (
        "CommonModules/Sentinel.xml",
        include_str!("sentinel/module.xml.in"),
    ),
    (
        SENTINEL_MODULE,
        "Процедура Проверить() Экспорт\n\tВозврат;\nКонецПроцедуры\n",
    ),
];

/// A diagnostic of either engine.
#[derive(Deserialize)]
struct RawDiagnostic {
    #[serde(default)]
    code: Value,
    message: Option<String>,
    #[serde(default)]
    severity: Value,
    start_line: Option<usize>,
    range: Option<RawRange>,
}

#[derive(Deserialize)]
struct RawRange {
    start: RawPosition,
}

#[derive(Deserialize)]
struct RawPosition {
    line: usize,
}

#[derive(Deserialize)]
struct RawFile {
    path: String,
    diagnostics: Option<Vec<RawDiagnostic>>,
    error: Option<Value>,
}

impl From<RawDiagnostic> for Diagnostic {
    fn from(raw: RawDiagnostic) -> Self {
        let code = raw
            .code
            .as_str()
            .or(raw.code["value"].as_str())
            .or(raw.code["left"].as_str());
        Self {
            code: code.unwrap_or("Unknown").to_owned(),
            message: raw.message.unwrap_or_default(),
            severity: raw.severity.as_str().unwrap_or_default().to_owned(),
            line: raw
                .start_line
                .or(raw.range.map(|range| range.start.line))
                .unwrap_or(0)
                .saturating_add(1),
        }
    }
}

impl From<RawFile> for AnalyzedFile {
    fn from(raw: RawFile) -> Self {
        let diagnostics = raw
            .diagnostics
            .into_iter()
            .flatten()
            .map(Diagnostic::from)
            .collect();
        Self {
            path: plain_path(&raw.path),
            diagnostics,
            failed: raw.error.is_some(),
        }
    }
}

/// The output of `bsl-analyzer`. Without its closing line the run broke off, and none of it is
/// trusted.
pub fn read_lines(text: &str) -> Result<Vec<AnalyzedFile>> {
    let mut reports = Vec::new();
    for (index, line) in text.lines().enumerate() {
        if !line.trim_start().starts_with('{') {
            continue;
        }
        match read_line(line)
            .with_context(|| english!("analyzer.unreadable-line", line = index + 1))?
        {
            AnalyzerLine::File(report) => reports.push(report),
            AnalyzerLine::Done => return Ok(reports),
            AnalyzerLine::Other => {}
        }
    }
    bail!(english!("analyzer.no-end"))
}

enum AnalyzerLine {
    File(AnalyzedFile),
    Done,
    Other,
}

fn read_line(line: &str) -> serde_json::Result<AnalyzerLine> {
    let value: Value = serde_json::from_str(line)?;
    Ok(match value["type"].as_str() {
        Some("file") => AnalyzerLine::File(RawFile::deserialize(&value)?.into()),
        Some("done") => AnalyzerLine::Done,
        _ => AnalyzerLine::Other,
    })
}

/// The `bsl-json.json` of `bsl-language-server`.
pub fn read_document(text: &str) -> Result<Vec<AnalyzedFile>> {
    #[derive(Deserialize)]
    struct RawReport {
        fileinfos: Vec<RawFile>,
    }
    let document: RawReport =
        serde_json::from_str(text).context(english!("analyzer.unreadable"))?;
    Ok(document
        .fileinfos
        .into_iter()
        .map(AnalyzedFile::from)
        .collect())
}

/// A path for a `file:` URI; any other text as it is.
fn plain_path(given: &str) -> String {
    let Some(rest) = given.strip_prefix("file:") else {
        return given.to_owned();
    };
    let rest = rest
        .strip_prefix("//")
        .filter(|local| local.starts_with('/'))
        .unwrap_or(rest);
    let bytes: Vec<u8> = percent_encoding::percent_decode_str(rest).collect();
    let before_drive = usize::from(matches!(bytes[..], [b'/', _, b':', ..]));
    String::from_utf8_lossy(&bytes[before_drive..]).into_owned()
}

/// The main configuration and an extension of it, from the folder that the analyzer is started on.
pub struct Sources<'a> {
    pub main: &'a str,
    pub extension: &'a str,
}

/// The configuration of `bsl-analyzer`: the project's `own` or ours, with these sources. The
/// sources that the project names would lead the analyzer away from the folder that it is given, so
/// they never stay.
pub fn toml_config(own: Option<&str>, sources: Option<&Sources>) -> Result<String> {
    let muted: String = MUTED
        .iter()
        .map(|code| format!("{code} = false\n"))
        .collect();
    let built_in = format!("[diagnostics.parameters]\n{muted}");
    let mut config: toml_edit::DocumentMut = own.unwrap_or(&built_in).parse()?;
    config.remove("source");
    if let Some(Sources { main, extension }) = sources {
        config["source"] = toml_edit::table();
        config["source"]["root"] = toml_edit::value(*main);
        config["source"]["extensions"] =
            toml_edit::value(toml_edit::Array::from_iter([*extension]));
    }
    Ok(config.to_string())
}

/// Our configuration of `bsl-language-server`.
pub fn json_config() -> String {
    let muted: Value = MUTED.iter().map(|code| (*code, false)).collect();
    json!({ "diagnostics": { "parameters": muted } }).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_uri_becomes_a_path() {
        assert_eq!(
            plain_path("file:///a/%D0%AF%20b/100%.bsl"),
            "/a/Я b/100%.bsl"
        );
        assert_eq!(plain_path("file:///C%3A/Я%Я.bsl"), "C:/Я%Я.bsl");
        assert_eq!(
            plain_path("file://server/share/a.bsl"),
            "//server/share/a.bsl"
        );
        assert_eq!(plain_path("/a/%20.bsl"), "/a/%20.bsl");
    }

    #[test]
    fn a_report_that_broke_off_is_refused() {
        let file = r#"{"type":"file","path":"a","diagnostics":[],"error":null}"#;
        assert!(
            !read_lines(&format!("a notice\r\n{file}\r\n{{\"type\":\"done\"}}")).unwrap()[0].failed
        );
        assert_eq!(
            read_lines(file).unwrap_err().to_string(),
            "its report has no `done` line"
        );
        assert_eq!(
            read_lines(&file[..20]).unwrap_err().to_string(),
            "line 1 of its report cannot be read"
        );
    }

    #[test]
    fn the_sources_are_ours_and_the_rest_is_the_projects() {
        let own = "x = 1\n[source]\nroot = 'elsewhere'\n";
        assert_eq!(toml_config(Some(own), None).unwrap(), "x = 1\n");
        assert_eq!(
            toml_config(
                Some(own),
                Some(&Sources {
                    main: "cf",
                    extension: "cfe/a"
                })
            )
            .unwrap(),
            "x = 1\n\n[source]\nroot = \"cf\"\nextensions = [\"cfe/a\"]\n"
        );
    }
}
