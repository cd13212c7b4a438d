//! The kind of work that a requirement asks for.

use serde::{Deserialize, Serialize};

use crate::model::text;
use crate::planning::onboard::terms::mentions;

/// In the order of how little of the flow each one skips.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum WorkType {
    NewProject,
    NewModule,
    DependencyUpgrade,
    NewFeature,
    Bugfix,
    Refactor,
    ConfigChange,
    DocsOnly,
}

struct Wording {
    work_type: WorkType,
    /// What it may be called in `--type` and in rules, besides its name.
    aliases: &'static [&'static str],
    /// Keywords, as [`mentions`] takes them.
    sure: &'static [&'static str],
    /// Words that also name things, as in "fix add". They count at the start of a clause, or if nothing else does.
    leading: &'static [&'static str],
}

#[rustfmt::skip]
const WORDINGS: [Wording; 8] = [
    Wording {
        work_type: WorkType::NewProject,
        aliases: &["project", "新项目"],
        sure: &["新项目", "新建项目", "new project", "нов* проект*"],
        leading: &[],
    },
    Wording {
        work_type: WorkType::NewModule,
        aliases: &["module", "新模块"],
        sure: &[
            "新模块", "新服务", "新 cmd", "新 app", "新建模块", "新建服务", "new module", "new service", "new cmd",
            "new app", "new microservice", "нов* модул*", "нов* сервис*", "нов* микросервис*", "нов* приложени*",
        ],
        leading: &[],
    },
    Wording {
        work_type: WorkType::DependencyUpgrade,
        aliases: &["dependency", "deps", "upgrade", "依赖升级"],
        sure: &["依赖", "版本", "升级", "upgrade", "bump", "dependency", "deps", "зависимост*", "апгрейд*"],
        leading: &["верси*"],
    },
    Wording {
        work_type: WorkType::NewFeature,
        aliases: &["feature", "feat", "新功能"],
        sure: &[
            "加个", "加一个", "新增", "支持", "实现", "新功能", "implement", "new feature", "feat", "добавить", "добавь*",
            "добавим", "реализовать", "реализуй*", "реализуем", "нов* функци*", "нов* возможност*", "фич*",
        ],
        leading: &[
            "添加", "增加", "add", "support", "feature", "introduce", "create", "allow", "добавлен*", "реализаци*",
            "поддерж*", "созда*", "внедри*",
        ],
    },
    Wording {
        work_type: WorkType::Bugfix,
        aliases: &["hotfix", "fix", "bug", "bug-fix", "修复"],
        sure: &[
            "修一下", "报错", "崩了", "修复", "崩溃", "bug", "bugfix", "hotfix", "fix", "crash", "исправ*", "почин*",
            "баг", "бага", "баги", "багов", "багфикс*", "хотфикс*", "пофикс*", "падает", "падают", "не работает",
        ],
        leading: &["broken", "regression", "repair", "fail", "ошибк*", "слома*"],
    },
    Wording {
        work_type: WorkType::Refactor,
        aliases: &["refactoring", "重构"],
        sure: &[
            "重构", "整理", "优化", "清理", "refactor", "optimize", "optimise", "clean up", "cleanup", "tidy",
            "рефактор*", "отрефактор*", "оптимиз*", "почист*", "упрост*",
        ],
        leading: &["simplify", "restructure", "rename", "speed up", "переимен*", "ускор*"],
    },
    Wording {
        work_type: WorkType::ConfigChange,
        aliases: &["config", "配置变更"],
        sure: &[
            "配置", "环境变量", "config", "configuration", "env", "environment variable", "конфиг*", "настройк*",
            "переменн* окружени*",
        ],
        leading: &["configure", "settings", "настро*"],
    },
    Wording {
        work_type: WorkType::DocsOnly,
        aliases: &["docs", "doc", "文档"],
        sure: &["文档", "注释", "doc", "documentation", "docstring", "readme", "документаци*", "задокументир*"],
        leading: &["document", "comment", "changelog", "комментари*"],
    },
];

const CLAUSE_OPENERS: [&str; 8] = ["and", "also", "then", "please", "и", "также", "并", "请"];

/// Every type whose wording is in the requirement. The first skips least, and is the one to take.
pub fn infer(requirement: &str) -> Vec<WorkType> {
    let text = text::narrow(requirement).to_lowercase();
    let opens_a_clause = |at: usize| {
        let before = text[..at].trim_end();
        before.is_empty()
            || (before.ends_with([',', ';', '。']) || text[..at].ends_with(". "))
            || before.rsplit(' ').next().is_some_and(|word| CLAUSE_OPENERS.contains(&word))
    };
    let found = |is_placed: &dyn Fn(usize) -> bool| {
        let matches = |row: &&Wording| {
            row.sure.iter().any(|word| mentions(&text, word).next().is_some())
                || row.leading.iter().any(|word| mentions(&text, word).any(is_placed))
        };
        WORDINGS.iter().filter(matches).map(|row| row.work_type).collect::<Vec<_>>()
    };
    Some(found(&opens_a_clause)).filter(|types| !types.is_empty()).unwrap_or_else(|| found(&|_| true))
}

impl WorkType {
    pub fn all() -> [Self; 8] {
        WORDINGS.map(|row| row.work_type)
    }

    pub fn parse(name: &str) -> Option<Self> {
        let name = text::narrow(name).trim().to_lowercase().replace(['_', ' '], "-");
        let row = WORDINGS.iter().find(|row| row.work_type.name() == name || row.aliases.contains(&&*name));
        row.map(|row| row.work_type)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::NewProject => "new-project",
            Self::NewModule => "new-module",
            Self::DependencyUpgrade => "dependency-upgrade",
            Self::NewFeature => "new-feature",
            Self::Bugfix => "bugfix",
            Self::Refactor => "refactor",
            Self::ConfigChange => "config-change",
            Self::DocsOnly => "docs-only",
        }
    }
}
