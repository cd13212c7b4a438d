use super::{COMMON, check};
use crate::code::catalogue::*;

#[track_caller]
fn case(pattern: &Antipattern, body: &str) {
    let text = format!(
        "Процедура П(А, Б = Неопределено)\n{body}\nКонецПроцедуры
        Процедура Перенести(Откуда, Куда) КонецПроцедуры"
    );
    check(pattern, COMMON, &text);
}

#[test]
fn a_condition_with_a_known_answer() {
    case(&CONSTANT_CONDITION, "¿В = ТипЗнч(А) = \"Строка\"");
    case(
        &CONSTANT_CONDITION,
        "Т = ТипЗнч(А);\n¿В = Т <> Неопределено",
    );
    case(
        &CONSTANT_CONDITION,
        "В = ТипЗнч(А) = Тип(\"Строка\"); В = \"\" + ТипЗнч(А) = \"Строка\"",
    );
    case(&CONSTANT_CONDITION, "¿В = НРег(А) = \"Да\"");
    case(&CONSTANT_CONDITION, "¿В = СтрНайти(ВРег(А), \"да\") > 0");
    case(&CONSTANT_CONDITION, "В = НРег(А) = \"да\"");
    case(&CONSTANT_CONDITION, "¿В = Лев(А, 2) = \"abc\"");
    case(&CONSTANT_CONDITION, "В = Лев(А, 3) = \"abc\"");
    case(&CONSTANT_CONDITION, "¿В = СтрНайти(А, Б) = -1");
    case(&CONSTANT_CONDITION, "¿В = А.Количество() >= 0");
    case(
        &CONSTANT_CONDITION,
        "В = А.Количество() - 1 >= 0; В = 1 - А.Количество() < 0",
    );
    case(&CONSTANT_CONDITION, "¿В = А <> 1 Или А <> 2");
    case(&CONSTANT_CONDITION, "¿В = Б Или (А = \"а\" И А = \"б\")");
    case(
        &CONSTANT_CONDITION,
        "В = А <> 1 И А <> 2; В = А = 1 Или А = 2; В = А.Далее() = 1 И А.Далее() = 2",
    );
}

#[test]
fn a_value_that_may_be_missing() {
    case(&UNDEFINED_USED, "¿В = А = Неопределено И А.Код = 1");
    case(&UNDEFINED_USED, "¿В = А.Свойство(\"К\") Или А.К = 1");
    case(&UNDEFINED_USED, "¿В = А.Код = 1 И А <> Неопределено");
    case(
        &UNDEFINED_USED,
        "В = А <> Неопределено И А.Код = 1; В = Не А.Свойство(\"К\") Или А.К",
    );
    case(
        &UNDEFINED_USED,
        "Если А.Количество() = 0 Тогда\n¿В = А[0] КонецЕсли",
    );
    case(
        &UNDEFINED_USED,
        "Если А = Неопределено Тогда А = Ф(); А.К = 1 КонецЕсли",
    );
    case(
        &UNDEFINED_USED,
        "Если А = Неопределено Тогда Сообщить(1) КонецЕсли;\n¿В = А.К",
    );
    case(
        &UNDEFINED_USED,
        "Если А = Неопределено Тогда Отказать() КонецЕсли; В = А.К",
    );
    case(
        &UNDEFINED_USED,
        "Если А <> Неопределено Тогда Ф() КонецЕсли;\n¿В = А.К",
    );
    case(
        &UNDEFINED_USED,
        "Если А <> Неопределено Тогда Возврат КонецЕсли; Ф(А); В = А.К",
    );
    case(&UNDEFINED_USED, "¿В = Б.К");
    case(&UNDEFINED_USED, "Если А Тогда В = Б.К КонецЕсли");
    case(&UNDEFINED_USED, "Если А Тогда Возврат КонецЕсли; В = Б.К");
    case(
        &UNDEFINED_USED,
        "Н = ХранилищеОбщихНастроек.Загрузить(А);\n¿В = Н.К",
    );
    case(
        &UNDEFINED_USED,
        "Н = ХранилищеОбщихНастроек.Загрузить(А); Если Н <> Неопределено Тогда В = Н.К КонецЕсли",
    );
    case(
        &UNDEFINED_USED,
        "Н = А.Найти(1);\n¿В = Н.К;\nЕсли Н = Неопределено Тогда Возврат КонецЕсли",
    );
    case(&UNDEFINED_USED, "Н = А.Найти(1); В = Н.К");
}

#[test]
fn a_loop_that_makes_the_wrong_passes() {
    case(
        &LOOP_SLIP,
        "¿Для Н = 0 По А.Количество() Цикл Ф(А[Н]) КонецЦикла",
    );
    case(
        &LOOP_SLIP,
        "Для Н = 0 По А.Количество() - 1 Цикл Ф(А[Н]) КонецЦикла",
    );
    case(
        &LOOP_SLIP,
        "¿Для Н = А.ВГраница() По 0 Цикл Ф(А[Н]) КонецЦикла",
    );
    case(&LOOP_SLIP, "Для Н = А По 0 Цикл Ф(Б[-Н]) КонецЦикла");
    case(
        &LOOP_SLIP,
        "Для Н = 1 По 2 Цикл\n¿Для Н = 1 По 3 Цикл КонецЦикла КонецЦикла",
    );
    case(
        &LOOP_SLIP,
        "Для Н = 1 По 2 Цикл Для М = 1 По 3 Цикл КонецЦикла КонецЦикла",
    );
    case(
        &LOOP_SLIP,
        "Для Каждого С Из А Цикл\n¿А.Удалить(С) КонецЦикла",
    );
    case(
        &LOOP_SLIP,
        "Для Каждого С Из А Цикл А.Удалить(С); Прервать КонецЦикла",
    );
    case(&LOOP_SLIP, "В = А.Выполнить().Выбрать();\n¿Ф(В.Код)");
    case(
        &LOOP_SLIP,
        "В = А.Выполнить().Выбрать(); В.Следующий(); Ф(В.Код)",
    );
    case(&LOOP_SLIP, "¿П(А)");
    case(&LOOP_SLIP, "Если А Тогда П(Б) КонецЕсли");
}

#[test]
fn a_variable_after_its_loop() {
    case(
        &STALE_LOOP_VARIABLE,
        "Для Каждого С Из А Цикл Ф(С) КонецЦикла;\n¿Б.Вставить(\"К\", С)",
    );
    case(
        &STALE_LOOP_VARIABLE,
        "Если Б Тогда Для Каждого С Из А Цикл Ф(С) КонецЦикла Иначе\n¿Ф(С.К) КонецЕсли",
    );
    case(
        &STALE_LOOP_VARIABLE,
        "Для Каждого С Из А Цикл Ф(С) КонецЦикла; Последняя = С.Ссылка",
    );
    case(
        &STALE_LOOP_VARIABLE,
        "Для Каждого С Из А Цикл Прервать КонецЦикла; Б.Вставить(\"К\", С)",
    );
}

#[test]
fn code_after_an_exit() {
    case(&UNREACHABLE, "Ф(); Возврат;\n¿Ф()");
    case(&UNREACHABLE, "Возврат; Ф()");
    case(&UNREACHABLE, "Ф(); ВызватьИсключение 1; Возврат");
    case(&UNREACHABLE, "Ф(); Перейти ~М; ~М: Ф()");
}

#[test]
fn a_literal_that_does_not_fit() {
    case(&WRONG_LITERAL, "¿В = НСтр(\"Готово\")");
    case(&WRONG_LITERAL, "В = НСтр(\"ru = 'Готово'\")");
    case(&WRONG_LITERAL, "¿В = Новый Структура(\"К Л\", 1)");
    case(&WRONG_LITERAL, "¿В = Новый Структура(\"К\", 1, 2)");
    case(
        &WRONG_LITERAL,
        "В = Новый Структура(\"К, Л,\", 1); В = Новый Структура(А, 1, 2)",
    );
    case(
        &WRONG_LITERAL,
        "Т = \"%1\"; Т = СтрЗаменить(Т, \"%1\", А);\n¿Т = СтрЗаменить(Т, \"%2\", Б)",
    );
    case(
        &WRONG_LITERAL,
        "Т = Перевод(\"%1 %2\"); Т = СтрЗаменить(Т, \"%1\", А); Т = СтрЗаменить(Т, \"%2\", Б)",
    );
    case(
        &WRONG_LITERAL,
        "Т = \"а\"; Дополнить(Т); Т = СтрЗаменить(Т, \"%1\", А)",
    );
}

#[test]
fn a_key_with_two_values() {
    case(
        &OVERWRITTEN_VALUE,
        "А.Вставить(\"К\", 1); А.Вставить(\"Л\", 2);\n¿А.Вставить(\"К\", 3)",
    );
    case(
        &OVERWRITTEN_VALUE,
        "А.Вставить(\"К\", 1); А.Вставить(\"К\", А.К + 1)",
    );
    case(
        &OVERWRITTEN_VALUE,
        "А.Вставить(\"К\", 1); Ф(А); А.Вставить(\"К\", 2)",
    );
}

#[test]
fn branches_that_do_the_same() {
    case(&SAME_OPERANDS, "Если А Тогда Ф(1)\n¿Иначе Ф(1) КонецЕсли");
    case(&SAME_OPERANDS, "Если А Тогда Ф(1) Иначе Ф(2) КонецЕсли");
}

#[test]
fn a_member_one_letter_off() {
    case(
        &MISSPELT_MEMBER,
        "Ф(А.Значение, А.Значение);\n¿Ф(А.Занчение)",
    );
    case(
        &MISSPELT_MEMBER,
        "Ф(А.СтрокаЗаказа, А.СтрокаЗаказа, А.СтрокиЗаказа)",
    );
}

#[test]
fn arguments_in_each_others_places() {
    case(&SWAPPED_ARGUMENTS, "¿Перенести(А.Куда, А.Откуда)");
    case(
        &SWAPPED_ARGUMENTS,
        "Перенести(Откуда, Куда); Перенести(Куда, Откуда)",
    );
    case(&SWAPPED_ARGUMENTS, "Перенести(Куда, А)");
}
