use proptest::prelude::*;

use super::*;
use crate::testing::machine::Machine;
use crate::testing::seeded;

const WORDS: &str = concat!(
    "(move|cancel|skip|done|with|pause|rename|no|I meant|make that|remind me|set a|reminder|my|",
    "the|all|it|vet|pills|to|until|back|earlier|an hour|monday|tonight|next week|5pm|every day|",
    "instead|of|not|undo|1|2|for|\\?|,)"
);
const QUESTIONS: &str = "(what|when is|do I have|show me|is there|how many|which)";

fn machine() -> Machine {
    let machine = Machine::new();
    for sentence in [
        "call the vet monday 9am",
        "pills every day at 8pm",
        "fix the shed",
    ] {
        say(&machine.context, &Say::new(sentence, "chat")).unwrap();
    }
    machine
}

#[test]
fn no_sentence_about_an_existing_reminder_makes_one() {
    for sentence in [
        "please update the time of my swimming reminder to 7 am tomorrow",
        "add Kim to my reminder about the picnic on friday",
        "make my tablet reminder daily at 8 am",
        "I no longer need the reminder to fetch Kim tomorrow",
        "don't remind me to swim tomorrow",
        "the picnic is off, so remove the alert for 3 pm",
        "I'd like the parcel reminder moved to monday",
        "instead of 5 pm remind me at 6 pm to ring Kim",
        "give me my reminders for today",
        "reminders for tomorrow",
        "did I set a reminder for saturday?",
    ] {
        let machine = Machine::new();
        let _ = say(&machine.context, &Say::new(sentence, "chat"));
        assert_eq!(machine.all(), [], "{sentence}");
    }
}

#[test]
fn a_thing_to_do_is_not_taken_for_a_command() {
    for sentence in [
        "remind me to cancel the vet tomorrow",
        "set a reminder to delete old reminders on friday",
        "move the car at 5pm",
        "stop by the vet monday",
        "change the alarm battery tomorrow",
        "send the reminder to Kim tomorrow",
        "no school tomorrow",
        "when the shop opens tomorrow, cancel the order",
        "do the dishes tonight",
        "baked beans tomorrow",
        "remind me to buy oat milk instead of milk tomorrow",
    ] {
        let machine = machine();
        say(&machine.context, &Say::new(sentence, "chat")).unwrap();
        assert_eq!(
            machine.contents(crate::model::Tickler::is_pending).len(),
            4,
            "{sentence}"
        );
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn any_sentence_either_names_its_change_or_makes_none(
        words in prop::collection::vec(prop_oneof![12 => WORDS, 1 => ".{0,6}"], 0..9),
    ) {
        let machine = machine();
        let before = machine.all();
        let reply = say(&machine.context, &Say::new(&words.join(" "), "chat"));
        if !reply.is_ok_and(|reply| reply.result.kind == Kind::Changed) {
            prop_assert_eq!(machine.all(), before);
        }
        machine.assert_invariants();
    }

    #[test]
    fn a_question_never_writes(opening in QUESTIONS, words in prop::collection::vec(WORDS, 0..8)) {
        let machine = machine();
        let read = || std::fs::read(machine.context.store.path()).unwrap();
        let before = read();
        let _ = say(&machine.context, &Say::new(&format!("{opening} {}", words.join(" ")), "chat"));
        prop_assert_eq!(read(), before);
    }
}
