use proptest::prelude::*;

use super::*;

fn parse(text: &str) -> Module<'_> {
    Module::parse(text).expect("the module parses")
}

#[track_caller]
fn unparsed(text: &str, line: usize, cause: &str) {
    assert_eq!(Module::parse(text).err(), Some(Unparsed::at(line, cause)));
}

#[test]
fn names_match_in_any_case() {
    assert!(name::same("ЁлкаЯР_Ab1", "ёЛКАяр_aB1"));
    assert!(!name::same("Ар", "Ра") && !name::same("Сa", "Са") && !name::same("а", "Ѱ"));
    assert!(name::ends_with("ТоварССЫЛКА", "Ссылка") && !name::ends_with("Яa", "aa"));
}

#[test]
fn a_method_has_its_header_and_its_extent() {
    let module = parse(
        "\u{FEFF}&НаКлиенте\r\n&Перед(\"А\")\r\nАсинх функция Б(Знач В, Г = \",\") ЭКСПОРТ\r\nВозврат В.Если\r\nEndFunction",
    );
    let method = module.method("б").expect("it is declared");
    assert_eq!(
        (&method.params, &method.annotations),
        (&vec!["В", "Г"], &vec!["НаКлиенте", "Перед"])
    );
    assert_eq!(
        (method.export, method.is_function, method.lines.clone()),
        (true, true, 3..=5)
    );
    assert_eq!(
        (method.tokens.clone(), method.statements.clone()),
        (0..module.tokens.len(), 0..1)
    );
}

#[test]
fn blocks_nest() {
    let module = parse(
        "Если А = 1 Тогда Для Каждого Б Из В Цикл Г[Б = 1] = 2 КонецЦикла Иначе Д(Е = 1); КонецЕсли",
    );
    let shape: Vec<_> = module
        .statements
        .iter()
        .map(|one| (one.kind, one.depth, one.body.end))
        .collect();
    use StatementKind::*;
    assert_eq!(
        shape,
        [
            (If, 0, 3),
            (ForEach, 1, 3),
            (Assign(17), 2, 3),
            (Else, 0, 5),
            (Call, 1, 5)
        ]
    );
    assert_eq!(module.branches(0).collect::<Vec<_>>(), [0, 3]);
    assert_eq!(module.ancestors(2).collect::<Vec<_>>(), [1, 0]);
}

#[test]
fn a_string_goes_on_past_comments_and_patches() {
    let module = parse(
        "А = \"1\r\n// \"\n\n#Удаление\n|2\";\n#КонецУдаления\n#Вставка\n\t|\"\"3\n#КонецВставки\n|4\"; Б()",
    );
    assert_eq!(
        module.tokens[2].pieces().collect::<Vec<_>>(),
        [(1, "1"), (8, "\"\"3"), (10, "4")]
    );
    assert_eq!(module.statements[1].line, 10);
}

#[test]
fn branches_of_the_preprocessor_may_repeat_a_head() {
    let either = |first: &str, second: &str, rest: &str| {
        let text = format!("#Если Сервер Тогда\n{first}\n#Иначе\n{second}\n#КонецЕсли\n{rest}");
        let module = parse(&text);
        (module.methods.len(), module.statements.len())
    };
    assert_eq!(
        either("Процедура А()", "Процедура А(Б)", "В(); КонецПроцедуры"),
        (1, 1)
    );
    assert_eq!(
        either("Если А Тогда", "Если Б Тогда", "В(); КонецЕсли"),
        (0, 2)
    );
    assert_eq!(either("А();", "Б();", ""), (0, 2));
    assert_eq!(
        parse("#Удаление\nЕсли А Тогда\n#КонецУдаления\nБ()").statements[0].line,
        4
    );
}

#[test]
fn broken_text_names_the_line_and_the_cause() {
    unparsed("\nА = \"б;\nВ = \"г\";", 2, "a string is not closed");
    unparsed(
        "Процедура А()\nЕсли Б Тогда\nКонецПроцедуры",
        2,
        "`Если` is not closed",
    );
    unparsed(
        "Процедура А()\nПроцедура Б()\nКонецПроцедуры",
        1,
        "`А` is not closed",
    );
    unparsed(
        "Пока А Цикл\nКонецЕсли",
        2,
        "`КонецЕсли` does not match `Пока` of line 1",
    );
    unparsed("Если А\nБ();", 1, "`Если` has no `Тогда`");
    unparsed("КонецЦикла", 1, "`КонецЦикла` belongs to no block");
    unparsed("\u{FFFD}", 1, "the text is not UTF-8");
    unparsed(
        &"Попытка\n".repeat(100_000),
        101,
        "blocks are nested more than 100 deep",
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_text_parses_or_names_one_of_its_lines(
        text in "(Если |Тогда |КонецЕсли |Функция А|КонецФункции |#Иначе\n|#Если\n|#Удаление\n|[()\"'|&~;.=я—\n]){0,12}"
    ) {
        if let Err(error) = Module::parse(&text) {
            prop_assert!((1..=text.split('\n').count()).contains(&error.line));
        }
    }
}
