//! The rules for modules and queries. The manual's table of rules is generated from this file.

use harness_core::model::class::Layer;
use harness_core::model::finding::Severity::{Error, Warning};
use harness_core::model::finding::{Rule, Severity};
use harness_core::model::messages::english;

/// What a rule must have been given before its verdict means anything.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Needs {
    /// A module, or metadata that holds a query.
    Query,
    Module,
    /// A module and the XML of its object or form.
    Metadata,
    /// A module as it was before.
    Change,
}

pub struct Antipattern {
    pub rule: Rule,
    pub needs: Needs,
    /// The forms on which the rule is silent. Only the manual shows them.
    #[cfg(test)]
    pub legitimate: &'static str,
    pub standard: Option<u16>,
    /// What the rule cannot know, if that makes every finding of it approximate.
    pub doubt: Option<&'static str>,
    /// How EDT and BSL Language Server name the same check in a comment that turns it off.
    pub markers: &'static [&'static str],
}

impl Antipattern {
    const fn new(
        id: &'static str,
        scope: &'static str,
        severity: Severity,
        summary: &'static str,
    ) -> Self {
        let rule = Rule {
            id,
            layer: Layer::Code,
            scope,
            severity,
            summary,
        };
        Self {
            rule,
            needs: Needs::Module,
            #[cfg(test)]
            legitimate: "",
            standard: None,
            doubt: None,
            markers: &[],
        }
    }

    const fn needs(self, needs: Needs) -> Self {
        Self { needs, ..self }
    }

    const fn unless(self, _legitimate: &'static str) -> Self {
        Self {
            #[cfg(test)]
            legitimate: _legitimate,
            ..self
        }
    }

    const fn standard(self, number: u16) -> Self {
        Self {
            standard: Some(number),
            ..self
        }
    }

    const fn approximate(self, doubt: &'static str) -> Self {
        Self {
            doubt: Some(doubt),
            ..self
        }
    }

    const fn marked(self, markers: &'static [&'static str]) -> Self {
        Self { markers, ..self }
    }
}

pub fn standard_link(number: u16) -> String {
    format!("https://its.1c.ru/db/v8std/content/{number}/hdoc")
}

/// The message of a finding, with a pointer to the standard behind it.
pub fn with_standard(message: &str, number: u16) -> String {
    english!(
        "onec.standard",
        message,
        number,
        link = standard_link(number)
    )
}

macro_rules! catalogue {
    ($($name:ident = $entry:expr;)*) => {
        $(pub static $name: Antipattern = $entry;)*
        pub static ALL: &[&Antipattern] = &[$(&$name),*];
        pub static RULES: &[&Rule] = &[$(&$name.rule,)* &UNPARSED];
    };
}

pub static UNPARSED: Rule = Rule {
    id: "qg:BSL-UNPARSED",
    layer: Layer::Code,
    scope: "static-analysis",
    severity: Error,
    summary: "a module cannot be parsed, so no other rule ran on it",
};

const LOOP_MARKERS: &[&str] = &["query-in-loop", "CreateQueryInCycle"];

catalogue! {
    QUERY_IN_LOOP = Antipattern::new("qg:BSL-QUERY-IN-LOOP", "query-in-loop", Error,
        "a query is created or run on each pass of a loop")
        .unless("one query per batch; another text or source per pass; a retry; the loop ends after it; a cache is filled")
        .standard(436).marked(LOOP_MARKERS);
    DB_READ_IN_LOOP = Antipattern::new("qg:BSL-DB-READ-IN-LOOP", "query-in-loop", Warning,
        "a loop reaches a database read, through up to 4 calls")
        .unless("the same; a loop over keys built in the method; a `…ПовтИсп` module; `ПолучитьОбъект`, `Прочитать`; a read under a condition, in the loop or in the callee; a callee that also writes or calls another system")
        .standard(436).marked(LOOP_MARKERS);
    REF_DOT_ACCESS = Antipattern::new("qg:BSL-REF-DOT-ACCESS", "attribute-access", Warning,
        "a field is read through the dot of a reference, which loads the whole object")
        .unless("a method call; `.Ссылка`; chains of `Отбор`, `Элементы` or metadata; a variable that was given something else or is used as something else; client code")
        .standard(437).marked(&["reading-attribute-from-database"]);
    TXN_IN_HANDLER = Antipattern::new("qg:BSL-TXN-IN-HANDLER", "transaction-nesting", Error,
        "`НачатьТранзакцию` in a write, post or delete handler of an object or a record set")
        .unless("form and manager modules").standard(783);
    TXN_INSIDE_TRY = Antipattern::new("qg:BSL-TXN-INSIDE-TRY", "transaction-nesting", Warning,
        "`НачатьТранзакцию` inside the `Попытка` that rolls it back")
        .unless("an outer `Попытка` around a well-formed transaction; a new transaction after a commit")
        .standard(783).marked(&["begin-transaction", "BeginTransactionBeforeTryCatch"]);
    TXN_LEFT_OPEN = Antipattern::new("qg:BSL-TXN-LEFT-OPEN", "transaction-nesting", Error,
        "a way out of a method leaves the transaction that it began open")
        .unless("a commit or a rollback under the same condition, or in a method that it calls; half of a pair of methods")
        .standard(783).marked(&["commit-transaction", "rollback-transaction", "PairingBrokenTransaction"]);
    EMPTY_EXCEPT = Antipattern::new("qg:BSL-EMPTY-EXCEPT", "swallowed-errors", Warning,
        "an `Исключение` that does nothing, and does not say why")
        .unless("a comment in it").standard(499).marked(&["empty-except-statement", "MissingCodeTryCatchEx"]);
    MESSAGE_AS_NOTIFY = Antipattern::new("qg:BSL-MESSAGE-AS-NOTIFY", "user-notification", Warning,
        "a bare `Сообщить`")
        .unless("OneScript; a test; a module or method named for tests, debugging or developers; the module's own `Сообщить`")
        .standard(418).marked(&["use-non-recommended-method", "DeprecatedMessage"]);
    DISPATCH_NO_FALLBACK = Antipattern::new("qg:BSL-DISPATCH-NO-FALLBACK", "dispatch-fallback", Warning,
        "3 or more branches compare one expression with enum values or types, and there is no `Иначе`")
        .unless("every branch can leave and code follows; a default is set before; string or number codes")
        .marked(&["IfElseIfEndsWithElse"]);
    FOR_EACH_SELECTION = Antipattern::new("qg:BSL-FOR-EACH-QUERY-SELECTION", "selection-iteration", Warning,
        "`Для Каждого` over the result of `.Выбрать()`")
        .unless("the variable was reassigned; `Выгрузить()`; `ИнтернетПочта`")
        .approximate("the type is inferred from the method's name");
    ENUM_STRING_ASSIGN = Antipattern::new("qg:BSL-ENUM-STRING-ASSIGN", "enum-string-assign", Error,
        "a string, a number or a boolean is assigned to a field whose only type is a reference")
        .needs(Needs::Metadata).unless("a composite type; a comparison; a structure or a variable of the same name");
    UNBOUNDED_STRING_COLUMN = Antipattern::new("qg:BSL-UNBOUNDED-STRING-COLUMN", "unbounded-string-column", Error,
        "a `Строка` column without a length, in a table that is passed to a query")
        .unless("the query never compares the column, or casts it").standard(432);
    FORM_ATTR_SHADOW = Antipattern::new("qg:BSL-FORM-ATTR-SHADOW", "form-attribute-shadowing", Error,
        "a form attribute of a primitive type is given an object and then used with a dot")
        .needs(Needs::Metadata).unless("a method `…БезКонтекста`; a parameter or a `Перем` of that name");
    ITEM_FIELD_OF_FOLDER = Antipattern::new("qg:BSL-ITEM-FIELD-OF-FOLDER", "empty-cases", Warning,
        "`ПередЗаписью` of a catalog with folders sets an attribute that only items have")
        .unless("the handler mentions `ЭтоГруппа`; a condition other than that the attribute is empty; a hierarchy of items");
    STALE_LOCAL_CALL = Antipattern::new("qg:BSL-STALE-LOCAL-CALL", "stale-local-calls", Error,
        "a bare call of a method that the change removed from the module")
        .needs(Needs::Change).unless("the extended module or a global module has the method");
    RECORD_MANAGER_READ_ONLY = Antipattern::new("qg:BSL-RECORD-MANAGER-READ-ONLY", "record-manager", Warning,
        "a record manager is only read")
        .unless("it is written, deleted or passed on").standard(447);
    MULTI_SERVER_CALLS = Antipattern::new("qg:BSL-MULTI-SERVER-CALLS", "server-calls", Warning,
        "one server call follows another in a client method")
        .unless("a dialog or other client work between them; the second is conditional").standard(487);
    CLIENT_EVENT_ON_SERVER = Antipattern::new("qg:BSL-CLIENT-EVENT-ON-SERVER", "server-calls", Warning,
        "a form's `ПриОткрытии`, `ОбработкаОповещения` or closing event has no directive; a closing event calls the server, which fails on exit")
        .unless("an ordinary form; any condition around the call or exit before it");
    REPEATED_BRANCH = Antipattern::new("qg:BSL-REPEATED-BRANCH", "slips", Error,
        "an `ИначеЕсли` repeats an earlier condition, so it never runs")
        .unless("a condition that calls a method").marked(&["IfElseDuplicatedCondition"]);
    RESULT_DROPPED = Antipattern::new("qg:BSL-RESULT-DROPPED", "slips", Error,
        "`СтрЗаменить`, `СокрЛП` or the like is called for nothing")
        .unless("a conversion that a `Попытка` tries; the module's own method of that name");
    SAME_OPERANDS = Antipattern::new("qg:BSL-SAME-OPERANDS", "slips", Warning,
        "one expression stands on both sides of `И`, `Или`, a comparison or an assignment; an `Если` assigns the value that it tests for, or has the same body as its `Иначе`")
        .unless("constants; an expression that calls a method; a property; an assignment with a comment, which gives EDT a type").marked(&["IdenticalExpressions", "SelfAssign", "self-assign"]);
    OVERWRITTEN_VALUE = Antipattern::new("qg:BSL-OVERWRITTEN-VALUE", "slips", Warning,
        "two statements in a row set the same field, or add a row into the same variable; a run of `Вставить` gives one key two values")
        .unless("the first sets a constant; the second reads the object or calls a method");
    STALE_LOOP_VARIABLE = Antipattern::new("qg:BSL-STALE-LOOP-VARIABLE", "slips", Warning,
        "a loop ignores its own variable, and reads one left over from an earlier loop; the variable of `Для Каждого` is read after its loop")
        .unless("the variable is also set outside that loop; a search that ends by `Прервать`; code right after the loop, which may want the last item");
    LOOP_SLIP = Antipattern::new("qg:BSL-LOOP-SLIP", "slips", Warning,
        "an index runs up to `Количество()`, or down; nested loops share a counter; `Для Каждого` deletes its own item; a selection is read before `Следующий`; a method always calls itself")
        .unless("a loop that can end early").marked(&["DeletingCollectionItem"]);
    SWAPPED_ARGUMENTS = Antipattern::new("qg:BSL-SWAPPED-ARGUMENTS", "slips", Warning,
        "two arguments of the module's own method are named as parameters in other places")
        .unless("a method that is called twice, or that calls itself");
    UNREACHABLE = Antipattern::new("qg:BSL-UNREACHABLE", "slips", Warning,
        "a statement follows `Возврат`, `ВызватьИсключение`, `Прервать` or `Продолжить`")
        .unless("a method that is switched off by its first statement; a second exit").marked(&["UnreachableCode"]);
    CONSTANT_CONDITION = Antipattern::new("qg:BSL-CONSTANT-CONDITION", "slips", Warning,
        "a test with a known answer: `ТипЗнч(А) = \"Строка\"`, `НРег(А) = \"Да\"`, `Лев(А, 2) = \"abc\"`, `А <> 1 Или А <> 2`, `ЗначениеЗаполнено` of a boolean attribute")
        .unless("an operand that calls a method; the module's own function of that name");
    WRONG_LITERAL = Antipattern::new("qg:BSL-WRONG-LITERAL", "slips", Warning,
        "`НСтр` without a language; a structure's key that is no name, or a value without a key; `СтрЗаменить` of a place that the text lacks")
        .unless("a text that is computed");
    MISSPELT_MEMBER = Antipattern::new("qg:BSL-MISSPELT-MEMBER", "slips", Warning,
        "a module names a member once, one letter away from another member of the same variable")
        .unless("another ending or digit; a name under 8 letters");
    UNDEFINED_USED = Antipattern::new("qg:BSL-UNDEFINED-USED", "empty-cases", Warning,
        "a value is used where a test found it missing, or untested where it may be `Неопределено`: an optional parameter, loaded settings, the result of a cancelled dialog")
        .unless("any other mention of the variable, or any exit, before the use");
    NEVER_UNDEFINED = Antipattern::new("qg:BSL-NEVER-UNDEFINED", "empty-cases", Warning,
        "the result of `Свойство`, `СтрНайти`, `НайтиСтроки` or `НайтиПоКоду` is compared with `Неопределено`")
        .unless("the variable is also tested in another way");
    CURRENT_ROW_UNCHECKED = Antipattern::new("qg:BSL-CURRENT-ROW-UNCHECKED", "empty-cases", Warning,
        "a command, `ПриАктивизацииСтроки` or a table's `ПриИзменении` reads `ТекущиеДанные`, or looks up `ТекущаяСтрока`, without a test")
        .unless("any condition around it or exit before it; the table's other events")
        .approximate("the table may never be empty");
    FORMAT_LOSES_ZERO = Antipattern::new("qg:BSL-FORMAT-LOSES-ZERO", "empty-cases", Warning,
        "`Формат` of a remainder or a part of a time, with leading zeros and no `ЧН`: 0 gives an empty string")
        .unless("any other number, which may never be 0");
    SUBQUERY_IN_SELECT = Antipattern::new("qg:BSL-SUBQUERY-IN-SELECT", "query-subqueries", Warning,
        "a subquery in the field list depends on the outer row")
        .needs(Needs::Query).unless("no tie to the outer row");
    CORRELATED_SUBQUERY = Antipattern::new("qg:BSL-CORRELATED-SUBQUERY", "query-subqueries", Warning,
        "a subquery in `ГДЕ` depends on the outer row")
        .needs(Needs::Query).unless("no tie to the outer row");
    VT_FILTER_IN_WHERE = Antipattern::new("qg:BSL-VT-FILTER-IN-WHERE", "query-virtual-table", Warning,
        "a virtual table is filtered by a dimension in `ГДЕ`, not in its parameters")
        .needs(Needs::Query).unless("a filter on a resource, an attribute or the period; the parameters have it too")
        .standard(657).marked(&["ql-virtual-table-filters"]);
    TEMPTABLE_NO_INDEX = Antipattern::new("qg:BSL-TEMPTABLE-NO-INDEX", "query-temp-index", Warning,
        "a temporary table is joined, but has no `ИНДЕКСИРОВАТЬ ПО`")
        .needs(Needs::Query).unless("a table of constants, of totals or of at most 1,000 rows; one that is not joined")
        .standard(777).approximate("a small table needs no index").marked(&["ql-temp-table-index"]);
    TOP_WITHOUT_ORDER = Antipattern::new("qg:QRY-TOP-WITHOUT-ORDER", "query-top-order", Warning,
        "`ПЕРВЫЕ N` without `УПОРЯДОЧИТЬ ПО`")
        .needs(Needs::Query).unless("N is 0 or 1; `АВТОУПОРЯДОЧИВАНИЕ`; the method adds the order to the text")
        .standard(412).marked(&["SelectTopWithoutOrderBy"]);
    ALIAS_SHADOWS_FIELD = Antipattern::new("qg:QRY-ALIAS-SHADOWS-FIELD", "query-alias-shadowing", Error,
        "a source's alias is also a column of a temporary table in the same branch")
        .needs(Needs::Query).unless("the temporary table is not in the branch");
    ALIAS_SHADOWS_NESTED_TABLE = Antipattern::new("qg:QRY-ALIAS-SHADOWS-NESTED-TABLE", "query-alias-vs-nested-table", Error,
        "a tabular section has its own name as its alias, and its owner is joined")
        .needs(Needs::Query).unless("the owner is not in the branch");
    ALIAS_RESERVED_WORD = Antipattern::new("qg:QRY-ALIAS-RESERVED-WORD", "query-alias-reserved-word", Error,
        "an alias is a reserved word of the query language")
        .needs(Needs::Query).unless("other keywords, such as `Итоги`, `Сумма` and `Дата`");
}
