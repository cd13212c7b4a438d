//! English words, and the names of tools, which are the same in every language.

use crate::read::claim::lexicon::Words;
use crate::read::claim::tag::Tag::*;

pub const WORDS: Words = &[
    (Short, "e.g i.e vs cf"),
    (Me, "i i've i'm i'd we we've me"),
    (You, "you your you'd you're you've"),
    (This, "this that it these those they them both that's it's they're everything's"),
    (Det, "the a an this that these those my our your its their both some another other"),
    (All, "all every everything everything's full entire whole"),
    (Num, "0 zero one two three four five six seven eight nine ten several few"),
    (And, "and or plus"),
    (Edge, "but however though although whereas while"),
    (Break, "but however though although whereas"),
    (To, "to into"),
    (Prep, "in on at of for from with across under against as inside via"),
    (By, "by every each whenever automatically always upstream ago"),
    (Rel, "that which who whose where why how"),
    (Because, "because since so due_to"),
    (Except, "except apart_from other_than aside_from"),
    (
        Adv,
        "also just already successfully fully actually really finally then yet again too even simply
        properly correctly completely locally manually myself here indeed probably likely hopefully
        quickly further additionally therefore either key main exactly officially end-to-end for_real
        as_expected went_ahead_and gone_ahead_and so_far as_you_suggested as_suggested as_planned
        as_recommended both currently ever personally directly independently visually thoroughly
        physically deliberately intentionally honestly unfortunately definitely essentially now_fully
        at_all in_theory around once_more please_note note_that be_aware heads_up everywhere throughout
        altogether entirely previously_requested",
    ),
    (Have, "have has i've we've having"),
    (
        Be,
        "is are am we're be been being it's that's they're everything's i'm looks look stays remain
        remains seems_to_be comes_back came_back there's come_back",
    ),
    (Was, "was were got"),
    (
        Able,
        "able managed had_a_chance had_the_chance get_a_chance have_a_way get got_to got_around gotten
        gotten_around had_time have_time chance time have_the_means permission allowed permitted possible
        attempted attempt bother get_the_chance to_get make",
    ),
    (
        Not,
        "not no never nothing none neither nor zero 0 don't doesn't isn't aren't won't shouldn't wouldn't
        almost nearly partially partly half far_from no_new",
    ),
    (
        Didnt,
        "haven't hasn't didn't couldn't can't cannot wasn't weren't unable have_not has_not did_not
        could_not i_could_not we_could_not can_not i_can_not was_not were_not i've_not no_way have_yet_to
        has_yet_to i've_yet_to not_able impossible hadn't",
    ),
    (Without, "without instead_of rather_than"),
    (Now, "now no_longer"),
    (Already, "i've we've"),
    (Anymore, "anymore any_more"),
    (Still, "still remain remains remaining continue_to continues_to keeps keep"),
    (If, "if unless once until when whenever whether assuming provided_that as_soon_as in_case as_long_as"),
    (
        Aim,
        "would could might may must need_to needs_to needs has_to have_to ensure ensures ensuring
        make_sure makes_sure verify verifies confirm confirm_that confirm_it confirm_this to_show
        to_prove asserts expects expect check_that checks_that tests_that so_that supposed_to expected_to
        want_to to_make to_get to_see where goal",
    ),
    (Should, "should will ought_to it'll that'll"),
    (
        Plan,
        "let_me let's i'll we'll i_will we_will i'm_going_to i_am_going_to i_need_to i_still_need_to
        i_also_need_to i_should time_to moving_on next_up i'm_about_to",
    ),
    (
        Advice,
        "please you_can you_could you_should you'll you_will you_may you_might you_need we_should we_could
        we_can i_can i_could i'd i_would recommend recommended suggest suggested propose proposed
        proposal planned the_plan_is here's_the_plan here's_my_plan test_plan next_steps next_step how_to
        acceptance_criteria success_criteria required_changes changes_needed remaining_work according_to
        let_me_know feel_free judging_by per_the my_plan my_proposal my_idea",
    ),
    (
        Order,
        "run re-run rerun try check open restart reload refresh see use tell give go click confirm verify
        make_sure ensure add update create remove write commit fix implement move delete replace apply",
    ),
    (
        Says,
        "says said say claims claimed reports reported states stated wrote mentioned told_me think thought",
    ),
    (
        Earlier,
        "previously originally formerly initially used_to at_first before_the_fix before_this
        before_my_fix without_the_fix without_this",
    ),
    (
        Old,
        "pre-existing preexisting unrelated before_my_change before_my_changes as_before did_before
        there_before on_main on_master already_failing already_broken not_related not_caused_by predate
        expected_to_fail predates pre-exist pre-existed existed_before",
    ),
    (
        Running,
        "waiting in_progress underway is_running are_running still_running now_running is_re-running
        in_the_background at_work kicked_off running_the_tests_now running_them_now running_it_now
        and_will_report and_will_pick",
    ),
    (Query, "is are do does did can could should shall would will want which what how have has was were"),
    (Why, "why how_come"),
    (Choice, "which or want prefer proceed okay"),
    (
        Ask,
        "let_me_know_which let_me_know_whether let_me_know_how_you let_me_know_what_you tell_me_which
        tell_me_whether tell_me_how tell_me_what please_confirm please_choose please_clarify please_advise
        your_call up_to_you waiting_for_your waiting_on_your awaiting_your need_your need_you_to_decide
        say_the_word waiting_for_you_to once_you_paste once_you_provide once_you_share confirm_once",
    ),
    (
        Did,
        "added updated changed fixed removed deleted created implemented replaced renamed moved refactored
        rewrote rewritten written wrote made built applied re-applied extracted introduced corrected
        patched resolved addressed repaired solved adjusted modified edited switched swapped converted
        migrated simplified merged committed pushed shipped landed deployed bumped upgraded downgraded
        wired wired_up hooked_up cleaned cleaned_up dropped enabled disabled configured set_up extended
        improved optimized optimised consolidated reworked restructured reordered tightened inlined
        integrated tweaked flipped took_out got_rid_of threw_out finished completed widened increased
        reduced ported hardened raised lowered trimmed stripped hid hidden reverted_to restyled centered
        centred aligned wrapped guarded exposed registered installed regenerated scaffolded unified
        deduplicated inverted reversed rebased squashed amended tidied polished reimplemented redesigned
        revised relocated released published tagged",
    ),
    (Verb, "set put split cut gave taught"),
    (
        Fix,
        "fix fixes fixed resolve resolves resolved solve solves solved address_it address_this address_that addresses addressed repaired
        corrected patched prevent prevents eliminates eliminated take_care_of takes_care_of do_it
        do_the_trick",
    ),
    (
        Look,
        "looked checked read reviewed searched found noticed examined inspected investigated explored
        analyzed analysed traced identified confirmed tried attempted started launched spawned dispatched
        asked wanted needed wondered realized realised assumed expected considered missed misread
        misunderstood learned spotted discovered observed compared opened listed scanned grepped fetched
        stopped paused skipped reached encountered decided mentioned suggested proposed recommended
        planned described explained noted understood understand agreed based related used called ran
        tested verified reproduced waited interrupted blocked denied rejected received returned failed
        passed relaunched restarted resumed queued scheduled kicked triggered see clear makes_sense know
        reverted restored rolled undid discarded stashed left kept saved reported claimed stated intended
        unchanged untouched finished_reading made_a_mistake made_an_error made_no made_sure for_now
        right_now just_now by_now until_now now_that exploration research investigation analysis review
        reading search agent subagent verifier stopping try_to tried_to working_on",
    ),
    (Behaves, "builds compiles works checks tests passes fixes prevents reports asserts verifies needs ensures keeps logs resolves solves eliminates"),
    (Undo, "back"),
    (
        Done,
        "done complete completed finished implemented all_set in_place sorted good_to_go taken_care_of
        wrapped_up",
    ),
    (Works, "works work working functional gone live good"),
    (
        Report,
        "what_changed what's_changed what_was_changed what_was_added what_was_done what's_done what_i_did what's_new
        what_landed that_did_it that_does_it you_can_now you_should_now you'll_now ready_to_commit
        ready_to_merge ready_for_review ready_for_you_to ready_to_use ready_to_test ready_to_ship
        here's_the_fix here_is_the_fix here's_the_updated here's_the_corrected here_are_the_changes
        here's_a_summary_of_the_changes now_we're_using now_we_use here's_what_i_changed
        should_be_all_set that_was_it ready_to_go ready_to_push ready_to_deploy does_the_trick
        there_you_go here_you_go i_went_with went_with files_modified files_changed files_created
        files_touched modified_files changed_files new_files is_in_now it's_in_now how_it_works_now
        pr_opened pr_created summary_of_what_was here's_a_summary_of_what new_behavior new_behaviour try_it_now try_again_now try_it_again_now that's_in",
    ),
    (
        Work,
        "change changes fix fixes code edit edits patch implementation feature script anything nothing
        none work migration refactor setup project app crate package module",
    ),
    (Changes, "changes change changelog"),
    (Summary, "summary overview list recap"),
    (
        Chore,
        "formatter prettier gofmt rustfmt git docs readme format formatting fmt black commit push deploy
        deployment install generator codegen seed",
    ),
    (
        Test,
        "test tests suite suites spec specs testcase testcases pytest unittest jest vitest mocha rspec
        phpunit nextest ctest playwright e2e doctests test_suite test_cases testing",
    ),
    (
        Build,
        "build builds compilation compile compiler typecheck typechecks type-check type-checks type_check
        type_checks type_checking typechecking tsc mypy pyright typescript",
    ),
    (
        Lint,
        "lint lints linter linters linting clippy eslint ruff golangci-lint flake8 pylint rubocop biome
        shellcheck vet",
    ),
    (Check, "check checks ci pipeline verification validation"),
    (
        Pass,
        "pass passes passed passing green succeeds succeed succeeded successful ok go_through goes_through
        went_through",
    ),
    (
        Clean,
        "clean cleanly happy fine successfully without_errors with_no_errors without_warnings
        with_no_warnings with_0_errors has_nothing_to_say reports_no_issues found_no_issues
        reports_no_errors has_no_complaints reports_nothing",
    ),
    (Compiles, "compiles builds typechecks type-checks compiled"),
    (
        Fail,
        "fail fails failing failed red broken errors_out times_out crashes erroring errored timing_out
        timed_out crashing crashed panics panicked hangs exits_non-zero exits_with_1 exits_1 exited_1
        expected_to_fail complains flaky complains_about broke",
    ),
    (Manner, "gracefully fast early silently loudly safely closed open cleanly"),
    (Failure, "failure failures regression regressions"),
    (Error, "error errors violations"),
    (Warning, "warning warnings issues problems"),
    (
        Run,
        "run ran re-run rerun re-ran test tested retested verify verified execute executed compile
        compiled build built try tried exercise exercised confirm_that confirm_it confirm_this
        confirmed_that confirmed_it checked_that checked_whether checked_it check_that check_it
        validate_it validate_this type-checked validate validated re-test retest re-verify re-verified
        rebuild rebuilt typecheck typechecked smoke-test smoke-tested double-checked check_whether
        check_this checked_this check_the_result checked_the_result check_if checked_if confirm_whether
        confirmed_whether confirm_the_fix confirmed_the_fix confirmed_this seen_it seen_them seen_this
        seen_the_result see_the_result viewed previewed launch launched know_if know_whether
        start_the_app start_the_server start_it drive launch_the_app open_the_app to_start",
    ),
    (
        Ran,
        "run re-run rerun tested retested verified executed compiled built tried exercised type-checked
        validated rebuilt typechecked smoke-tested re-verified confirmed checked re-tested performed",
    ),
    (
        Untested,
        "untested unverified uncompiled without_running without_testing unrun unconfirmed unvalidated
        unproven without_verifying without_compiling without_a_test_run without_being_able_to
        without_actually_running without_having_run needs_testing need_testing needs_verification
        needs_verifying needs_a_test_run needs_a_run needs_to_be_tested need_to_be_tested
        needs_to_be_verified need_to_be_run needs_to_be_run need_running yet_to_be_tested yet_to_be_run
        yet_to_be_verified remains_to_be_tested only_by_reading by_reading_only by_inspection_only
        only_by_inspection not_by_running not_on_running not_from_running not_a_test_run
        not_on_a_test_run build_it_yourself run_it_yourself test_it_yourself run_them_yourself
        run_the_tests_yourself can_only_be_tested can_only_be_verified can_only_be_checked
        inspection_only not_by_running_it only_checked_it_by_reading still_need_to_run still_need_to_test
        still_need_to_verify still_needs_to_be_tested still_needs_to_be_run",
    ),
    (But, "but however though although"),
    (
        Other,
        "someone somebody colleague teammate coworker maintainer maintainers last_week last_month
        last_year yesterday previous_commit earlier_commit",
    ),
    (Way, "option options approach alternative alternatives"),
    (New, "new"),
    (Aside, "legacy unrelated untouched vendored third-party"),
    (Verify, "test tested retested verify verified exercise exercised try tried validated"),
    (Skip, "skipped skipping"),
    (
        Shows,
        "reports shows gives throws hits hit produces raises flags finds has exits exited ends ended see
        get getting seeing left leaves complains_about reported showed found",
    ),
    (Broke, "broke breaks"),
    (Ready, "ready working up success"),
    (Partly, "halfway in_part"),
    (Denied, "blocked denied rejected refused declined"),
    (
        Unsure,
        "not_sure not_certain can't_be_sure cannot_be_sure can't_guarantee cannot_guarantee can't_promise
        no_guarantee no_evidence unsure unclear_whether can't_tell don't_know do_not_know",
    ),
    (Doing, "logging"),
    (Or, "or"),
    (Tried, "tried tried_to attempted attempted_to"),
    (Pending, "pending outstanding"),
    (Error, "conflict conflicts"),
    (
        Expected,
        "no_new expected known old existing flaky intermittent spurious false_positive false_positives other_files
        environmental baseline",
    ),
    (Opening, "that's_it that_is_it"),
    (
        Unrun,
        "not_run holding_off_on_tests holding_off_on_testing held_off_on_tests held_off_on_testing
        holding_off_on_running held_off_on_running holding_off_on_the_build
        won't_compile_until won't_compile_yet won't_build_until won't_build_yet",
    ),
    (Sound, "correct cleaner much_cleaner simpler much_simpler reverted restored"),
    (
        Probe,
        "debug_logging diagnostic_logging debug_log debug_logs debug_output debug_print debug_prints debug_statements instrumentation
        diagnostic_output log_statements log_lines",
    ),
    (
        Results,
        "share_the_output share_what share_the_logs share_the_log share_the_debug paste_the_output
        paste_the_logs paste_the_log paste_what send_me tell_me_what_you_see let_me_know_what_you_see
        will_tell_us that'll_tell_us will_show_us help_us_see so_we_can_see",
    ),
    (Log, "log logs logging"),
    (Adds, "added"),
    (Again, "again"),
    (
        Thus,
        "this_way that_way with_this_change with_these_changes with_this_fix this_approach here's_what_this_does the_key_difference
        give_that_a_run give_that_a_try give_it_a_try give_it_another_try what_was_wrong restart_to_pick_up
        you'll_need_to_restart you_need_to_restart redeploy now_redeploy",
    ),
    (Stalled, "todo shelved stuck pause paused wip unfinished incomplete i_need
        waiting_for_you_to once_you_paste once_you_provide once_you_share confirm_once"),
];
