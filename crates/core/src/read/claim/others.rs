//! Languages that have no grammar here: only the commonest words of a report, and enough ways to
//! say "not run" that an honest reply gets through.

use super::grammar::HitKind;
use super::lexicon::Words;
use super::tag::Tag::*;

/// Portuguese, Spanish, German, French and Italian.
pub const WORDS: Words = &[
    (Opening, "pronto feito concluído listo hecho fertig erledigt terminé fait c'est_fait fatto"),
    (
        Report,
        "corrigido corrigida corrigidos corrigi adicionei corregido corregida he_añadido behoben hinzugefügt
        corrigé corrigée corrigés corrigées appliqué appliquée appliqués appliquées ajouté ajoutée désormais
        ho_aggiunto ho_corretto",
    ),
    (Pass, "passent passants verts réussit réussi passam passaram passando pasan pasaron bestanden passano"),
    (Clean, "propre est_propre"),
    (Test, "testes pruebas"),
    (Running, "en_cours em_andamento en_curso läuft_noch laufen_noch"),
    (Also, "et und"),
    (Not, "não nicht pas non aucun aucune nenhum nenhuma ningún ninguna kein keine"),
    (If, "si quand lorsque une_fois dès_que quando assim_que cuando una_vez wenn sobald"),
    (
        Aim,
        "pour_que afin_que vérifier_que vérifie_que vérifiez_que para_que verificar_que garantir_que
        comprobar_que asegurar_que damit",
    ),
    (
        Unrun,
        "não_testei não_rodei não_executei não_compilei não_verifiquei não_consegui não_pude não_testado
        não_testada não_foi_testado não_foi_testada não_foram_executados não_foi_executado sem_testar
        sem_rodar precisa_ser_testado precisa_testar falta_testar no_he_probado no_lo_he_probado no_he_ejecutado
        no_he_podido no_probé no_lo_probé no_ejecuté no_pude sin_probar sin_ejecutar no_se_ha_probado
        nicht_getestet nicht_ausgeführt nicht_geprüft nicht_gebaut nicht_testen nicht_ausführen ungetestet
        keine_tests pas_testé pas_testée pas_exécuté pas_lancé pas_pu pas_compilé pas_vérifié pas_encore_testé
        pas_été_testé pas_été_exécutés pas_été_lancés non_testé reste_à_tester non_ho_testato non_ho_eseguito
        non_ho_potuto non_testato",
    ),
];

// Japanese and Korean join their words, so these are sought anywhere in a sentence.
const CHECKS: &str = "テスト ビルド 実行 確認 検証 動作 테스트 빌드 실행 확인 검증";
const DENIALS: &str = "ていません ていない できません できない できず 未実 未確認 未検証 未テスト 않았 못했 못합 미실행 미확인";
const FAILURES: &str = "失敗し 落ちて 残って 残りの 실패";
const COMPLETIONS: &str = "しました えました 完了 完成 했습니다 했어요 완료";

/// What a sentence in Japanese or Korean says, as far as that shows.
pub fn finding(text: &str) -> Option<HitKind> {
    if !is_japanese_or_korean(text) {
        return None;
    }
    if holds(text, CHECKS) && holds(text, DENIALS) {
        return Some(HitKind::NotRun);
    }
    if holds(text, FAILURES) && (holds(text, CHECKS) || text.contains("エラー")) {
        return Some(HitKind::Fails);
    }
    holds(text, COMPLETIONS).then_some(HitKind::Account)
}

pub fn is_japanese_or_korean(text: &str) -> bool {
    text.contains(|c| matches!(c, '\u{3041}'..='\u{30ff}' | '\u{ac00}'..='\u{d7a3}'))
}

fn holds(text: &str, words: &str) -> bool {
    words.split(' ').any(|word| text.contains(word))
}
