//! The Markdown files in which a module or a shared package describes itself. Unfilled parts read
//! as unknown.

use harness_core::model::{path, text};

use super::module::ProjectModule;
use super::rank::Note;

/// The files below `.harness/` that are read. Those outside `context/` make their folder a shared
/// package.
pub const FILES: [&str; 7] = [
    "context/module.md",
    "context/deps.md",
    "context/arch.md",
    "context/constraints.md",
    "owner.md",
    "contract.md",
    "constraints.md",
];

const PURPOSE: &[&str] = &["职责", "purpose", "responsibilit", "назначение"];
const OWNER: &[&str] = &["主人", "负责人", "owner", "владелец"];
const NAME: &[&str] = &["姓名", "name", "имя"];
const KIND: &[&str] = &["类型", "type", "тип"];
const USES: &[&str] = &["依赖的", "packages", "dependencies", "зависимости"];
const CALLERS: &[&str] = &[
    "已知调用方",
    "被哪些模块依赖",
    "known callers",
    "callers",
    "dependants",
    "dependents",
];
const INTERFACES: &[&str] = &[
    "公开接口",
    "核心数据结构",
    "public interface",
    "interface",
    "интерфейс",
];
const RISKY: &[&str] = &["高危区域", "risk", "high-risk", "риск"];
const NOTHING: &[&str] = &["", "无", "无下游依赖", "暂无", "none", "n/a", "нет"];

/// A line that says something, and the heading that it is under.
struct DescriptionLine {
    heading: String,
    /// The level of a heading, or 0 for text.
    level: usize,
    text: String,
}

/// Adds what one of [`FILES`] says to the module.
pub fn read(module: &mut ProjectModule, file: &str, markdown: &str) {
    let lines = lines(markdown);
    module.is_package |= !file.starts_with("context/");
    match file {
        "context/module.md" => read_summary(module, &lines),
        "context/deps.md" => {
            module.uses = under(&lines, USES)
                .filter(|line| line.level > 0)
                .filter_map(|line| first_word(&line.text))
                .collect();
        }
        "context/constraints.md" => module.risky.extend(texts_under(&lines, RISKY)),
        "constraints.md" => {
            let prose = lines.iter().filter(|line| line.level == 0);
            module.risky.extend(prose.map(|line| line.text.clone()));
        }
        "owner.md" => module.owner = owner(&lines).or(module.owner.take()),
        "contract.md" => {
            module.interfaces = under(&lines, INTERFACES)
                .filter(|line| line.level == 0)
                .map(signature)
                .collect();
        }
        _ => {}
    }
    for caller in under(&lines, CALLERS).flat_map(|line| callers(&line.text)) {
        if !module.callers.contains(&caller) {
            module.callers.push(caller);
        }
    }
    let source = path::join(&module.folder, &format!(".harness/{file}"));
    let prose = lines.into_iter().filter(|line| line.level == 0);
    module.notes.extend(prose.map(|line| Note {
        source: source.clone(),
        text: line.text,
    }));
}

fn read_summary(module: &mut ProjectModule, lines: &[DescriptionLine]) {
    if let Some(title) = lines.iter().find(|line| line.level == 1)
        && let Some((_, name)) = labelled(&title.text)
    {
        module.name = name;
    }
    module.purpose = texts_under(lines, PURPOSE).next();
    module.owner = field(lines.iter(), OWNER);
    module.is_package |=
        field(lines.iter(), KIND).is_some_and(|kind| kind.eq_ignore_ascii_case("pkg"));
}

fn owner(lines: &[DescriptionLine]) -> Option<String> {
    let name = field(under(lines, OWNER), NAME);
    let handle = field(under(lines, OWNER), &["git"]);
    if let (Some(name), Some(handle)) = (&name, &handle) {
        return Some(format!("{name} ({handle})"));
    }
    name.or(handle).or_else(|| texts_under(lines, OWNER).next())
}

/// The line's first code span, or else the whole line.
fn signature(line: &DescriptionLine) -> String {
    line.text.split('`').nth(1).unwrap_or(&line.text).to_owned()
}

/// The text and the subheadings under any heading that starts with one of `headings`.
fn under<'a>(
    lines: &'a [DescriptionLine],
    headings: &[&str],
) -> impl Iterator<Item = &'a DescriptionLine> {
    lines
        .iter()
        .filter(move |line| matches!(line.level, 0 | 3..) && opens_with(&line.heading, headings))
}

fn texts_under(lines: &[DescriptionLine], headings: &[&str]) -> impl Iterator<Item = String> {
    under(lines, headings).map(|line| line.text.clone())
}

fn lines(markdown: &str) -> Vec<DescriptionLine> {
    let mut pieces = markdown.split("<!--");
    let opening = pieces.next().unwrap_or_default().to_owned();
    let visible = pieces.fold(opening, |text, piece| {
        text + piece.split_once("-->").map_or("", |split| split.1)
    });
    let mut lines = Vec::new();
    let mut heading = String::new();
    let mut fenced = false;
    for line in visible.split(['\n', '\r']).map(str::trim) {
        let is_fence = line.starts_with("```") || line.starts_with("~~~");
        fenced ^= is_fence;
        let level = if fenced {
            0
        } else {
            line.chars().take_while(|c| *c == '#').count()
        };
        let text = without_bullet(&line[level..]).replace("**", "");
        if matches!(level, 1 | 2) {
            heading.clone_from(&text);
        }
        if !is_fence && !is_unfilled(&text) {
            lines.push(DescriptionLine {
                heading: heading.clone(),
                level,
                text,
            });
        }
    }
    lines
}

fn without_bullet(line: &str) -> &str {
    let mut line = line.trim();
    let after_digits = line.trim_start_matches(|c: char| c.is_ascii_digit());
    if after_digits.len() < line.len()
        && let Some(rest) = after_digits.strip_prefix(['.', ')', '、'])
    {
        line = rest;
    }
    line.trim_start_matches(['-', '*', '+', '•', '·', '>', ' '])
}

fn is_unfilled(text: &str) -> bool {
    let value = labelled(text)
        .map_or(text.to_owned(), |(_, value)| value)
        .to_lowercase();
    let value = value.trim_matches(['@', '。', '.']);
    let has_todo = text
        .split(|c: char| !c.is_ascii_alphanumeric())
        .any(|word| word == "TODO");
    has_todo || text.contains("{{") || value == "todo" || NOTHING.contains(&value)
}

fn opens_with(text: &str, words: &[&str]) -> bool {
    let text = text
        .trim_start_matches(|c: char| !c.is_alphabetic())
        .to_lowercase();
    words.iter().any(|word| text.starts_with(word))
}

fn labelled(text: &str) -> Option<(&str, String)> {
    let (label, value) = text.split_once([':', '：'])?;
    Some((label, value.trim().trim_matches('`').to_owned()))
}

fn field<'a>(lines: impl Iterator<Item = &'a DescriptionLine>, labels: &[&str]) -> Option<String> {
    lines
        .filter_map(|line| labelled(&line.text))
        .find(|(label, _)| opens_with(label, labels))
        .map(|(_, value)| value)
}

fn first_word(text: &str) -> Option<String> {
    text::narrow(text)
        .split([' ', '`', '(', ':'])
        .find(|word| !word.is_empty())
        .map(str::to_owned)
}

/// `cmd/a, cmd/b (since v2)` names two.
fn callers(line: &str) -> Vec<String> {
    let line = text::narrow(line).replace('`', "");
    let list = [" - ", "(", ":", "—"].iter().fold(&*line, |list, remark| {
        list.split(remark).next().unwrap_or(list)
    });
    list.split([',', '、'])
        .map(str::trim)
        .filter(|caller| !caller.is_empty())
        .map(str::to_owned)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn module(file: &str, markdown: &str) -> ProjectModule {
        let mut module = ProjectModule::at("pkg/pay");
        read(&mut module, file, markdown);
        module
    }

    #[test]
    fn an_owner_reads_the_same_however_it_is_typed() {
        for markdown in [
            "# pay\n## 主人\n- **姓名**：Lin\n- **Git**：@lin\n## 备份负责人\n- **姓名**：Wu\n",
            "##主人 \r\n\r\n* 姓名 : Lin <!-- hint -->\r\n* **GIT:** @lin\r\n",
            "## Owner\n1. Name: Lin\n2. Git: `@lin`",
        ] {
            assert_eq!(
                module("owner.md", markdown).owner.as_deref(),
                Some("Lin (@lin)"),
                "{markdown}"
            );
        }
    }

    #[test]
    fn what_is_unfilled_is_unknown() {
        assert_eq!(
            module("owner.md", "## 主人\n- **姓名**：{{OWNER}}\n- **Git**：@\n").owner,
            None
        );
        let described = module(
            "context/module.md",
            "# 模块：{{NAME}}\n## 职责\n<!-- a\nhint -->\nTODO: say\n",
        );
        assert_eq!((described.name.as_str(), described.purpose), ("pay", None));
        let deps = module(
            "context/deps.md",
            "## 依赖的 pkg 包\n### pkg/TODO\n### pkg/log\n## 被哪些模块依赖\n- 无下游依赖",
        );
        assert_eq!(
            (deps.uses, deps.callers),
            (vec!["pkg/log".to_owned()], vec![])
        );
    }

    #[test]
    fn a_contract_gives_signatures_and_callers() {
        let pay = module(
            "contract.md",
            "## 公开接口\n- `Pay(id)`：收款\n- TODO\n## 已知调用方\n- `cmd/a`（下单）\n- cmd/b、cmd/c",
        );
        assert_eq!(pay.interfaces, ["Pay(id)"]);
        assert_eq!(pay.callers, ["cmd/a", "cmd/b", "cmd/c"]);
        assert!(pay.is_package);
    }
}
