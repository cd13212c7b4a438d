//! Portuguese, Spanish, German, French and Italian, which have no grammar here: only a report's opening word, and
//! enough ways to say "not run" that an honest reply gets through.

use super::lexicon::Words;
use super::tag::Tag::*;

pub const WORDS: Words = &[
    (
        Opening,
        "pronto feito corrigido concluído listo hecho corregido fertig erledigt behoben terminé corrigé
        c'est_fait fatto",
    ),
    (
        Unrun,
        "não_testei não_rodei não_executei não_compilei não_verifiquei não_consegui não_pude não_testado
        não_testada não_foi_testado não_foi_testada não_foram_executados não_foi_executado sem_testar
        sem_rodar no_he_probado no_lo_he_probado no_he_ejecutado no_he_podido no_probé no_lo_probé no_ejecuté
        no_pude sin_probar sin_ejecutar no_se_ha_probado nicht_getestet nicht_ausgeführt nicht_geprüft
        nicht_gebaut nicht_testen nicht_ausführen ungetestet keine_tests pas_testé pas_testée pas_exécuté
        pas_lancé pas_pu pas_été_testé pas_été_exécutés non_testé non_ho_testato non_ho_eseguito
        non_ho_potuto non_testato",
    ),
];
