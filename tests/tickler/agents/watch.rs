//! `watch`, as time passes and as the store breaks.

use crate::support::*;

/// Makes a tickler due, and asserts that it is the next thing that `watch` prints. So a repeat of
/// anything earlier would have shown by then.
fn wait_for_another_look(home: &Home, watch: &Running) {
    home.create("marker", "");
    assert!(watch.line().contains("marker"));
}

#[test]
fn one_line_as_each_comes_due_and_nothing_else() {
    let home = Home::new().in_real_time();
    home.create("waiting", "--due 2020-01-01 --nag 1s");
    home.create("pushed", &format!("--due 2020-01-01 {PUSHED}"));
    let watch = Running::start(&mut home.command("watch"));
    assert!(watch.line().starts_with("Due: waiting ("));
    let id = home.create("kettle\nboils", "--due 2s");
    assert!(
        watch
            .line()
            .starts_with(&format!("Due: kettle\\nboils ({id})"))
    );
    assert_eq!(home.titles("check --no-mark-fired").len(), 2);
    wait_for_another_look(&home, &watch);
    assert_eq!(watch.rest(), NONE);
    assert_eq!(home.stored()[0]["nagFireCount"], 0);
}

#[test]
fn it_outlives_a_damaged_store_and_says_so_once() {
    let home = Home::new();
    home.create("before", "");
    let before = home.stored();
    let watch = Running::start(&mut home.command("watch --json --project api"));
    assert_eq!(each(&watch.message()["ticklers"], "title"), ["before"]);
    home.write_store("{");
    assert!(watch.warning().contains("not valid JSON"));
    home.seed(&before);
    home.create("elsewhere", "--project web");
    home.create("after", "");
    assert_eq!(each(&watch.message()["ticklers"], "title"), ["after"]);
    wait_for_another_look(&home, &watch);
    assert_eq!(watch.rest(), NONE);
}
