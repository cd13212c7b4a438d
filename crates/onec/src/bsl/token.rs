//! Tokens, keywords and preprocessor lines.

use super::literal::Pieces;
use super::name;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TokenKind {
    /// A name. After a dot, a keyword is a name too: `Запрос.Выполнить`.
    Word,
    Keyword(Keyword),
    Number,
    /// The text has the quotes, and all that stands between the lines; see [`Token::pieces`].
    String,
    Date,
    /// `&НаСервере`; the text is without the `&`.
    Annotation,
    /// `~Метка`; the text is without the `~`.
    Label,
    /// Punctuation or an operator; `<>`, `<=` and `>=` are one token each.
    Symbol,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    /// Where it starts, counted from 1.
    pub line: usize,
}

impl<'a> Token<'a> {
    /// Whether the text is this one, in any case.
    pub fn is(&self, text: &str) -> bool {
        name::same(self.text, text)
    }

    /// Whether this is a name with one of these spellings: `["Запрос", "Query"]`.
    pub fn is_any(&self, spellings: &[&str]) -> bool {
        self.is_word() && name::is_any(self.text, spellings)
    }

    pub fn is_word(&self) -> bool {
        self.kind == TokenKind::Word
    }

    pub fn is_string(&self) -> bool {
        self.kind == TokenKind::String
    }

    /// A string, a number, a date, or a keyword that is a value.
    pub fn is_literal(&self) -> bool {
        matches!(
            self.kind,
            TokenKind::Number
                | TokenKind::String
                | TokenKind::Date
                | TokenKind::Keyword(
                    Keyword::True | Keyword::False | Keyword::Undefined | Keyword::Null
                )
        )
    }

    /// `?(…)`, `И` and `Или` may not get to their later operands.
    pub fn may_skip_an_operand(&self) -> bool {
        self.is_symbol(b'?') || self.is_keyword(Keyword::And) || self.is_keyword(Keyword::Or)
    }

    pub fn is_comparison(&self) -> bool {
        self.kind == TokenKind::Symbol && matches!(self.text, "=" | "<>" | "<" | ">" | "<=" | ">=")
    }

    pub fn is_keyword(&self, keyword: Keyword) -> bool {
        self.kind == TokenKind::Keyword(keyword)
    }

    pub fn is_symbol(&self, symbol: u8) -> bool {
        self.kind == TokenKind::Symbol && self.text.as_bytes() == [symbol]
    }

    /// 1 for an opening bracket, -1 for a closing one.
    pub fn nesting(&self) -> isize {
        match self.text.as_bytes() {
            [b'(' | b'[' | b'{'] => 1,
            [b')' | b']' | b'}'] => -1,
            _ => 0,
        }
    }

    /// The content of a string, one piece per line with that line's number. A quote stays doubled.
    pub fn pieces(&self) -> Pieces<'a> {
        let text = if self.is_string() { self.text } else { "" };
        Pieces::new(text, self.line)
    }

    /// The names in `"Код, Имя Убыв"`: the first word between commas.
    pub fn listed(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.pieces()
            .flat_map(|(_, line)| line.split(','))
            .filter_map(|item| item.split_whitespace().next())
    }

    /// The content of a string that is on one line.
    pub fn content(&self) -> Option<&'a str> {
        let mut pieces = self.pieces();
        let (_, text) = pieces.next()?;
        pieces.next().is_none().then_some(text)
    }
}

macro_rules! keywords {
    ($($name:ident $russian:literal $english:literal,)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Keyword { $($name),* }

        impl Keyword {
            pub(super) fn of(word: &str) -> Option<Self> {
                const SPELLINGS: &[(usize, &str, Keyword)] = &[$(
                    (name::outline($russian), $russian, Keyword::$name),
                    (name::outline($english), $english, Keyword::$name),
                )*];
                let outline = name::outline(word);
                let mut spellings = SPELLINGS.iter();
                let (.., keyword) =
                    spellings.find(|(own, spelling, _)| *own == outline && name::same(word, spelling))?;
                Some(*keyword)
            }

            pub fn russian(self) -> &'static str {
                match self { $(Self::$name => $russian),* }
            }
        }
    };
}

// `Асинх` and `Ждать` are left as names: older code uses them for variables.
keywords! {
    If "Если" "If", Then "Тогда" "Then", ElsIf "ИначеЕсли" "ElsIf", Else "Иначе" "Else",
    EndIf "КонецЕсли" "EndIf",
    For "Для" "For", Each "Каждого" "Each", In "Из" "In", To "По" "To", While "Пока" "While",
    Do "Цикл" "Do", EndDo "КонецЦикла" "EndDo", Break "Прервать" "Break", Continue "Продолжить" "Continue",
    Procedure "Процедура" "Procedure", EndProcedure "КонецПроцедуры" "EndProcedure",
    Function "Функция" "Function", EndFunction "КонецФункции" "EndFunction",
    Var "Перем" "Var", Val "Знач" "Val", Export "Экспорт" "Export", Return "Возврат" "Return",
    Try "Попытка" "Try", Except "Исключение" "Except", EndTry "КонецПопытки" "EndTry",
    Raise "ВызватьИсключение" "Raise", Goto "Перейти" "Goto", New "Новый" "New",
    And "И" "And", Or "Или" "Or", Not "Не" "Not",
    True "Истина" "True", False "Ложь" "False", Undefined "Неопределено" "Undefined", Null "NULL" "Null",
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DirectiveKind {
    If,
    /// `#ИначеЕсли` or `#Иначе`.
    Else,
    EndIf,
    Delete,
    EndDelete,
    Region,
    EndRegion,
    /// Insertions and OneScript's `#Использовать`.
    Other,
}

impl DirectiveKind {
    /// `line` starts at the `#`.
    pub(super) fn of(line: &str) -> Self {
        const KINDS: &[(DirectiveKind, &[&str])] = &[
            (DirectiveKind::If, &["Если", "If"]),
            (
                DirectiveKind::Else,
                &["Иначе", "Else", "ИначеЕсли", "ElsIf"],
            ),
            (DirectiveKind::EndIf, &["КонецЕсли", "EndIf"]),
            (DirectiveKind::Region, &["Область", "Region"]),
            (DirectiveKind::EndRegion, &["КонецОбласти", "EndRegion"]),
            (DirectiveKind::Delete, &["Удаление", "Delete"]),
            (DirectiveKind::EndDelete, &["КонецУдаления", "EndDelete"]),
        ];
        let rest = line.trim_start_matches('#').trim_start();
        let word = rest
            .split(|c: char| !c.is_alphanumeric())
            .next()
            .unwrap_or_default();
        KINDS
            .iter()
            .find(|(_, spellings)| name::is_any(word, spellings))
            .map_or(Self::Other, |(kind, _)| *kind)
    }
}

/// A preprocessor line outside a string.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PreprocessorLine<'a> {
    pub kind: DirectiveKind,
    pub text: &'a str,
    pub line: usize,
    /// The index of the token that follows it.
    pub before: usize,
}
